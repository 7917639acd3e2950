package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

const (
	// maxExpiredLeases is how many workers in a row may die on a task before it is parked.
	maxExpiredLeases = 10
	maxBackoff       = time.Hour
	// defaultWait is the pause for a throttled task if the other side asks for none.
	defaultWait = 30 * time.Second
	// maxThrottled is how long a task may stay throttled before it is parked.
	maxThrottled = 24 * time.Hour
)

// lease takes a task for this worker. It returns nil if the task is not due
// after all, or if another worker has it.
func (e *Engine) lease(ctx context.Context, key rowstore.Key, stepEnd time.Time) (*Run, error) {
	row, err := rowstore.Get[storedTask](ctx, e.Table, key)
	task, now := &row.Value, e.Time()
	if err != nil || task.Place().Queue == "" || task.DueTime > now {
		return nil, err
	}
	task.Epoch++
	task.DueTime = now.Add(Lease)
	if task.State == Pending {
		task.State = Running
	} else {
		// The last worker never finished its attempt, or its report of the stop.
		task.ExpiredLeases++
		if task.State == Running && task.ExpiredLeases >= maxExpiredLeases {
			task.recordFailure(now, failure.Permanent.Errorf(failure.Crash,
				"%d workers in a row ended without finishing the task", task.ExpiredLeases))
			task.stop(Parked, task.DueTime)
		}
	}
	run := e.newRun(row, stepEnd)
	err = run.commit(ctx)
	if errors.Is(err, errLeaseLost) {
		return nil, nil
	}
	return run, err
}

// attempt runs a leased task once and stores the outcome. If the task is then
// parked or closed, it reports that too.
func (r *Run) attempt(ctx context.Context) (throttled bool, err error) {
	if r.State == Running {
		outcome := r.callGuarded(ctx, r.engine.Kinds[r.Kind].Run)
		if errors.Is(outcome, errLeaseLost) {
			return false, nil
		}
		throttled = r.applyOutcome(ctx, outcome)
		err = r.commit(ctx)
	}
	if err == nil && r.row.Value.Unreported {
		err = r.reportStop(ctx)
	}
	if errors.Is(err, errLeaseLost) {
		return false, nil
	}
	return throttled, err
}

// callGuarded gives work a timeout, and turns a panic into an error.
func (r *Run) callGuarded(ctx context.Context, work func(context.Context, *Run) error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("panic: %v\n%s", reason, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, AttemptTimeout)
	defer cancel()
	return work(ctx, r)
}

// applyOutcome sets the task's next state from the error that its work returned.
// The caller saves the row.
func (r *Run) applyOutcome(ctx context.Context, outcome error) (throttled bool) {
	engine, task, now := r.engine, &r.row.Value, r.engine.Time()
	throttledSince := cmp.Or(task.ThrottledSince, now)
	task.ExpiredLeases, task.ThrottledSince = 0, 0
	switch {
	case outcome == nil:
		task.State, task.DueTime, task.Checkpoint = Done, 0, nil
		return false
	case errors.Is(outcome, ErrUnfinished):
		task.State, task.DueTime = Pending, now
		return false
	}

	failed := failure.Of(outcome)
	engine.Log.WarnContext(ctx, "task failed", "workflow", engine.Workflow, "tenant", r.Tenant, "taskId", r.ID,
		"cause", failed.Cause, "reason", failed.Reason, "error", errorText(failed.Detail))
	// Record repeated throttling once, so that it does not push out earlier failures.
	if failed.Class != failure.Throttled || task.LastError().Reason != failed.Reason {
		task.recordFailure(now, failed)
	}
	if failed.Class == failure.Throttled && now < throttledSince.Add(maxThrottled) {
		task.State, task.ThrottledSince = Pending, throttledSince
		task.DueTime = now.Add(withJitter(cmp.Or(failed.Wait, defaultWait)))
		return true
	}
	task.Attempts++
	if failed.Class != failure.Transient || task.Attempts > engine.Retries {
		task.stop(Parked, task.DueTime)
		return false
	}
	task.State = Pending
	task.DueTime = now.Add(withJitter(max(engine.backoff(task.Attempts), failed.Wait)))
	return false
}

// backoff starts at FirstRetry, and quadruples with each failure up to maxBackoff.
func (e *Engine) backoff(failures int) time.Duration {
	// The two inner limits keep the shift from overflowing.
	first, quadruplings := min(e.FirstRetry, maxBackoff), min(failures-1, 8)
	return min(first<<(2*quadruplings), maxBackoff)
}

// withJitter adds up to a fifth, so that tasks that failed together do not retry together.
func withJitter(pause time.Duration) time.Duration { return pause + rand.N(pause/5+1) }

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// reportStop raises the alert for a parked task, and calls Kind.Stopped for a
// parked or closed one. If that fails, the task comes due again.
func (r *Run) reportStop(ctx context.Context) error {
	engine, task := r.engine, &r.row.Value
	if task.State == Parked && task.FailedReports == 0 {
		last := task.LastError()
		engine.OnParked(ctx, Alert{engine.Workflow, r.Tenant, r.ID, last.Cause, last.Reason})
	}
	if stopped := engine.Kinds[r.Kind].Stopped; stopped != nil && task.ExpiredLeases < maxExpiredLeases {
		if err := r.callGuarded(ctx, stopped); err != nil {
			return r.postponeReport(ctx, err)
		}
	}
	task.Unreported, task.DueTime = false, 0
	task.ExpiredLeases, task.FailedReports = 0, 0
	return r.commit(ctx)
}

// postponeReport schedules another call of Kind.Stopped. A temporary failure is
// retried without limit. A permanent one counts as an expired lease, so its
// retries end at maxExpiredLeases.
func (r *Run) postponeReport(ctx context.Context, cause error) error {
	task := &r.row.Value
	if failure.Of(cause).Class != failure.Permanent {
		task.ExpiredLeases = 0
	}
	task.FailedReports++
	pause := max(r.engine.backoff(task.FailedReports), Lease)
	task.DueTime = r.engine.Time().Add(withJitter(pause))
	return cmp.Or(r.commit(ctx), cause)
}
