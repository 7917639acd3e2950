package orderpull

import (
	"context"
	"slices"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

// abandonSends runs when a ship task stops. If the task was closed, its unsent sends and
// its held message are given up, so that another message can ship those lines. A send
// that is in doubt is kept, since the platform may have it.
func (s *Service) abandonSends(ctx context.Context, run *task.Run) error {
	job, err := task.Read[job](run.Settings)
	if err != nil || run.State != task.Closed {
		return err
	}
	row, err := rowstore.Get[storedShipment](ctx, s.Table, shipmentKey(run.Tenant, job.Shop, job.OrderID))
	if err != nil {
		return err
	}
	return row.Update(ctx, func(stored *storedShipment) (changed bool, _ error) {
		for i := range stored.Sends {
			if send := &stored.Sends[i]; send.TaskID == run.ID && send.State == Unsent {
				send.State, changed = Abandoned, true
			}
		}
		if message := stored.message(run.ID); message != nil && message.held() {
			message.Withdrawn, changed = true, true
		}
		return changed, nil
	})
}

// restoreAbandoned undoes [Service.abandonSends] when a closed task is retried. It leaves
// out the messages that have been corrected since.
func (o lockedOrder) restoreAbandoned(ctx context.Context) error {
	if o.run.Restarts == 0 {
		return nil
	}
	return o.update(ctx, func(shipment *storedShipment) error {
		if message := shipment.message(o.run.ID); message != nil {
			message.Withdrawn = false
		}
		for i := range shipment.Sends {
			send := &shipment.Sends[i]
			if send.TaskID != o.run.ID || send.State != Abandoned || shipment.message(send.MessageTaskID) == nil {
				continue
			}
			if slices.ContainsFunc(shipment.Sends[i+1:], send.takenOverBy) {
				return failure.Permanent.Errorf(failure.Refused,
					"a later message has taken over lines of internal order %q; "+
						"close this task, and tell of what is left in a new message", send.InternalOrder)
			}
			send.State = Unsent
		}
		return nil
	})
}

func (s *Send) takenOverBy(later Send) bool {
	shared := slices.ContainsFunc(later.Lines, func(line connector.Line) bool {
		return slices.ContainsFunc(s.Lines, func(own connector.Line) bool { return own.ID == line.ID })
	})
	return later.TaskID != s.TaskID && later.State != Abandoned && (shared || later.WholeOrder)
}

// message returns a task's message, or nil if a correction has replaced it.
func (s *Shipment) message(taskID string) *Received {
	if at := slices.IndexFunc(s.Messages, func(m Received) bool { return m.TaskID == taskID }); at >= 0 {
		return &s.Messages[at]
	}
	return nil
}

// abandoned reports whether a message was withdrawn, or all of its sends were abandoned.
func (s *Shipment) abandoned(message *Received) bool {
	hasSends := false
	for _, send := range s.Sends {
		if send.MessageTaskID != message.TaskID {
			continue
		}
		if send.State != Abandoned {
			return false
		}
		hasSends = true
	}
	return hasSends || message.Withdrawn
}

func (s *Shipment) parcelAbandoned(m *Received, parcel int) bool {
	return slices.ContainsFunc(s.Sends, func(send Send) bool {
		return send.MessageTaskID == m.TaskID && send.Parcel == parcel && send.State == Abandoned
	})
}
