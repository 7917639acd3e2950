package ruletest

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/pkg/codegen"
)

// Process is a Generator with a clock and a link to the store of its own. Its
// methods fail the test on any outcome but the one that they name.
type Process struct {
	*codegen.Generator
	t     testing.TB
	now   atomic.Pointer[time.Time]
	fault atomic.Pointer[func(faultstore.Call) error]
}

// Start returns a Process in Asia/Shanghai, where it is 10:00 on 15 July 2026.
func Start(t testing.TB, store codegen.Store) *Process {
	t.Helper()
	p := &Process{t: t}
	p.SetClock("2026-07-15T02:00:00Z")
	p.Intercept(nil)
	link := faultstore.Store{Inner: store, Intercept: func(_ context.Context, call faultstore.Call) error {
		return (*p.fault.Load())(call)
	}}
	var err error
	p.Generator, err = codegen.New(link, codegen.Options{
		TimeZone: "Asia/Shanghai",
		Logger:   slog.New(slog.DiscardHandler),
		Now:      func() time.Time { return *p.now.Load() },
	})
	p.Must(err)
	return p
}

// SetClock stops the clock at an RFC 3339 instant.
func (p *Process) SetClock(instant string) {
	p.t.Helper()
	now, err := time.Parse(time.RFC3339, instant)
	p.Must(err)
	p.now.Store(&now)
}

// Pass moves the clock.
func (p *Process) Pass(elapsed time.Duration) { p.now.Store(new(p.now.Load().Add(elapsed))) }

// Intercept gives every store call to fault; nil lets calls through again.
func (p *Process) Intercept(fault func(faultstore.Call) error) {
	if fault == nil {
		fault = func(call faultstore.Call) error { return call.Apply() }
	}
	p.fault.Store(&fault)
}

// Must fails the test on an error.
func (p *Process) Must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Create creates a rule.
func (p *Process) Create(rule codegen.Rule) codegen.Rule {
	p.t.Helper()
	created, err := p.CreateRule(p.t.Context(), rule)
	p.Must(err)
	return created
}

// Find returns a saved rule.
func (p *Process) Find(code string) codegen.Rule {
	p.t.Helper()
	rule, err := p.RuleByCode(p.t.Context(), code)
	p.Must(err)
	return rule
}

// TryEdit returns the outcome of an edit.
func (p *Process) TryEdit(rule codegen.Rule, edit func(*codegen.Rule)) error {
	_, err := p.UpdateRule(p.t.Context(), rule.ID, func(rule *codegen.Rule) error {
		edit(rule)
		return nil
	})
	return err
}

// Edit edits a rule.
func (p *Process) Edit(rule codegen.Rule, edit func(*codegen.Rule)) {
	p.t.Helper()
	p.Must(p.TryEdit(rule, edit))
}

// Next expects these codes, one from each of so many plain requests.
func (p *Process) Next(ruleCode string, want ...string) {
	p.t.Helper()
	for _, code := range want {
		p.Gives(codegen.Request{RuleCode: ruleCode}, code)
	}
}

// Gives expects a code.
func (p *Process) Gives(request codegen.Request, want string) {
	p.t.Helper()
	if got, err := p.Generate(p.t.Context(), request); err != nil || got != want {
		p.t.Fatalf("%+v gave %q, %v; want %q", request, got, err, want)
	}
}

// Refuses expects an error.
func (p *Process) Refuses(request codegen.Request, want codegen.ErrorCode, mentions ...string) {
	p.t.Helper()
	_, err := p.Generate(p.t.Context(), request)
	WantError(p.t, err, want, mentions...)
}

// Batch returns a batch.
func (p *Process) Batch(request codegen.Request, count int) codegen.Batch {
	p.t.Helper()
	batch, err := p.GenerateBatch(p.t.Context(), request, count)
	p.Must(err)
	return batch
}

// WantError expects an error with this code, whose message holds each mention.
func WantError(t testing.TB, err error, want codegen.ErrorCode, mentions ...string) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v; want %v", err, want)
	}
	for _, mention := range mentions {
		if !strings.Contains(err.Error(), mention) {
			t.Fatalf("the message %q does not mention %q", err, mention)
		}
	}
}
