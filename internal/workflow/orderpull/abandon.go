package orderpull

import (
	"context"
	"slices"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

// abandonSends frees the lines of a closed task. A send in doubt keeps its lines,
// since the platform may have it.
func (s *Service) abandonSends(ctx context.Context, run *task.Run) error {
	j, err := task.Read[job](run.Settings)
	if err != nil || run.State != task.Closed {
		return err
	}
	row, err := rowstore.Get[storedShipment](ctx, s.Table, shipmentKey(run.Tenant, j.Shop, j.OrderID))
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

// revive undoes that when the task is retried, for the messages that have not been corrected since.
func (o lockedOrder) revive(ctx context.Context) error {
	if o.run.Restarts == 0 {
		return nil
	}
	return o.update(ctx, func(s *storedShipment) error {
		if message := s.message(o.run.ID); message != nil {
			message.Withdrawn = false
		}
		for i := range s.Sends {
			send := &s.Sends[i]
			if send.TaskID != o.run.ID || send.State != Abandoned || s.message(send.MessageTaskID) == nil {
				continue
			} else if slices.ContainsFunc(s.Sends[i+1:], send.takenOverBy) {
				return failure.Permanent.Errorf(failure.Refused,
					"a later message has taken over lines of internal order %q; close this task, and tell of what is left in a new message", send.InternalOrder)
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

// message returns nil once the task's message has been replaced.
func (s *Shipment) message(taskID string) *Received {
	if at := slices.IndexFunc(s.Messages, func(m Received) bool { return m.TaskID == taskID }); at >= 0 {
		return &s.Messages[at]
	}
	return nil
}

// abandoned reports whether all of a message was given up.
func (s *Shipment) abandoned(m *Received) (all bool) {
	for _, send := range s.Sends {
		if send.MessageTaskID == m.TaskID {
			if all = send.State == Abandoned; !all {
				return false
			}
		}
	}
	return all || m.Withdrawn
}

func (s *Shipment) parcelAbandoned(m *Received, parcel int) bool {
	return slices.ContainsFunc(s.Sends, func(send Send) bool {
		return send.MessageTaskID == m.TaskID && send.Parcel == parcel && send.State == Abandoned
	})
}
