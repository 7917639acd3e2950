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

// ship is the work of a ship task. It plans the order's held messages if the shop's
// notify setting allows that yet, and then makes this task's sends.
func (w *worker) ship(ctx context.Context) error {
	if w.shop.Shipping == nil {
		return failure.Permanent.Errorf(failure.Settings, "the shop no longer has shipping settings")
	}
	return w.withOrderLock(ctx, func(o lockedOrder) error {
		if err := o.restoreAbandoned(ctx); err != nil {
			return err
		}
		if err := o.wakeUnmerged(ctx); err != nil {
			return err
		}
		if o.row.Value.hasHeldMessage() {
			if err := o.planHeld(ctx); err != nil {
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
	}
	if err := o.readBack(ctx); err != nil {
		return err
	}
	for sent := 0; ; sent++ {
		next := slices.IndexFunc(o.row.Value.Sends, isDue)
		if next < 0 {
			return nil
		}
		if sent > 0 && o.run.OutOfTime() {
			return task.ErrUnfinished
		}
		if err := o.send(ctx, next); err != nil {
			return err
		}
	}
}

// planHeld turns the held messages into sends, if the notify setting allows. It fetches
// the order first, since it may not have been pulled yet, or may have changed since.
func (o lockedOrder) planHeld(ctx context.Context) error {
	record, err := o.session.Detail(ctx, ordersType, o.job.OrderID)
	if err != nil {
		return o.backOffIfThrottled(ctx, err)
	}
	shipping := o.shop.Shipping
	planIfReady := func(mergedComplete bool) error {
		return o.update(ctx, func(shipment *storedShipment) error {
			packed, err := pack(&shipment.Shipment, record.Lines, o.run.ID)
			if err != nil {
				return err
			}
			shipment.Complete = packed.complete()
			finished := shipment.Complete && (shipping.Notify == WhenComplete || mergedComplete)
			if shipping.Notify == Immediately || finished {
				return shipment.plan(packed, shipping, o.run.ID)
			}
			return nil
		})
	}
	if err := planIfReady(false); err != nil || shipping.Notify != WhenMergedComplete {
		return err
	}
	if complete, err := o.mergedComplete(ctx); err != nil || !complete {
		return err
	}
	return planIfReady(true)
}

// send reports one parcel. It marks the send as in doubt before the call, so that after
// a crash the next worker checks with the platform instead of sending it twice.
func (o lockedOrder) send(ctx context.Context, index int) error {
	send := o.row.Value.Sends[index]
	if err := o.setSendState(ctx, index, InDoubt, "sending"); err != nil {
		return err
	}
	err := o.backOffIfThrottled(ctx, o.session.Ship(ctx, connector.Parcel{
		OrderID: o.job.OrderID, Level: send.Level, Carrier: send.Carrier, TrackingNo: send.TrackingNo,
		Lines: send.Lines, WholeOrder: send.WholeOrder, Unfinished: send.Unfinished,
		IdempotencyKey: fmt.Sprint(send.InternalOrder, ":", digest(o.job.Shop, o.job.OrderID, index)),
	}))
	state, outcome := Sent, "sent"
	if err != nil {
		failed := failure.Of(err)
		state, outcome = Unsent, failed.Reason
		if failed.InDoubt {
			state = InDoubt
		}
	}
	return cmp.Or(err, o.setSendState(context.WithoutCancel(ctx), index, state, outcome))
}

// readBack asks the platform whether the send that is in doubt arrived, whichever task
// made it. It runs before any new send, so at most one is in doubt at a time. Two could
// not be told apart if they shared a tracking number.
func (o lockedOrder) readBack(ctx context.Context) error {
	sends := o.row.Value.Sends
	index := slices.IndexFunc(sends, func(send Send) bool { return send.State == InDoubt })
	if index < 0 {
		return nil
	}
	numbers, err := o.session.TrackingNumbers(ctx, o.job.OrderID)
	if err != nil {
		return o.backOffIfThrottled(ctx, err)
	}
	// The send arrived if the platform has its tracking number more often than
	// the sends that are known to have arrived account for.
	trackingNo := sends[index].TrackingNo
	unexplained := len(slices.DeleteFunc(numbers, func(number string) bool { return number != trackingNo }))
	for _, send := range sends {
		if send.State == Sent && send.TrackingNo == trackingNo {
			unexplained--
		}
	}
	if unexplained > 0 {
		return o.setSendState(ctx, index, Sent, "read back: the platform has it")
	}
	return o.setSendState(ctx, index, Unsent, "read back: the platform does not have it")
}

func (o lockedOrder) setSendState(ctx context.Context, index int, state SendState, outcome string) error {
	return o.update(ctx, func(shipment *storedShipment) error {
		shipment.Sends[index].State = state
		shipment.Sends[index].addAttempt(o.Time(), outcome)
		return nil
	})
}
