package orderpull_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/shoptest"
)

// recordTurns replaces the processes by three, and returns the moments that they wait for.
func (w *world) recordTurns() (turns func() []time.Time) {
	var mu sync.Mutex
	var reserved []time.Time
	w.functions = nil
	for range 3 {
		w.deploy().SetSleep(func(_ context.Context, pause time.Duration) error {
			mu.Lock()
			defer mu.Unlock()
			reserved = append(reserved, w.Now().Add(pause))
			return nil
		})
	}
	return func() []time.Time { return slices.SortedFunc(slices.Values(reserved), time.Time.Compare) }
}

func TestProcessesShareTheRateLimit(t *testing.T) {
	t.Parallel()
	w := newWorld(t, taobao, 1)
	recorded := w.recordTurns()
	w.settings.CallsPerSecond = 2
	w.place(50, 1)
	w.save()
	for _, function := range w.functions {
		equal(t, "problems", w.problemsOf(function), nil)
	}
	w.runDue()
	equal(t, "calls that can begin within ten seconds", w.shop.Calls(), 21)
	w.settle()
	w.wantAll()
	turns := recorded()
	equal(t, "turns", len(turns), w.shop.Calls())
	for i := 1; i < len(turns); i++ {
		if gap := turns[i].Sub(turns[i-1]); gap < time.Second/2 {
			t.Fatalf("call %d came %v after the one before", i, gap)
		}
	}
}

func TestAThrottledCallSlowsEveryProcessDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t, woocommerce, 1)
	recorded := w.recordTurns()
	w.save()
	w.failFirst(shoptest.ListCreated, 1, shoptest.Throttle)
	w.must(w.functions[0].RunDue(t.Context()))
	equal(t, "problems", w.problemsOf(w.functions[1]), nil)
	equal(t, "the next call's wait", recorded()[1].Sub(w.Now()), time.Second)
}
