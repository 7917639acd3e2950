package task

import (
	"context"
	"iter"
	"time"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/pkg/codegen"
)

// maxIDBytes is above any id that a workflow makes, and within DynamoDB's keys.
const maxIDBytes = 1024

func (e *Engine) find(ctx context.Context, tenant, id string) (*rowstore.Row[stored], error) {
	if id == "" {
		return nil, validate.Errorf("id is required")
	} else if len(id) > maxIDBytes {
		return nil, notFound(id)
	}
	row, err := rowstore.Get[stored](ctx, e.Table, taskKey(e.Workflow, tenant, id))
	if err == nil && !row.Exists() {
		err = notFound(id)
	}
	return row, err
}

// Get returns a task.
func (e *Engine) Get(ctx context.Context, tenant, id string) (Task, error) {
	row, err := e.find(ctx, tenant, id)
	if err != nil {
		return Task{}, err
	}
	return row.Value.Task, nil
}

// Page lists tasks, newest first. Pending includes those that are running. An
// empty state or group stands for all.
func (e *Engine) Page(ctx context.Context, tenant string, state State, group string, paging rowstore.Paging) (rowstore.Page[Task], error) {
	listing := rowstore.Listing{Keep: func(label string) bool { return group == "" || parseLabel(label).Group == group }}
	for _, listed := range []State{Pending, Parked, Done, Closed} {
		if state == "" || state == listed {
			listing.Names = append(listing.Names, listName(e.Workflow, tenant, listed))
		}
	}
	if listing.Names == nil {
		return rowstore.Page[Task]{}, validate.Errorf("state is %.32q; it must be %s, %s, %s or %s", state, Pending, Parked, Done, Closed)
	}
	page, err := rowstore.Newest[stored](ctx, e.Table, listing, paging)
	return rowstore.Convert(page, func(s *stored) Task { return s.Task }), err
}

// Labels yields a label for each of a tenant's tasks in a state, from the index alone.
func (e *Engine) Labels(ctx context.Context, tenant string, state State) iter.Seq2[Label, error] {
	return func(yield func(Label, error) bool) {
		for entry, err := range rowstore.Between(ctx, e.Table, rowstore.Lists, listName(e.Workflow, tenant, state), 0, e.Time().Add(time.Hour)) {
			if !yield(parseLabel(entry.Label), err) {
				return
			}
		}
	}
}

// Retry gives a parked or closed task all of its attempts again. One that is
// under way is left as it is, so the call is safe to repeat.
func (e *Engine) Retry(ctx context.Context, tenant, id, by string) (Task, error) {
	row, err := e.find(ctx, tenant, id)
	if err != nil {
		return Task{}, err
	}
	err = row.Update(ctx, func(s *stored) (bool, error) {
		if s.State == Done {
			return false, codegen.ErrVersionConflict.Errorf("task %q is done, so there is nothing to retry", id)
		} else if s.State != Parked && s.State != Closed {
			return false, nil
		}
		s.State, s.DueTime, s.UpdateTime, s.Updater, s.Remark = Pending, e.Time(), e.Time(), by, ""
		s.Restarts, s.Attempts, s.Lapses, s.Setbacks, s.Unannounced = s.Restarts+1, 0, 0, 0, false
		e.unindexed.Store(true)
		return true, nil
	})
	return row.Value.Task, err
}

// Close gives a parked task up.
func (e *Engine) Close(ctx context.Context, tenant, id, by, reason string) (Task, error) {
	row, err := e.find(ctx, tenant, id)
	if err != nil {
		return Task{}, err
	}
	var closing bool
	err = row.Update(ctx, func(s *stored) (bool, error) {
		if closing = s.State == Parked; !closing && s.State != Closed {
			return false, codegen.ErrVersionConflict.Errorf("task %q is %s; only a parked task can be closed", id, s.State)
		} else if closing {
			s.stop(Closed, e.Time().Add(Lease))
			s.Epoch, s.UpdateTime, s.Updater, s.Remark = s.Epoch+1, e.Time(), by, reason
		}
		return closing, nil
	})
	if err == nil && closing {
		// The task is closed either way, and a worker makes up for a failure here.
		if _, err := e.newRun(row, time.Now()).carryOut(ctx); err != nil {
			e.OnFault(ctx, err)
		}
	}
	return row.Value.Task, err
}
