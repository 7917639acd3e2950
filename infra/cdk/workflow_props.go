package cdk

import (
	"cmp"
	"regexp"
	"time"

	"github.com/codegen/codegen/internal/input/validate"
)

// DefaultBillingDelay is used when [BillingProps.Delay] is nil.
const DefaultBillingDelay = 5 * time.Minute

// WorkflowProps are the settings that every [Workflow] has. None is required.
type WorkflowProps struct {
	// Every is how often new work is looked for, in whole minutes up to a day.
	// The default is a minute.
	Every time.Duration
	// RetryEvery is the same for work that has failed. The default is 5 minutes
	// for billing, and a minute for order pull.
	RetryEvery time.Duration
	// FirstRetry is the least pause after a task's first failure. The default is
	// a minute for billing, and 30 s for order pull.
	FirstRetry time.Duration
	// SecretPrefix begins the name of every secret that the workflow may read.
	// The default is codegen/STAGE.
	SecretPrefix string
}

// BillingProps are the settings of [NewBilling].
type BillingProps struct {
	WorkflowProps
	// Delay is how old an order must be to be billed. It may be zero.
	Delay *time.Duration
}

// Secrets Manager allows these characters, of which none is a wildcard in a policy.
var secretPrefixPattern = regexp.MustCompile(`^[\w+=.@-]+(/[\w+=.@-]+)*$`)

// Validate reports every mistake for which [NewOrderPull] would panic.
func (p *WorkflowProps) Validate() error {
	var check validate.Checker
	for _, every := range []time.Duration{p.Every, p.RetryEvery} {
		check.That(every >= 0 && every <= 24*time.Hour && every%time.Minute == 0,
			"a schedule is to run every %v; it must be whole minutes, up to a day", every)
	}
	check.That(p.FirstRetry >= 0 && p.FirstRetry <= time.Hour,
		"the first retry is after %v; it must be within an hour", p.FirstRetry)
	check.That(p.SecretPrefix == "" || len(p.SecretPrefix) <= 200 && matches(secretPrefixPattern, p.SecretPrefix),
		"the secret prefix is %q; it must be like codegen/prod: "+
			"up to 200 ASCII letters, digits and / _ + = . @ -, with no slash at either end", p.SecretPrefix)
	return check.All()
}

// Validate reports every mistake for which [NewBilling] would panic.
func (p *BillingProps) Validate() error {
	var check validate.Checker
	check.Add(p.WorkflowProps.Validate())
	check.That(p.delay() >= 0, "the billing delay is %v; it must not be negative", p.delay())
	return check.All()
}

func (p *BillingProps) delay() time.Duration { return *cmp.Or(p.Delay, new(DefaultBillingDelay)) }

// withDefaults fills in what is not set.
func (p *WorkflowProps) withDefaults(stage string, retryEvery, firstRetry time.Duration) WorkflowProps {
	return WorkflowProps{
		Every:        cmp.Or(p.Every, time.Minute),
		RetryEvery:   cmp.Or(p.RetryEvery, retryEvery),
		FirstRetry:   cmp.Or(p.FirstRetry, firstRetry),
		SecretPrefix: cmp.Or(p.SecretPrefix, "codegen/"+stage),
	}
}
