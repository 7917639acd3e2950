package orderpull

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/task"
)

// ship plans the order's held messages if their time has come, and makes this task's sends.
func (w *worker) ship(ctx context.Context) error {
	if w.shop.Shipping == nil {
		return failure.Permanent.Errorf(failure.Settings, "the shop no longer has shipping settings")
	}
	return w.exclusively(ctx, func(o lockedOrder) error {
		if err := o.revive(ctx); err != nil {
			return err
		} else if err := o.wakeParted(ctx); err != nil {
			return err
		}
		if o.row.Value.holds() {
			if err := o.release(ctx); err != nil {
				return err
			}
		}
		return o.sendAll(ctx)
	})
}

func (o lockedOrder) sendAll(ctx context.Context) error {
	isDue := func(send Send) bool {
		return send.TaskID == o.run.ID && (send.State == Unsent || send.State == InDoubt)
	}
	if !slices.ContainsFunc(o.row.Value.Sends, isDue) {
		return nil
	} else if err := o.readBack(ctx); err != nil {
		return err
	}
	for sent := 0; ; sent++ {
		next := slices.IndexFunc(o.row.Value.Sends, isDue)
		if next < 0 {
			return nil
		} else if sent > 0 && o.run.OutOfTime() {
			return task.ErrUnfinished
		} else if err := o.send(ctx, next); err != nil {
			return err
		}
	}
}

// release reads the order afresh, since it may not have been pulled yet, or have changed since.
func (o lockedOrder) release(ctx context.Context) error {
	record, err := o.session.Detail(ctx, orders, o.job.OrderID)
	if err != nil {
		return o.heed(ctx, err)
	}
	shipping := o.shop.Shipping
	decide := func(mergedComplete bool) error {
		return o.update(ctx, func(s *storedShipment) error {
			p, err := pack(&s.Shipment, record.Lines, o.run.ID)
			if err != nil {
				return err
			}
			s.Complete = p.complete()
			if shipping.Notify == Immediately || s.Complete && (shipping.Notify == WhenComplete || mergedComplete) {
				return s.plan(p, shipping, o.run.ID)
			}
			return nil
		})
	}
	if err := decide(false); err != nil || shipping.Notify != WhenMergedComplete {
		return err
	}
	if complete, err := o.mergedComplete(ctx); err != nil || !complete {
		return err
	}
	return decide(true)
}

// send is on record as in doubt before it is made, so that a crash leads to a reading back.
func (o lockedOrder) send(ctx context.Context, index int) error {
	send := o.row.Value.Sends[index]
	if err := o.record(ctx, index, InDoubt, "sending"); err != nil {
		return err
	}
	err := o.heed(ctx, o.session.Ship(ctx, connector.Parcel{
		OrderID: o.job.OrderID, Level: send.Level, Carrier: send.Carrier, TrackingNo: send.TrackingNo,
		Lines: send.Lines, WholeOrder: send.WholeOrder, Unfinished: send.Unfinished,
		IdempotencyKey: fmt.Sprint(send.InternalOrder, ":", digest(o.job.Shop, o.job.OrderID, index)),
	}))
	state, outcome := Sent, "sent"
	if err != nil {
		failed := failure.Of(err)
		if state, outcome = Unsent, failed.Reason; failed.InDoubt {
			state = InDoubt
		}
	}
	return cmp.Or(err, o.record(context.WithoutCancel(ctx), index, state, outcome))
}

// readBack settles the send that is in doubt, whichever task made it. There is
// never a second, which could be taken for it by a shared tracking number.
func (o lockedOrder) readBack(ctx context.Context) error {
	sends := o.row.Value.Sends
	index := slices.IndexFunc(sends, func(send Send) bool { return send.State == InDoubt })
	if index < 0 {
		return nil
	}
	numbers, err := o.session.TrackingNumbers(ctx, o.job.OrderID)
	if err != nil {
		return o.heed(ctx, err)
	}
	trackingNo := sends[index].TrackingNo
	unexplained := len(slices.DeleteFunc(numbers, func(number string) bool { return number != trackingNo }))
	for _, send := range sends {
		if send.State == Sent && send.TrackingNo == trackingNo {
			unexplained--
		}
	}
	if unexplained > 0 {
		return o.record(ctx, index, Sent, "read back: the platform has it")
	}
	return o.record(ctx, index, Unsent, "read back: the platform does not have it")
}

func (o lockedOrder) record(ctx context.Context, index int, state SendState, outcome string) error {
	return o.update(ctx, func(s *storedShipment) error {
		s.Sends[index].State = state
		s.Sends[index].note(o.Time(), outcome)
		return nil
	})
}
