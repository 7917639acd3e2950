package codegen_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

var requestP = codegen.Request{RuleCode: "P"}

func leasedHundreds() codegen.Rule {
	rule := ruletest.Rule("P", codegen.Leased, ruletest.Text("P"), ruletest.Sequence(4, codegen.Global))
	rule.LeaseSize = 100
	return rule
}

func TestChangesReachAWarmProcessWithinFiveSeconds(t *testing.T) {
	for _, pause := range []time.Duration{100 * time.Millisecond, 2500 * time.Millisecond, 5 * time.Second} {
		store := memstore.New()
		admin, warm := ruletest.Start(t, store), ruletest.Start(t, store)
		rule := admin.Create(leasedHundreds())
		keepBusy := func() (code string, err error) {
			for range 5 * time.Second / pause {
				warm.Pass(pause)
				code, err = warm.Generate(t.Context(), requestP)
			}
			return code, err
		}
		warm.Next("P", "P0001")

		admin.Edit(rule, func(r *codegen.Rule) { r.Segments[0] = ruletest.Text("Q") })
		if code, err := keepBusy(); err != nil || code[0] != 'Q' {
			t.Fatalf("5 s after an edit: %q, %v", code, err)
		}
		admin.Edit(rule, func(r *codegen.Rule) { r.Status = codegen.Disabled })
		_, err := keepBusy()
		ruletest.WantError(t, err, codegen.ErrRuleDisabled)
		admin.Must(admin.DeleteRule(t.Context(), rule.ID))
		_, err = keepBusy()
		ruletest.WantError(t, err, codegen.ErrRuleNotFound)
	}
}

func TestAThawedProcessChecksItsRuleFirst(t *testing.T) {
	for _, jump := range []time.Duration{time.Hour, -time.Hour} {
		store := memstore.New()
		admin, warm := ruletest.Start(t, store), ruletest.Start(t, store)
		rule := admin.Create(leasedHundreds())
		warm.Next("P", "P0001")
		admin.Edit(rule, func(r *codegen.Rule) { r.Status = codegen.Disabled })

		warm.Pass(jump)
		warm.Intercept(func(faultstore.Call) error { // the idle connection has died
			warm.Intercept(nil)
			return driver.ErrTransient
		})
		warm.Refuses(requestP, codegen.ErrRuleDisabled)
	}
}

func TestLeasedNumbersServeWhileTheStoreIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var down atomic.Bool
		silent := faultstore.Store{Inner: memstore.New()}
		silent.Intercept = func(ctx context.Context, call faultstore.Call) error {
			if !down.Load() {
				return call.Apply()
			}
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			<-ctx.Done()
			return driver.ErrTransient
		}
		g, err := codegen.New(silent, codegen.Options{TimeZone: "UTC", Logger: slog.New(slog.DiscardHandler)})
		if err == nil {
			_, err = g.CreateRule(t.Context(), leasedHundreds())
		}
		if err != nil {
			t.Fatal(err)
		}

		for number := 1; number <= 100; number++ {
			if code, err := g.Generate(t.Context(), requestP); err != nil || code != fmt.Sprintf("P%04d", number) {
				t.Fatalf("call %d: %q, %v", number, code, err)
			}
			down.Store(true)
			time.Sleep(3 * time.Second) // the block is five minutes old in the end
		}
		requests := []codegen.Request{requestP, {RuleCode: "P", IdempotencyKey: "k"}, {RuleCode: "UNCACHED"}}
		for _, request := range requests {
			began := time.Now()
			_, err := g.Generate(t.Context(), request)
			if !errors.Is(err, codegen.ErrUnavailable) || time.Since(began) > 12*time.Second {
				t.Fatalf("%+v: %v after %v", request, err, time.Since(began))
			}
		}

		down.Store(false)
		if code, err := g.Generate(t.Context(), requestP); err != nil || code != "P0101" {
			t.Fatalf("once the store is back: %q, %v", code, err)
		}
	})
}

func TestAFailedCheckDoesNotLetAnOldRuleTakeNumbers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memstore.New()
		admin, warm := ruletest.Start(t, store), ruletest.Start(t, store)
		rule := admin.Create(ruletest.Daily("P", codegen.Strict))
		warm.Next("P", "P202607150001")
		admin.Must(admin.DeleteRule(t.Context(), rule.ID))

		warm.Pass(time.Hour)
		deadConnections := 2
		warm.Intercept(func(call faultstore.Call) error {
			deadConnections--
			if deadConnections >= 0 {
				time.Sleep(time.Second)
				return driver.ErrTransient
			}
			return call.Apply()
		})
		warm.Refuses(requestP, codegen.ErrRuleNotFound)
	})
}

func TestAClockSteppedBackDoesNotDelayAChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memstore.New()
		admin, warm := ruletest.Start(t, store), ruletest.Start(t, store)
		rule := admin.Create(leasedHundreds())
		warm.Next("P", "P0001")
		admin.Edit(rule, func(r *codegen.Rule) { r.Status = codegen.Disabled })
		time.Sleep(30 * time.Second)
		warm.Pass(time.Second)
		warm.Refuses(requestP, codegen.ErrRuleDisabled)
	})
}
