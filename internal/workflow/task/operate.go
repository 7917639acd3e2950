package task

import (
	"context"
	"iter"
	"time"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/pkg/codegen"
)

// maxIDBytes is more than any task's id has, and less than DynamoDB allows in a key.
const maxIDBytes = 1024

func notFound(id string) error { return codegen.ErrNotFound.Errorf("no task has the id %.200q", id) }

func (e *Engine) find(ctx context.Context, tenant, id string) (*rowstore.Row[storedTask], error) {
	if id == "" {
		return nil, validate.Errorf("id is required")
	}
	if len(id) > maxIDBytes {
		return nil, notFound(id)
	}
	row, err := rowstore.Get[storedTask](ctx, e.Table, taskKey(e.Workflow, tenant, id))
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
func (e *Engine) Page(
	ctx context.Context, tenant string, state State, group string, paging rowstore.Paging,
) (rowstore.Page[Task], error) {
	listing := rowstore.Listing{
		Keep: func(label string) bool { return group == "" || parseLabel(label).Group == group },
	}
	for _, listed := range []State{Pending, Parked, Done, Closed} {
		if state == "" || state == listed {
			listing.Names = append(listing.Names, listName(e.Workflow, tenant, listed))
		}
	}
	if listing.Names == nil {
		return rowstore.Page[Task]{}, validate.Errorf("state is %.32q; it must be %s, %s, %s or %s",
			state, Pending, Parked, Done, Closed)
	}
	page, err := rowstore.Newest[storedTask](ctx, e.Table, listing, paging)
	return page.Convert(func(task *storedTask) Task { return task.Task }), err
}

// Labels yields a label for each of a tenant's tasks in a state, from the index alone.
func (e *Engine) Labels(ctx context.Context, tenant string, state State) iter.Seq2[Label, error] {
	return func(yield func(Label, error) bool) {
		list, until := listName(e.Workflow, tenant, state), e.Time().Add(time.Hour)
		for entry, err := range rowstore.Between(ctx, e.Table, rowstore.Lists, list, 0, until) {
			if !yield(parseLabel(entry.Label), err) {
				return
			}
		}
	}
}

// Retry restarts a parked or closed task with a full set of attempts. A pending
// or running task is left as it is, so the call is safe to repeat.
func (e *Engine) Retry(ctx context.Context, tenant, id, by string) (Task, error) {
	row, err := e.find(ctx, tenant, id)
	if err != nil {
		return Task{}, err
	}
	err = row.Update(ctx, func(task *storedTask) (bool, error) {
		if task.State == Done {
			return false, codegen.ErrVersionConflict.Errorf("task %q is done, so there is nothing to retry", id)
		}
		if task.State != Parked && task.State != Closed {
			return false, nil
		}
		now := e.Time()
		task.State, task.DueTime = Pending, now
		task.UpdateTime, task.Updater, task.Remark = now, by, ""
		task.Restarts++
		task.Attempts, task.ExpiredLeases, task.FailedReports, task.Unreported = 0, 0, 0, false
		e.unindexed.Store(true)
		return true, nil
	})
	return row.Value.Task, err
}

// Close gives up on a parked task. Closing it again changes nothing.
func (e *Engine) Close(ctx context.Context, tenant, id, by, reason string) (Task, error) {
	row, err := e.find(ctx, tenant, id)
	if err != nil {
		return Task{}, err
	}
	var closing bool
	err = row.Update(ctx, func(task *storedTask) (bool, error) {
		closing = task.State == Parked
		if task.State == Closed {
			return false, nil
		}
		if !closing {
			return false, codegen.ErrVersionConflict.Errorf(
				"task %q is %s; only a parked task can be closed", id, task.State)
		}
		// This call takes the lease, and reports the stop below.
		task.stop(Closed, e.Time().Add(Lease))
		task.Epoch++
		task.UpdateTime, task.Updater, task.Remark = e.Time(), by, reason
		return true, nil
	})
	if err == nil && closing {
		// The task is closed either way, and if the report fails a worker repeats it.
		if _, err := e.newRun(row, time.Now()).attempt(ctx); err != nil {
			e.OnFault(ctx, err)
		}
	}
	return row.Value.Task, err
}
