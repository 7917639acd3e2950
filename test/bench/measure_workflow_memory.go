package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
	"weak"

	"github.com/codegen/codegen/internal/testkit/workflowtest"
)

// everyRig points to each rig made so far. An old rig can stay alive for seconds
// after its last use, and spoils a measurement if it is freed between two readings.
var everyRig []weak.Pointer[workflowtest.Rig]

func liveRigs() (live int) {
	for _, rig := range everyRig {
		if rig.Value() != nil {
			live++
		}
	}
	return live
}

// measureMemory takes the most that the workers hold early, midway and late in a run.
func (l workload) measureMemory(ctx context.Context) ([]row, error) {
	var calls atomic.Int64
	count := func(context.Context, workflowtest.Call) error {
		calls.Add(1)
		return nil
	}
	if _, err := l.timeRun(ctx, fewOrders, count); err != nil {
		return nil, err
	}
	peaks := map[int]float64{}
	for _, orders := range []int{fewOrders, manyOrders} {
		for _, percent := range []int64{10, 50, 90} {
			held, err := l.heldAt(ctx, orders, calls.Load()*int64(orders/fewOrders)*percent/100)
			if err != nil {
				return nil, err
			}
			peaks[orders] = max(peaks[orders], float64(held)/1024)
		}
	}
	return []row{{
		what: "the workers' heap" + manyAgainstFew,
		ours: peaks[manyOrders], baseline: peaks[fewOrders], unit: " KiB", target: atMost(flat),
	}}, nil
}

// heldAt stalls every worker once the run has made the given number of calls. It
// returns the bytes freed by killing them and dropping their function. The tables
// are on the same heap, but do not change between the two readings.
func (l workload) heldAt(ctx context.Context, orders int, stallAt int64) (int64, error) {
	w, err := l.start(ctx, orders, nil, nil)
	if err != nil {
		return 0, err
	}
	defer w.close()
	var calls atomic.Int64
	stalled, released, ended := make(chan struct{}), make(chan struct{}), make(chan error)
	w.Intercept(func(_ context.Context, call workflowtest.Call) error {
		now := calls.Add(1)
		if now == stallAt {
			close(stalled)
		}
		// A kill during a request would also free the other side's buffers.
		if now < stallAt || call.Operation == workflowtest.Send {
			return nil
		}
		<-released
		return workflowtest.ErrKilled
	})
	go func() {
		_, err := w.finish(ctx)
		ended <- err
	}()
	select {
	case err := <-ended:
		return 0, errors.Join(fmt.Errorf("the run ended before call %d", stallAt), err)
	case <-stalled:
	}
	alive := liveHeap()
	rigs := liveRigs()
	close(released)
	if err := <-ended; !errors.Is(err, workflowtest.ErrKilled) {
		return 0, errors.Join(errors.New("the workers were not killed"), err)
	}
	w.function = nil
	held := alive - liveHeap()
	if liveRigs() == rigs {
		return held, nil
	}
	return l.heldAt(ctx, orders, stallAt)
}

func liveHeap() int64 {
	// Calls that are under way come to rest, and the second collection empties the pools.
	time.Sleep(200 * time.Millisecond)
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
