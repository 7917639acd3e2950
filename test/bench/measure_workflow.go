package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/task"
)

const (
	fewOrders  = 1000
	manyOrders = 10_000
	// manyAgainstFew ends the name of a row whose baseline is the smaller size.
	manyAgainstFew = ", 10,000 orders against 1,000"
)

// measure gives the rows of its parts, under the workload's name.
func (l workload) measure(ctx context.Context, parts ...func(context.Context) ([]row, error)) (all []row, _ error) {
	for _, part := range parts {
		measured, err := part(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, measured...)
	}
	for i := range all {
		all[i].what = l.name + ": " + all[i].what
	}
	return all, nil
}

// finished returns a workflow in memory that has done all its work.
func (l workload) finished(ctx context.Context, orders int) (*workflow, error) {
	w, err := l.start(ctx, orders, nil, nil)
	if err != nil {
		return nil, err
	}
	_, err = w.finish(ctx)
	if err = cmp.Or(err, w.check(ctx)); err != nil {
		w.close()
	}
	return w, err
}

// runCost is what it took to process all the orders of one run.
type runCost struct {
	elapsed, processor time.Duration
	transitions        int
}

// timeRun times the processing of some orders. intercept may be nil.
func (l workload) timeRun(
	ctx context.Context, orders int, intercept func(context.Context, workflowtest.Call) error,
) (took runCost, _ error) {
	w, err := l.start(ctx, orders, nil, nil)
	if err != nil {
		return took, err
	}
	defer w.close()
	w.Intercept(intercept)
	runtime.GC()
	began, used := time.Now(), cpuTime()
	took.transitions, err = w.finish(ctx)
	took.elapsed, took.processor = time.Since(began), cpuTime()-used
	return took, cmp.Or(err, w.check(ctx))
}

// measureTime takes processor time, since no call waits and other programs would skew the clock.
func (l workload) measureTime(ctx context.Context) ([]row, error) {
	perOrder := func(orders int) sampler {
		return func() (float64, error) {
			took, err := l.timeRun(ctx, orders, nil)
			return float64(took.processor.Microseconds()) / float64(orders), err
		}
	}
	medians, err := interleavedMedians(3, perOrder(manyOrders), perOrder(fewOrders))
	if err != nil {
		return nil, err
	}
	return []row{{
		what: "processor time per order" + manyAgainstFew,
		ours: medians[0], baseline: medians[1], unit: " µs", target: atMost(flat),
	}}, nil
}

// measureWithLatency adds latency to every call. A round ends after a fixed time,
// so without latency there would be too few state transitions to count.
func (l workload) measureWithLatency(ctx context.Context) ([]row, error) {
	const tableCall, otherCall = 5 * time.Millisecond, 20 * time.Millisecond
	took, err := l.timeRun(ctx, manyOrders, func(_ context.Context, call workflowtest.Call) error {
		switch {
		case call.Applied:
		case call.Operation == workflowtest.Invoke, call.Operation == workflowtest.Send:
			time.Sleep(otherCall)
		default:
			time.Sleep(tableCall)
		}
		return nil
	})
	what := fmt.Sprintf("10,000 orders at %v a table call and %v any other: ", tableCall, otherCall)
	return []row{
		{what: what + "orders a second", ours: manyOrders / took.elapsed.Seconds()},
		{
			what: what + "state transitions per order",
			ours: float64(took.transitions) / manyOrders, target: atMost(0.01),
		},
	}, err
}

func (l workload) measureIdleScan(ctx context.Context) ([]row, error) {
	const scans = 200
	var timers []sampler
	var calls []float64
	for _, orders := range []int{manyOrders, 0} {
		w, err := l.finished(ctx, orders)
		if err != nil {
			return nil, err
		}
		defer w.close()
		scan := func() error { return w.function.Tick(ctx, task.New) }
		counted := countCalls(w, func(workflowtest.Call) bool { return true })
		if err := scan(); err != nil {
			return nil, err
		}
		w.Intercept(nil)
		calls, timers = append(calls, float64(counted.Load())), append(timers, microsecondsEach(scans, scan))
	}
	medians, err := interleavedMedians(15, timers...)
	if err != nil {
		return nil, err
	}
	const what = "an idle scan after 10,000 orders against none: "
	return []row{
		{what: what + "table calls", ours: calls[0], baseline: calls[1], target: atMost(1)},
		{what: what + "time", ours: medians[0], baseline: medians[1], unit: " µs", target: atMost(flat)},
	}, nil
}

func countCalls(w *workflow, counts func(workflowtest.Call) bool) *atomic.Int64 {
	var calls atomic.Int64
	w.Intercept(func(_ context.Context, call workflowtest.Call) error {
		if !call.Applied && counts(call) {
			calls.Add(1)
		}
		return nil
	})
	return &calls
}

func microsecondsEach(times int, operation func() error) sampler {
	return func() (float64, error) {
		began := time.Now()
		err := repeat(times, operation)
		return float64(time.Since(began).Microseconds()) / float64(times), err
	}
}
