package task

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"time"

	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// ErrUnfinished is returned by a task that wants to continue from its checkpoint
// in a later step. It does not count as a failure.
var ErrUnfinished = errors.New("the task is unfinished")

// errLeaseLost ends an attempt whose task has passed to another worker.
var errLeaseLost = errors.New("the task's lease is lost")

// Run is a task that one worker has leased.
type Run struct {
	*Task
	Tenant string
	// Epoch grows with each lease of the task. Store it in a row to refuse later
	// writes from a worker that has lost its lease.
	Epoch int

	engine  *Engine
	row     *rowstore.Row[storedTask]
	stepEnd time.Time
}

func (e *Engine) newRun(row *rowstore.Row[storedTask], stepEnd time.Time) *Run {
	return &Run{
		Task: &row.Value.Task, Tenant: row.Value.Tenant, Epoch: row.Value.Epoch,
		engine: e, row: row, stepEnd: stepEnd,
	}
}

// Read decodes a task's settings or checkpoint. An absent one is the zero value.
func Read[T any](encoded jsontext.Value) (value T, err error) {
	if encoded != nil {
		err = json.Unmarshal(encoded, &value)
	}
	return value, err
}

// OutOfTime reports that a long task should return [ErrUnfinished].
func (r *Run) OutOfTime() bool { return time.Now().After(r.stepEnd) }

// SetCheckpoint sets the checkpoint, which is stored with the attempt's outcome.
func (r *Run) SetCheckpoint(checkpoint any) (err error) {
	r.Checkpoint, err = json.Marshal(checkpoint, json.Deterministic(true))
	return err
}

// Commit stores the checkpoint now, which counts as progress. If it fails, the
// caller must end the attempt.
func (r *Run) Commit(ctx context.Context, checkpoint any) error {
	if err := r.SetCheckpoint(checkpoint); err != nil {
		return err
	}
	r.row.Value.ExpiredLeases = 0
	return r.commit(ctx)
}

// Spawn adds a child of the task, in its tenant and group.
func (r *Run) Spawn(ctx context.Context, spec Spec) error {
	spec.Tenant, spec.Parent, spec.Group = r.Tenant, r.ID, r.Group
	_, err := r.engine.Add(ctx, spec)
	return err
}

// commit saves the task's row. A conflict means that the lease is lost, since any
// worker that takes the task changes the row.
func (r *Run) commit(ctx context.Context) error {
	r.UpdateTime = r.engine.Time()
	err := r.row.Save(ctx)
	if errors.Is(err, rowstore.ErrConflict) {
		return errLeaseLost
	}
	return err
}
