package javaimport

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/pkg/codegen"
)

// Target is where rules go: a client, or a [codegen.Generator].
type Target interface {
	Import(context.Context, codegen.Import) (codegen.ImportResult, error)
	Rule(context.Context, codegen.Int) (codegen.Rule, error)
}

// Check adds to Problems the rules that would be refused, whether they clash with
// each other or with the target's. It writes nothing to the target, and calls done after each rule.
// An error means that the check could not be finished.
func (p *Plan) Check(ctx context.Context, target Target, done func()) error {
	defer p.sort()
	// A dry run on the target cannot see the export's earlier rules. To check the
	// rules against each other, import them all in memory.
	rehearsal, err := codegen.New(memstore.New(), codegen.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	for _, rule := range p.Rules {
		err := p.rehearse(ctx, rehearsal, rule)
		if err == nil {
			err = rule.send(ctx, target, true)
		}
		if err == nil && !rule.Result.Created {
			err = p.compare(ctx, target, rehearsal, rule)
		}
		if err != nil && !p.recordRefusal(rule, err) {
			return fmt.Errorf("checking %s: %w", rule.Rule.RuleCode, err)
		}
		done()
	}
	return nil
}

// Apply imports a plan that has passed Check, and calls done after each rule.
// After an error, running the same import again does the rest.
func (p *Plan) Apply(ctx context.Context, target Target, done func()) error {
	if len(p.Problems) > 0 {
		return errors.New("the exports have problems, so nothing was imported")
	}
	for i, rule := range p.Rules {
		if err := rule.send(ctx, target, false); err != nil {
			return fmt.Errorf("the import stopped at %s (%s), after %d of %d rules; run it again before you switch: %w",
				rule.Rule.RuleCode, rule.Place, i, len(p.Rules), err)
		}
		done()
	}
	return nil
}

func (r *Rule) calls() []codegen.Import {
	var calls []codegen.Import
	for counters := range slices.Chunk(r.Counters, codegen.MaxImportedCounters) {
		calls = append(calls, codegen.Import{Rule: r.Rule, Deleted: r.Deleted, Counters: counters})
	}
	if calls == nil {
		return []codegen.Import{r.Import}
	}
	return calls
}

func (r *Rule) send(ctx context.Context, target Target, dryRun bool) error {
	r.Result = codegen.ImportResult{}
	for _, call := range r.calls() {
		call.DryRun = dryRun
		result, err := target.Import(ctx, call)
		if err != nil {
			return err
		}
		r.Result.Created = r.Result.Created || result.Created
		r.Result.Raised += result.Raised
	}
	return nil
}

func (p *Plan) rehearse(ctx context.Context, rehearsal *codegen.Generator, rule *Rule) error {
	if _, err := rehearsal.Import(ctx, rule.calls()[0]); err != nil || rule.Deleted {
		return err
	}
	next, err := rehearsal.Preview(ctx, codegen.Request{RuleCode: rule.Rule.RuleCode})
	if errors.Is(err, codegen.ErrExhausted) || errors.Is(err, codegen.ErrCodeTooLong) {
		p.note(rule.Place, "%s cannot issue a code today: %v", rule.Rule.RuleCode, err)
		return nil
	}
	rule.NextCode = next.Code
	return err
}

// compare adds a note if the target already has the rule, with other settings than
// the export's.
func (p *Plan) compare(ctx context.Context, target, rehearsal Target, rule *Rule) error {
	var states [2]string
	for i, side := range []Target{target, rehearsal} {
		stored, err := side.Rule(ctx, rule.Rule.ID)
		if err != nil && !errors.Is(err, codegen.ErrRuleNotFound) {
			return err
		}
		segments, err := stored.Segments.MarshalJSON()
		if err != nil {
			return err
		}
		states[i] = fmt.Sprintf("%s %q %d %d %s %d %s", segments, stored.Separator, stored.LetterCase,
			stored.TotalLength, stored.SeqStrategy, stored.Status, stored.TimeZone)
	}
	if states[0] != states[1] {
		rule.NextCode = ""
		p.note(rule.Place, "%s is on the server already with another format, status or time zone, "+
			"which the import leaves as it is; see `codegen rules get %[1]s`",
			rule.Rule.RuleCode)
	}
	return nil
}

// recordRefusal adds err to Problems, with advice, and returns true. It returns false
// if the rule is not at fault, as when the target is unavailable.
func (p *Plan) recordRefusal(rule *Rule, err error) bool {
	refusal, code := codegen.AsError(err), rule.Rule.RuleCode
	advice := "Change the row in the export, or leave the rule out with --skip-rule " + code
	switch refusal.Code {
	case codegen.ErrBadRequest, codegen.ErrCodeTooLong, codegen.ErrPeriodClosed:
	case codegen.ErrRuleExists:
		advice = "Import into a tenant with no rules, or change this rule's id or code in the exports"
	case codegen.ErrMayRepeat:
		if rule.Deleted {
			advice = "The rule is deleted, so changing it would protect none of its codes: " +
				"change the rule that it meets, or accept the risk with --skip-rule " + code
		} else {
			advice = fmt.Sprintf("Make the change in the export's row, "+
				"keep the repeats with --allow-repeats %s (on both, if two rules meet), "+
				"or leave the rule out with --skip-rule %[1]s", code)
		}
	default:
		return false
	}
	message := fmt.Sprintf("%s: %s. %s", code, refusal.Message, advice)
	p.Problems = append(p.Problems, Finding{rule.Place, refusal.Code, message})
	return true
}
