package orderpull

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

const (
	// lateEffectTime is how long a call whose reply was lost may still take effect.
	lateEffectTime = time.Minute
	lockPolls      = 30
	lockRetry      = 15 * time.Second
)

var errLocked = &failure.Error{
	Class:  failure.Throttled,
	Cause:  failure.RateLimit,
	Reason: "another call for the order is under way",
	Wait:   lockRetry,
}

// lock lets one worker at a time call the platform about an order.
type lock struct {
	Holder string          `json:"holder"`
	Until  rowstore.Millis `json:"until"`
}

// lockedOrder is a worker that holds the lock in an order's shipment row.
type lockedOrder struct {
	*worker
	row *rowstore.Row[storedShipment]
}

func (w *worker) holder() string { return fmt.Sprint(w.run.ID, "#", w.run.Epoch) }

// withOrderLock runs work while it holds the lock of the job's order. If work fails
// with a call that may still take effect, the order stays locked for lateEffectTime,
// so that the next worker reads the final result back from the platform.
func (w *worker) withOrderLock(ctx context.Context, work func(lockedOrder) error) error {
	key := shipmentKey(w.run.Tenant, w.job.Shop, w.job.OrderID)
	order := lockedOrder{w, rowstore.New[storedShipment](w.Table, key)}
	if err := order.acquire(ctx); err != nil {
		return err
	}
	outcome := work(order)
	inDoubt := outcome != nil && !errors.Is(outcome, task.ErrUnfinished) && failure.Of(outcome).InDoubt
	// If this write fails, the lock expires by itself.
	_ = order.update(context.WithoutCancel(ctx), func(shipment *storedShipment) error {
		shipment.Lock = lock{}
		if inDoubt {
			shipment.Lock.Until = w.Time().Add(lateEffectTime)
		}
		return nil
	})
	return outcome
}

func (o lockedOrder) acquire(ctx context.Context) error {
	for range lockPolls {
		if err := o.row.Reload(ctx); err != nil {
			return err
		}
		err := o.row.Update(ctx, func(shipment *storedShipment) (bool, error) {
			if shipment.Lock.Until > o.Time() && shipment.Lock.Holder != o.holder() {
				return false, errLocked
			}
			shipment.Tenant, shipment.Shop, shipment.OrderID = o.run.Tenant, o.job.Shop, o.job.OrderID
			// Outlast the task's lease, in case this worker dies during its last call.
			shipment.Lock = lock{o.holder(), o.run.DueTime.Add(lateEffectTime)}
			return true, nil
		})
		// A lock with no holder is never released early, so polling would not help.
		if !errors.Is(err, errLocked) || o.row.Value.Lock.Holder == "" {
			return err
		}
		if err := o.sleep(ctx, pollPause); err != nil {
			return err
		}
	}
	return errLocked
}

// update changes the row if this worker still holds the lock. After a failure it
// reloads the row, so that a later update cannot save the failed change.
func (o lockedOrder) update(ctx context.Context, change func(*storedShipment) error) error {
	err := o.row.Update(ctx, func(shipment *storedShipment) (bool, error) {
		if shipment.Lock.Holder != o.holder() {
			return false, errLocked
		}
		return true, change(shipment)
	})
	if err != nil && o.row.Reload(context.WithoutCancel(ctx)) != nil {
		// The copy in memory cannot be trusted, so make later updates fail.
		o.row.Value.Lock = lock{}
	}
	return err
}
