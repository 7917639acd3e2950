package codegen_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// pendingCall is a Generate that is waiting for the store.
type pendingCall struct {
	hangUp context.CancelFunc
	code   string
	err    error
}

func startCall(t *testing.T, p *ruletest.Process) *pendingCall {
	ctx, hangUp := context.WithCancel(t.Context())
	call := &pendingCall{hangUp: hangUp}
	go func() { call.code, call.err = p.Generate(ctx, requestP) }()
	synctest.Wait()
	return call
}

func (c *pendingCall) leave(t *testing.T) {
	t.Helper()
	c.hangUp()
	synctest.Wait()
	ruletest.WantError(t, c.err, codegen.ErrUnavailable)
}

// holdCalls makes each call of a method wait for a value from the channel, or for its closing.
func holdCalls(p *ruletest.Process, method string) chan<- struct{} {
	proceed := make(chan struct{})
	p.Intercept(func(call faultstore.Call) error {
		if call.Method == method {
			<-proceed
		}
		return call.Apply()
	})
	return proceed
}

func TestTheLastNumberGoesToACallerWhoIsStillWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memstore.New()
		p, other := ruletest.Start(t, store), ruletest.Start(t, store)
		p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Ranged(1, 1, 3)))
		proceed := holdCalls(p, "Add")
		first, leaving, staying := startCall(t, p), startCall(t, p), startCall(t, p)
		proceed <- struct{}{}
		synctest.Wait()

		// The other two now share a write for 2 and 3, which will not fit.
		other.Next("P", "2")
		leaving.leave(t)
		close(proceed)
		time.Sleep(time.Second)
		synctest.Wait()
		if first.code != "1" || staying.code != "3" {
			t.Errorf("got %+v and %+v; want 1 and 3", first, staying)
		}
	})
}

func TestACallerWhoLeavesBeforeItsWriteTakesNoNumber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := ruletest.Start(t, memstore.New())
		p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Sequence(1, codegen.Global)))
		proceed := holdCalls(p, "Counter")
		startCall(t, p).leave(t)
		close(proceed)
		synctest.Wait()
		p.Next("P", "1")
	})
}

func TestAWriteIsNotRetriedOnceItsCallersHaveLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := ruletest.Start(t, memstore.New())
		p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Sequence(1, codegen.Global)))
		p.Next("P", "1")
		p.Intercept(func(faultstore.Call) error { return driver.ErrTransient })
		startCall(t, p).leave(t)
		p.Intercept(nil)
		time.Sleep(time.Second)
		p.Next("P", "2")
	})
}

func TestASharedWriteGoesOnForTheCallersWhoStay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := ruletest.Start(t, memstore.New())
		p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Sequence(1, codegen.Global)))
		proceed := holdCalls(p, "Add")
		startCall(t, p)
		staying, leaving := startCall(t, p), startCall(t, p)
		p.Intercept(func(faultstore.Call) error { return driver.ErrTransient })
		close(proceed)
		synctest.Wait()

		leaving.leave(t)
		p.Intercept(nil)
		time.Sleep(time.Second)
		synctest.Wait()
		if staying.code != "2" {
			t.Errorf("got %+v, want 2", staying)
		}
	})
}

func TestACallerDoesNotInheritTheTimeoutOfAnEarlierOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := ruletest.Start(t, memstore.New())
		p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Sequence(1, codegen.Global)))
		p.Intercept(func(faultstore.Call) error {
			time.Sleep(8500 * time.Millisecond)
			return driver.ErrTransient
		})
		early := startCall(t, p)
		time.Sleep(7 * time.Second)
		p.Intercept(nil)
		late := startCall(t, p)
		time.Sleep(2 * time.Second)
		synctest.Wait()
		ruletest.WantError(t, early.err, codegen.ErrUnavailable)
		if late.code != "1" {
			t.Errorf("got %+v, want 1", late)
		}
	})
}

func TestAGroupTakesNoNumberForAMemberWhoLeavesBeforeItsWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := ruletest.Start(t, memstore.New())
		p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Sequence(1, codegen.Global)))
		proceed := holdCalls(p, "Counter")
		first, leaving, staying := startCall(t, p), startCall(t, p), startCall(t, p)
		// The first caller's next call fails, so that the other two must read the counter again.
		p.Intercept(func(faultstore.Call) error {
			proceed = holdCalls(p, "Counter")
			return errors.New("cut off")
		})
		close(proceed)
		synctest.Wait()
		ruletest.WantError(t, first.err, codegen.ErrInternal)

		leaving.leave(t)
		close(proceed)
		synctest.Wait()
		if staying.code != "1" {
			t.Errorf("got %+v, want 1", staying)
		}
		p.Next("P", "2")
	})
}

func TestACallerWhoLeavesDoesNotStopAWriteThatItNoLongerShares(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memstore.New()
		p, other := ruletest.Start(t, store), ruletest.Start(t, store)
		p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Ranged(1, 1, 3)))
		proceed := holdCalls(p, "Add")
		startCall(t, p)
		staying, leaving := startCall(t, p), startCall(t, p)
		proceed <- struct{}{}
		synctest.Wait()

		// Their shared write no longer fits, so the first of them gets one of its own.
		other.Next("P", "2")
		p.Intercept(func(call faultstore.Call) error {
			if call.Method == "Add" {
				return driver.ErrTransient
			}
			return call.Apply()
		})
		close(proceed)
		synctest.Wait()

		leaving.leave(t)
		p.Intercept(nil)
		time.Sleep(time.Second)
		synctest.Wait()
		if staying.code != "3" {
			t.Errorf("got %+v, want 3", staying)
		}
	})
}
