package task

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

const (
	maxLapses       = 10
	longestPause    = time.Hour
	defaultWait     = 30 * time.Second
	longestThrottle = 24 * time.Hour
)

// ErrUnfinished is what a task returns to go on from its checkpoint in the next step.
var ErrUnfinished = errors.New("the task is unfinished")

// errLeaseLost ends an attempt whose task is now in another worker's hands.
var errLeaseLost = errors.New("the task's lease is lost")

// Run is a task in the hands of one worker.
type Run struct {
	*Task
	Tenant string
	// Epoch is higher for each later holder of the task. A row that records it
	// can refuse a worker whose lease has passed on.
	Epoch int

	engine *Engine
	row    *rowstore.Row[stored]
	boxEnd time.Time
}

func (e *Engine) newRun(row *rowstore.Row[stored], boxEnd time.Time) *Run {
	return &Run{Task: &row.Value.Task, Tenant: row.Value.Tenant, Epoch: row.Value.Epoch, engine: e, row: row, boxEnd: boxEnd}
}

// Read decodes a task's settings or checkpoint. An absent one is the zero value.
func Read[T any](encoded jsontext.Value) (value T, err error) {
	if encoded != nil {
		err = json.Unmarshal(encoded, &value)
	}
	return value, err
}

// OutOfTime reports that a long task should return [ErrUnfinished].
func (r *Run) OutOfTime() bool { return time.Now().After(r.boxEnd) }

// Note sets the checkpoint, to be stored with the attempt's outcome.
func (r *Run) Note(checkpoint any) (err error) {
	r.Checkpoint, err = json.Marshal(checkpoint, json.Deterministic(true))
	return err
}

// Commit stores the checkpoint now. The attempt must end if it fails.
func (r *Run) Commit(ctx context.Context, checkpoint any) error {
	if err := r.Note(checkpoint); err != nil {
		return err
	}
	r.row.Value.Lapses = 0
	return r.commit(ctx)
}

// Spawn adds a child of the task, in its tenant and group.
func (r *Run) Spawn(ctx context.Context, spec Spec) error {
	spec.Tenant, spec.Parent, spec.Group = r.Tenant, r.ID, r.Group
	_, err := r.engine.Add(ctx, spec)
	return err
}

// commit checks the lease: whoever else takes the task changes its row.
func (r *Run) commit(ctx context.Context) error {
	r.UpdateTime = r.engine.Time()
	err := r.row.Save(ctx)
	if errors.Is(err, rowstore.ErrConflict) {
		return errLeaseLost
	}
	return err
}

// lease returns nil if the task is not due after all, or another worker has it.
func (e *Engine) lease(ctx context.Context, key rowstore.Key, boxEnd time.Time) (*Run, error) {
	row, err := rowstore.Get[stored](ctx, e.Table, key)
	s, now := &row.Value, e.Time()
	if err != nil || s.Place().Queue == "" || s.DueTime > now {
		return nil, err
	}
	s.Epoch, s.DueTime = s.Epoch+1, now.Add(Lease)
	if s.State == Pending {
		s.State = Running
	} else if s.Lapses++; s.State == Running && s.Lapses >= maxLapses {
		s.record(now, failure.Permanent.Errorf(failure.Crash, "%d workers in a row ended without finishing the task", s.Lapses))
		s.stop(Parked, s.DueTime)
	}
	run := e.newRun(row, boxEnd)
	if err = run.commit(ctx); errors.Is(err, errLeaseLost) {
		return nil, nil
	}
	return run, err
}

// carryOut makes one attempt at a leased task, and stores what became of it.
func (r *Run) carryOut(ctx context.Context) (throttled bool, err error) {
	if r.State == Running {
		outcome := r.call(ctx, r.engine.Kinds[r.Kind].Run)
		if errors.Is(outcome, errLeaseLost) {
			return false, nil
		}
		throttled = r.conclude(ctx, outcome)
		err = r.commit(ctx)
	}
	if err == nil && r.row.Value.Unannounced {
		err = r.announce(ctx)
	}
	if errors.Is(err, errLeaseLost) {
		return false, nil
	}
	return throttled, err
}

func (r *Run) call(ctx context.Context, work func(context.Context, *Run) error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("panic: %v\n%s", reason, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, AttemptTimeout)
	defer cancel()
	return work(ctx, r)
}

func (r *Run) conclude(ctx context.Context, outcome error) (throttled bool) {
	e, s, now := r.engine, &r.row.Value, r.engine.Time()
	since := cmp.Or(s.ThrottledSince, now)
	s.Lapses, s.ThrottledSince = 0, 0
	switch {
	case outcome == nil:
		s.State, s.DueTime, s.Checkpoint = Done, 0, nil
		return false
	case errors.Is(outcome, ErrUnfinished):
		s.State, s.DueTime = Pending, now
		return false
	}

	failed := failure.Of(outcome)
	e.Log.WarnContext(ctx, "task failed", "workflow", e.Workflow, "tenant", r.Tenant, "taskId", r.ID,
		"cause", failed.Cause, "reason", failed.Reason, "error", errorText(failed.Detail))
	// A long wait must not push the failures before it out of the record.
	if failed.Class != failure.Throttled || s.LastError().Reason != failed.Reason {
		s.record(now, failed)
	}
	if failed.Class == failure.Throttled && now < since.Add(longestThrottle) {
		s.State, s.ThrottledSince, s.DueTime = Pending, since, now.Add(spread(cmp.Or(failed.Wait, defaultWait)))
		return true
	}
	if s.Attempts++; failed.Class != failure.Transient || s.Attempts > e.Retries {
		s.stop(Parked, s.DueTime)
		return false
	}
	s.State, s.DueTime = Pending, now.Add(spread(max(e.pause(s.Attempts), failed.Wait)))
	return false
}

func (e *Engine) pause(failures int) time.Duration {
	return min(min(e.FirstRetry, longestPause)<<(2*min(failures-1, 8)), longestPause)
}

// spread keeps tasks that failed together from coming back together.
func spread(pause time.Duration) time.Duration { return pause + rand.N(pause/5+1) }

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// announce tells of a task that has stopped. If it fails, the task comes due again.
func (r *Run) announce(ctx context.Context) error {
	e, s := r.engine, &r.row.Value
	if last := r.LastError(); r.State == Parked && s.Setbacks == 0 {
		e.OnParked(ctx, Alert{e.Workflow, r.Tenant, r.ID, last.Cause, last.Reason})
	}
	if stopped := e.Kinds[r.Kind].Stopped; stopped != nil && s.Lapses < maxLapses {
		if err := r.call(ctx, stopped); err != nil {
			return r.postponeAnnouncement(ctx, err)
		}
	}
	s.Unannounced, s.DueTime, s.Lapses, s.Setbacks = false, 0, 0, 0
	return r.commit(ctx)
}

// postponeAnnouncement outlasts any outage. Other errors count as lapses, and so come to an end.
func (r *Run) postponeAnnouncement(ctx context.Context, cause error) error {
	s := &r.row.Value
	if failure.Of(cause).Class != failure.Permanent {
		s.Lapses = 0
	}
	s.Setbacks++
	s.DueTime = r.engine.Time().Add(spread(max(r.engine.pause(s.Setbacks), Lease)))
	return cmp.Or(r.commit(ctx), cause)
}
