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
	// landingTime is how long a call whose reply was lost may still take effect.
	landingTime = time.Minute
	lockPolls   = 30
	lockRetry   = 15 * time.Second
)

var errLocked = &failure.Error{Class: failure.Throttled, Cause: failure.RateLimit, Reason: "another call for the order is under way", Wait: lockRetry}

// lock lets one worker at a time call the platform about an order.
type lock struct {
	Holder string          `json:"holder"`
	Until  rowstore.Millis `json:"until"`
}

// lockedOrder is an order's shipment row, in the hands of the lock's holder.
type lockedOrder struct {
	*worker
	row *rowstore.Row[storedShipment]
}

func (w *worker) holder() string { return fmt.Sprint(w.run.ID, "#", w.run.Epoch) }

// exclusively runs work under the lock of the job's order. After a failure in
// doubt the lock is kept a while, so that reading the order back tells the truth.
func (w *worker) exclusively(ctx context.Context, work func(lockedOrder) error) error {
	order := lockedOrder{w, rowstore.New[storedShipment](w.Table, shipmentKey(w.run.Tenant, w.job.Shop, w.job.OrderID))}
	if err := order.acquire(ctx); err != nil {
		return err
	}
	outcome := work(order)
	// The lock lapses by itself if this write fails.
	_ = order.update(context.WithoutCancel(ctx), func(s *storedShipment) error {
		if s.Lock = (lock{}); outcome != nil && !errors.Is(outcome, task.ErrUnfinished) && failure.Of(outcome).InDoubt {
			s.Lock.Until = w.Time().Add(landingTime)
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
		err := o.row.Update(ctx, func(s *storedShipment) (bool, error) {
			if s.Lock.Until > o.Time() && s.Lock.Holder != o.holder() {
				return false, errLocked
			}
			s.Tenant, s.Shop, s.OrderID = o.run.Tenant, o.job.Shop, o.job.OrderID
			// The holder may die in the middle of a call, at the very end of its attempt.
			s.Lock = lock{o.holder(), o.run.DueTime.Add(landingTime)}
			return true, nil
		})
		// Only a living holder lets go early.
		if !errors.Is(err, errLocked) || o.row.Value.Lock.Holder == "" {
			return err
		}
		if err := o.sleep(ctx, pollPause); err != nil {
			return err
		}
	}
	return errLocked
}

// update changes the row if the lock is still this worker's. A change that fails is forgotten.
func (o lockedOrder) update(ctx context.Context, change func(*storedShipment) error) error {
	err := o.row.Update(ctx, func(s *storedShipment) (bool, error) {
		if s.Lock.Holder != o.holder() {
			return false, errLocked
		}
		return true, change(s)
	})
	if err != nil && o.row.Reload(context.WithoutCancel(ctx)) != nil {
		o.row.Value.Lock = lock{}
	}
	return err
}
