package task

import (
	"context"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// Host is what a workflow runs on.
type Host struct {
	Table rowstore.Table
	Now   func() time.Time
	Log   *slog.Logger
	// FirstRetry is the pause after a first failure. Each later one is four
	// times the last, up to an hour.
	FirstRetry time.Duration
	// IndexLag is how long the Table's indexes usually take to show a write.
	IndexLag time.Duration
	// OnParked is called at least once for each task that is parked.
	OnParked func(context.Context, Alert)
	// OnFault is told of an error that is recorded in no task.
	OnFault func(context.Context, error)
}

// Time returns the present.
func (h *Host) Time() rowstore.Millis { return rowstore.At(h.Now()) }

// Kind is one sort of task.
type Kind struct {
	// Run does the work. It may be called again after any part of it, and after
	// all of it. Its error is judged by [failure.Of].
	Run func(context.Context, *Run) error
	// Stopped, unless it is nil, is called at least once after the task is parked
	// or closed, and again for as long as it meets an outage.
	Stopped func(context.Context, *Run) error
}

// Source is a queue of rows that give rise to tasks when they are due.
type Source struct {
	Queue string
	// Delay is how long past its due time a row is left alone.
	Delay time.Duration
	// Take adds a row's tasks, and then takes the row out of the queue or makes
	// it due later. The row may have been taken already.
	Take func(context.Context, rowstore.Key) error
}

// Engine runs the tasks of one workflow. It is safe for concurrent use.
type Engine struct {
	*Host
	Workflow string
	Source   Source
	Kinds    map[string]Kind
	// Retries is how often a task is tried again before it is parked.
	Retries int
	// KeepDays is how long a task's row outlives its success. 0 is for ever.
	KeepDays int

	// unindexed is set once a task is queued, until a step has waited for the index.
	unindexed atomic.Bool
}

// Spec describes a task to add.
type Spec struct {
	Tenant, ID, Kind, Parent, Group string
	Settings                        any
	// Failed, unless it is nil, has the task begin parked.
	Failed *failure.Error
}

// Add stores a task that is due now, and reports false if its id is in use. That
// may be by this very call, if a reply was lost.
func (e *Engine) Add(ctx context.Context, spec Spec) (bool, error) {
	settings, err := json.Marshal(spec.Settings, json.Deterministic(true))
	if err != nil {
		return false, err
	}
	now := e.Time()
	row := rowstore.New[stored](e.Table, taskKey(e.Workflow, spec.Tenant, spec.ID))
	row.Value = stored{Workflow: e.Workflow, Tenant: spec.Tenant, KeptFor: e.KeepDays,
		ID: spec.ID, Kind: spec.Kind, Parent: spec.Parent, Group: spec.Group, Settings: settings,
		State: Pending, DueTime: now, CreateTime: now, UpdateTime: now}
	if spec.Failed != nil {
		row.Value.record(now, spec.Failed)
		row.Value.stop(Parked, now)
	}
	if err = row.Save(ctx); errors.Is(err, rowstore.ErrConflict) {
		return false, nil
	}
	e.unindexed.Store(true)
	return err == nil, err
}

// stop leaves the task queued until due, for its announcement.
func (s *stored) stop(state State, due rowstore.Millis) {
	s.State, s.Unannounced, s.DueTime = state, true, due
	s.Lapses, s.Setbacks, s.ThrottledSince = 0, 0, 0
}
