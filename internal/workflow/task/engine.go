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

// Host holds what a workflow needs from its environment.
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
	// OnFault is called with errors that cannot be recorded in a task.
	OnFault func(context.Context, error)
}

// Time returns the present.
func (h *Host) Time() rowstore.Millis { return rowstore.At(h.Now()) }

// Kind is one sort of task.
type Kind struct {
	// Run does the work. It must be safe to repeat, whether an earlier call stopped
	// partway or finished. [failure.Of] decides what follows from its error.
	Run func(context.Context, *Run) error
	// Stopped is optional. It is called at least once after the task is parked or
	// closed, and is retried for as long as its failure is temporary.
	Stopped func(context.Context, *Run) error
}

// Source is a queue of rows, such as orders or shops, that produce tasks when
// they are due.
type Source struct {
	Queue string
	// Delay is how long past its due time a row is left alone.
	Delay time.Duration
	// Take adds a row's tasks, and then removes the row from the queue or makes it
	// due later. Another scan may have done so already.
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
	// KeepDays is how long a task's row is kept once it is done. 0 is for ever.
	KeepDays int

	// unindexed means that a task was queued, and the index may not show it yet.
	unindexed atomic.Bool
}

// Spec describes a task to add.
type Spec struct {
	Tenant, ID, Kind, Parent, Group string
	Settings                        any
	// Failed is optional. If it is set, the task starts out parked with this failure.
	Failed *failure.Error
}

// Add stores a task that is due now. It reports false if the id is already in
// use, which can also be this call's own write if the table's reply was lost.
func (e *Engine) Add(ctx context.Context, spec Spec) (bool, error) {
	settings, err := json.Marshal(spec.Settings, json.Deterministic(true))
	if err != nil {
		return false, err
	}
	now := e.Time()
	row := rowstore.New[storedTask](e.Table, taskKey(e.Workflow, spec.Tenant, spec.ID))
	row.Value = storedTask{
		Workflow: e.Workflow, Tenant: spec.Tenant, KeepDays: e.KeepDays,
		ID: spec.ID, Kind: spec.Kind, Parent: spec.Parent, Group: spec.Group, Settings: settings,
		State: Pending, DueTime: now, CreateTime: now, UpdateTime: now,
	}
	if spec.Failed != nil {
		row.Value.recordFailure(now, spec.Failed)
		row.Value.stop(Parked, now)
	}
	err = row.Save(ctx)
	if errors.Is(err, rowstore.ErrConflict) {
		return false, nil
	}
	e.unindexed.Store(true)
	return err == nil, err
}
