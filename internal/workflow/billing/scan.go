package billing

import (
	"context"
	"errors"

	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

// progress is a task's checkpoint.
type progress struct {
	// Revision is the one that the task last tried to bill.
	Revision int `json:"revision"`
}

// take gives an order its task. The task is stored first, so that a crash leaves
// the order for the next scan.
func (s *Service) take(ctx context.Context, key rowstore.Key) error {
	row, err := rowstore.Get[order](ctx, s.Table, key)
	o := &row.Value
	if err != nil || o.FeeStatus != NotGenerated {
		return err
	}
	added, err := s.Tasks.Add(ctx, task.Spec{Tenant: o.Tenant, ID: o.TaskID, Kind: billKind, Settings: o.OrderID})
	o.FeeStatus = Generating
	if err == nil && !added {
		err = s.resume(ctx, o)
	}
	if err == nil {
		err = row.Save(ctx)
	}
	// Whoever changed the order has moved it on, or left it for the next scan.
	if errors.Is(err, rowstore.ErrConflict) {
		return nil
	}
	return err
}

// resume restarts a task that was parked over data which has since been corrected.
func (s *Service) resume(ctx context.Context, o *order) error {
	existing, err := s.Tasks.Get(ctx, o.Tenant, o.TaskID)
	if err != nil || existing.State != task.Parked && existing.State != task.Closed {
		return err
	}
	tried, err := task.Read[progress](existing.Checkpoint)
	if err == nil && existing.State == task.Parked && tried.Revision < o.Revision {
		o.ResumedRevision = o.Revision
		_, err = s.Tasks.Retry(ctx, o.Tenant, o.TaskID, "")
		return err
	}
	o.FeeStatus, o.Reason = Failed, existing.LastError().Reason
	return err
}
