package codegen_test

import (
	"errors"
	"fmt"
	"sync"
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

// restore copies a store as a point-in-time recovery does.
func restore(p *ruletest.Process, t *testing.T, from codegen.Store) codegen.Store {
	t.Helper()
	copied := memstore.New()
	scanned, err := from.Scan(t.Context(), driver.Key{})
	p.Must(err)
	for _, record := range scanned.Records {
		p.Must(copied.Put(t.Context(), record))
	}
	for _, counter := range scanned.Counters {
		p.Must(copied.CreateCounter(t.Context(), counter.Key, counter.Counter))
	}
	return copied
}

func keyedP(key string) codegen.Request { return codegen.Request{RuleCode: "P", IdempotencyKey: key} }

// withBackup returns a store that has gone on for 60 numbers since its backup.
func withBackup(t *testing.T) (p *ruletest.Process, old, backup codegen.Store) {
	t.Helper()
	old = memstore.New()
	p = ruletest.Start(t, old)
	p.Create(ruletest.Daily("P", codegen.Strict))
	p.Gives(keyedP("before"), "P202607150001")
	backup = restore(p, t, old)
	for i := range 60 {
		p.Batch(keyedP(fmt.Sprint("after", i)), 1)
	}
	p.Gives(codegen.Request{RuleCode: "P", BizDate: "2026-07-14"}, "P202607140001")
	p.Must(p.Void(t.Context(), "P", "P202607150002", "spoilt"))
	p.Create(ruletest.Daily("LATER", codegen.Leased))
	p.Next("LATER", "LATER202607150001")
	return p, old, backup
}

func wantRefusal(t *testing.T, p *ruletest.Process, mention string) {
	t.Helper()
	p.Refuses(requestP, codegen.ErrUnavailable, mention)
	p.Refuses(keyedP("new"), codegen.ErrUnavailable, mention)
	tenant, err := p.ForTenant("new")
	p.Must(err)
	_, err = tenant.CreateRule(t.Context(), ruletest.Daily("P", codegen.Strict))
	advance := codegen.Advance{RuleCode: "P", Next: 999, Reason: "r"}
	for _, err := range []error{err, p.CheckStore(t.Context()), p.Advance(t.Context(), advance)} {
		ruletest.WantError(t, err, codegen.ErrUnavailable, mention)
	}
}

// recoverDying dies after one more store call each time, until a run finishes.
func recoverDying(t *testing.T, store codegen.Store, recovery codegen.Recovery) {
	t.Helper()
	for calls := 1; ; calls += 1 + calls/20 {
		p, left := ruletest.Start(t, store), make(chan struct{}, calls)
		p.Intercept(func(call faultstore.Call) error {
			select {
			case left <- struct{}{}:
				return call.Apply()
			default:
				return errCrashed
			}
		})
		if _, err := p.Recover(t.Context(), recovery); !errors.Is(err, errCrashed) {
			p.Must(err)
			return
		}
	}
}

func TestRecoveryFromTheOldStoreLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		warm, old, backup := withBackup(t)
		p := ruletest.Start(t, backup)
		wantRefusal(t, p, "codegen recover")
		_, err := p.Recover(t.Context(), codegen.Recovery{})
		ruletest.WantError(t, err, codegen.ErrBadRequest, "margin")
		_, err = p.Recover(t.Context(), codegen.Recovery{From: restore(p, t, old)})
		ruletest.WantError(t, err, codegen.ErrBadRequest, "neither")
		secondCopy := restore(p, t, backup)

		recoverDying(t, backup, codegen.Recovery{From: old})
		wantRefusal(t, warm, "retired")
		p.Next("P", "P202607150062")
		p.Next("LATER", "LATER202607150002")
		if replay := p.Batch(keyedP("after0"), 1); fmt.Sprint(replay.Voided) != "[P202607150002]" {
			t.Errorf("got %+v", replay)
		}
		if audit, err := p.Audit(t.Context(), "P", "20260715", ""); err != nil || audit.Issued != 62 {
			t.Errorf("got %+v, %v", audit, err)
		}
		if report, err := p.Recover(t.Context(), codegen.Recovery{From: old}); err != nil || report.Recovered {
			t.Errorf("a second recovery gave %+v, %v", report, err)
		}
		for _, neverDone := range []codegen.Recovery{{Margin: 5}, {From: backup}} {
			_, err = p.Recover(t.Context(), neverDone)
			ruletest.WantError(t, err, codegen.ErrBadRequest, "plain copy")
		}
		_, err = warm.Recover(t.Context(), codegen.Recovery{Margin: 5})
		ruletest.WantError(t, err, codegen.ErrBadRequest, "--heir-lost")

		// The retired store is now as far behind as the backup.
		second := ruletest.Start(t, secondCopy)
		_, err = second.Recover(t.Context(), codegen.Recovery{From: old})
		ruletest.WantError(t, err, codegen.ErrBadRequest, "retired in favour")
		_, err = second.Recover(t.Context(), codegen.Recovery{From: backup})
		second.Must(err)
		second.Next("P", "P202607150063")
	})
}

func TestAMarginCoversCountersThatTheBackupNeverSaw(t *testing.T) {
	_, old, backup := withBackup(t)
	p := ruletest.Start(t, backup)
	p.Intercept(failAfter("Add", 0))
	_, err := p.Recover(t.Context(), codegen.Recovery{Margin: 100})
	ruletest.WantError(t, err, codegen.ErrInternal)
	p.Intercept(nil)
	_, err = p.Recover(t.Context(), codegen.Recovery{From: old})
	ruletest.WantError(t, err, codegen.ErrBadRequest, "has been begun")

	recoverDying(t, backup, codegen.Recovery{Margin: 100})
	p.Gives(keyedP("before"), "P202607150001")
	p.Next("P", "P202607150102")
	p.Gives(codegen.Request{RuleCode: "P", BizDate: "2026-07-14"}, "P202607140101")
	p.Create(ruletest.Daily("LATER", codegen.Leased))
	p.Next("LATER", "LATER202607150101")
	imported := codegen.Import{
		Rule:     ruletest.Daily("JAVA", codegen.Strict),
		Counters: []codegen.ImportedCounter{{ResetKey: "20260715", Last: 600}},
	}
	imported.Rule.ID = 9
	for range 2 {
		_, err = p.Import(t.Context(), imported)
		p.Must(err)
	}
	p.Next("JAVA", "JAVA202607150701")
	p.Pass(48 * time.Hour)
	p.Next("P", "P202607170001")

	for resetKey, want := range map[string]string{
		"20260715": "{1 102 2 0 0 100 0}", "20260714": "{1 101 1 0 0 100 0}",
	} {
		if audit, err := p.Audit(t.Context(), "P", resetKey, ""); err != nil || fmt.Sprint(audit.Tally) != want {
			t.Errorf("%s: got %+v, %v", resetKey, audit, err)
		}
	}
}

// swapped is a table that is replaced by another of its name.
type swapped struct{ codegen.Store }

func TestStoresThatPartedWaysAreNotMerged(t *testing.T) {
	p, old, earlier := withBackup(t)
	later := restore(p, t, old)
	recoverDying(t, earlier, codegen.Recovery{Margin: 100})
	_, err := ruletest.Start(t, later).Recover(t.Context(), codegen.Recovery{From: earlier})
	ruletest.WantError(t, err, codegen.ErrBadRequest, "neither")
	ruletest.Start(t, earlier).Next("P", "P202607150102")
}

func TestAWarmProcessNoticesATableRestoredUnderItsName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, old, backup := withBackup(t)
		table := &swapped{old}
		p := ruletest.Start(t, table)
		p.Edit(p.Find("P"), func(r *codegen.Rule) { r.Remark = "lost with the table" })
		p.Next("P", "P202607150062")
		table.Store = backup
		p.Pass(time.Hour)

		var asked atomic.Int64
		p.Intercept(func(call faultstore.Call) error {
			if call.Method == "Identity" {
				time.Sleep(30 * time.Millisecond)
				if asked.Add(1) == 1 {
					return driver.ErrTransient
				}
			}
			return call.Apply()
		})
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() {
				if code, err := p.Generate(t.Context(), requestP); !errors.Is(err, codegen.ErrUnavailable) {
					t.Errorf("the restored table gave %q, %v", code, err)
				}
			})
		}
		callers.Wait()

		recoverDying(t, backup, codegen.Recovery{Margin: 100})
		p.Create(ruletest.Daily("NEW", codegen.Strict))
		p.Pass(5 * time.Second)
		p.Next("P", "P202607150102")
		ruletest.Start(t, backup).Find("NEW")
	})
}
