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

// queueOrder adds the task for an order, and then takes the order out of the scan's
// queue. If it crashes between the two, the next scan finds the order again.
func (s *Service) queueOrder(ctx context.Context, key rowstore.Key) error {
	row, err := rowstore.Get[storedOrder](ctx, s.Table, key)
	order := &row.Value
	if err != nil || order.FeeStatus != NotGenerated {
		return err
	}
	spec := task.Spec{Tenant: order.Tenant, ID: order.TaskID, Kind: billKind, Settings: order.OrderID}
	added, err := s.Tasks.Add(ctx, spec)
	order.FeeStatus = Generating
	if err == nil && !added {
		err = s.resume(ctx, order)
	}
	if err == nil {
		err = row.Save(ctx)
	}
	// After a conflict the order has either left the queue, or is found by the next scan.
	if errors.Is(err, rowstore.ErrConflict) {
		return nil
	}
	return err
}

// resume handles an order whose task already exists. If the task was parked and
// the order's data has changed since, it restarts the task. If the task stays
// stopped, it marks the order as failed. The caller saves the order.
func (s *Service) resume(ctx context.Context, order *storedOrder) error {
	existing, err := s.Tasks.Get(ctx, order.Tenant, order.TaskID)
	if err != nil || existing.State != task.Parked && existing.State != task.Closed {
		return err
	}
	tried, err := task.Read[progress](existing.Checkpoint)
	if err == nil && existing.State == task.Parked && tried.Revision < order.Revision {
		order.ResumedRevision = order.Revision
		_, err = s.Tasks.Retry(ctx, order.Tenant, order.TaskID, "")
		return err
	}
	order.FeeStatus, order.Reason = Failed, existing.LastError().Reason
	return err
}
