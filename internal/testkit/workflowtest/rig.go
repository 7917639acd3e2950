// Package workflowtest runs a workflow in one process, for tests and benchmarks:
// the real generator and gateway, a table in memory, a clock that the caller
// moves, a webhook on loopback, and workers that can be killed at any call.
package workflowtest

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/lambda/gateway"
	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/logtest"
	"github.com/codegen/codegen/internal/testkit/memrows"
	"github.com/codegen/codegen/internal/workflow/numbering"
	"github.com/codegen/codegen/internal/workflow/secrets"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/webhook"
	"github.com/codegen/codegen/pkg/codegen"
)

// FirstRetry is the Host's pause after a first failure.
const FirstRetry = time.Minute

// Began is what a new Rig's clock shows. Rules are in UTC.
var Began = time.Date(2026, time.July, 15, 2, 0, 0, 0, time.UTC)

// Rig is safe for concurrent use. Build a workflow from Host, Generator and
// Sender, and give its API to [Rig.Deploy].
type Rig struct {
	Host      *task.Host
	Generator numbering.Generator
	Sender    webhook.Sender

	// Table is the Host's, unless the caller replaces that.
	Table *memrows.Table
	// Codes is the generator behind Generator. Its calls are not intercepted.
	Codes    *codegen.Generator
	Receiver *Receiver
	// Log has the lines of the workflow and the generator, and the payloads and
	// results of the steps, which Step Functions would keep.
	Log *logtest.Log

	// test is nil unless the Rig came from Start.
	test      testing.TB
	elapsed   atomic.Int64
	intercept atomic.Pointer[func(context.Context, Call) error]
	// events counts writes and kills. A tick that adds none was idle.
	events  atomic.Int64
	secrets sync.Map

	mu     sync.Mutex
	alerts []task.Alert
	faults []error
}

// New returns a Rig whose generator uses store, or memory if that is nil.
func New(store codegen.Store) (*Rig, error) {
	r := &Rig{Log: &logtest.Log{}}
	log := logging.New(r.Log)
	var err error
	options := codegen.Options{TimeZone: "UTC", Now: r.Now, Logger: log}
	r.Codes, err = codegen.New(cmp.Or[codegen.Store](store, memstore.New()), options)
	if err != nil {
		return nil, err
	}
	generate, err := gateway.New(api.New(r.Codes, log, api.RightGenerate), gateway.Options{})
	if err != nil {
		return nil, err
	}
	r.Generator = r.watchGenerator(generate.Invoke)
	r.Table = &memrows.Table{Around: r.watchTable}
	r.Host = &task.Host{
		Table: r.Table, Now: r.Now, Log: log, FirstRetry: FirstRetry,
		OnParked: func(ctx context.Context, alert task.Alert) { r.record(ctx, &r.alerts, alert) },
		OnFault:  func(ctx context.Context, err error) { r.record(ctx, &r.faults, err) },
	}
	r.Sender = webhook.Sender{Local: true, Vault: secrets.Vault{Prefix: "codegen/test", Fetch: r.fetchSecret}}
	r.Receiver = NewReceiver()
	return r, nil
}

// Start returns a Rig that is closed when the test ends. Each exchange of [Ask]
// must then agree with its workflow's OpenAPI document.
func Start(tb testing.TB) *Rig {
	tb.Helper()
	r, err := New(nil)
	if err != nil {
		tb.Fatal(err)
	}
	r.test = tb
	tb.Cleanup(r.Close)
	return r
}

// Close stops the Receiver.
func (r *Rig) Close() { r.Receiver.Close() }

// Now is the Rig's clock, which moves only by [Rig.Pass].
func (r *Rig) Now() time.Time { return Began.Add(time.Duration(r.elapsed.Load())) }

// Pass moves the clock.
func (r *Rig) Pass(elapsed time.Duration) { r.elapsed.Add(int64(elapsed)) }

// CreateRules creates a tenant's rules.
func (r *Rig) CreateRules(ctx context.Context, tenant string, rules ...codegen.Rule) error {
	codes, err := r.Codes.ForTenant(tenant)
	for i := 0; err == nil && i < len(rules); i++ {
		_, err = codes.CreateRule(ctx, rules[i])
	}
	return err
}

// SetSecret puts a secret in the Sender's vault. The empty value removes it.
func (r *Rig) SetSecret(tenant, name, value string) {
	r.secrets.Store(r.Sender.Vault.FullName(tenant, name), value)
}

func (r *Rig) fetchSecret(_ context.Context, fullName string) (string, error) {
	value, _ := r.secrets.Load(fullName)
	text, _ := value.(string)
	return text, nil
}

// Webhook gives a tenant the Receiver's secret, and returns its target.
func (r *Rig) Webhook(tenant string) *webhook.Target {
	const name = "receiver"
	r.SetSecret(tenant, name, SigningSecret)
	return &webhook.Target{URL: r.Receiver.URL(), Secret: name}
}

// Alerts returns what the Host's OnParked has been told.
func (r *Rig) Alerts() []task.Alert { return r.recorded(&r.alerts) }

// Faults returns what the Host's OnFault has been told.
func (r *Rig) Faults() []error { return r.recorded(&r.faults) }

func (r *Rig) record[T any](ctx context.Context, list *[]T, value T) {
	if isKilled(ctx) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, value)
}

func (r *Rig) recorded[T any](list *[]T) []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(*list)
}
