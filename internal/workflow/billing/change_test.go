package billing_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

// atEachMoment runs a scenario once for each point at which a call can be interrupted.
// The scenario passes interrupt two functions: during makes the calls, and act runs in
// the middle of one of them, a later one in each run.
func atEachMoment(t *testing.T, scenario func(f fixture, interrupt func(during func(), act func() error))) {
	for moment, reached := int64(1), true; reached && !t.Failed(); moment++ {
		t.Run(fmt.Sprint(moment), func(t *testing.T) {
			f := start(t)
			reached = false
			scenario(f, func(during func(), act func() error) {
				var moments atomic.Int64
				f.Intercept(func(context.Context, workflowtest.Call) error {
					if moments.Add(1) == moment {
						return act()
					}
					return nil
				})
				during()
				f.Intercept(nil)
				reached = moments.Load() >= moment
				if !reached {
					_ = act()
				}
			})
		})
	}
}

// tick runs the schedule for new work once.
func (f fixture) tick() {
	// A step may fail by design, and its work then waits for another tick.
	_ = f.Tick(f.t.Context(), task.New)
}

// meanwhile sends an order from any goroutine.
func (f fixture) meanwhile(submission billing.Submission) func() error {
	return func() error {
		if err := f.ask(workflowapi.SubmitOrderPath, submission); err != nil {
			f.t.Error(err)
		}
		return nil
	}
}

func TestAnOrderChangedAtAnyMomentIsBilledFromOneVersion(t *testing.T) {
	billed := map[int]bool{}
	atEachMoment(t, func(f fixture, interrupt func(func(), func() error)) {
		// The payable is delivered again after the change.
		f.Receiver.Answer(func(d workflowtest.Delivery) int {
			return map[string]int{"AP00001 1": 500}[fmt.Sprint(d.Key, " ", d.Attempt)]
		})
		f.submit(sale("1", 10, 4))
		interrupt(f.tick, f.meanwhile(sale("1", 20, 8)))
		f.settle()

		n := f.order("1").BilledRevision
		billed[n] = true
		order := f.want(billing.Succeeded,
			fmt.Sprintf("AR00001 %d.00 succeeded", 10*n), fmt.Sprintf("AP00001 %d.00 succeeded", 4*n))
		if string(order.Data) != string(sale("1", 20, 8).Data) {
			f.t.Errorf("the change was lost: %s", order.Data)
		}
		for _, delivery := range f.wantExactlyOnce(1, 1) {
			if string(delivery.Order) != string(sale("1", 10*n, 4*n).Data) {
				f.t.Errorf("revision %d was delivered with %s", n, delivery.Order)
			}
		}
	})
	if !billed[1] || !billed[2] {
		t.Errorf("the revisions billed were %v, want both", billed)
	}
}

func TestOrdersThatChangedAfterBillingCanBeListed(t *testing.T) {
	f := start(t)
	f.submit(sale("before", 10, 4))
	f.submit(sale("before", 20, 8))
	after := f.submit(sale("after", 10, 4))
	f.settle()
	f.submit(sale("after", 20, 8))

	ofType := workflowapi.PageOrdersPath + "?orderType=" + after.OrderType
	changed := f.list[billing.OrderSummary](ofType + "&data=changed")
	if len(changed) != 1 || changed[0].OrderNo != "after" {
		t.Errorf("the changed orders are %+v", changed)
	}
	if all := f.list[billing.OrderSummary](ofType); len(all) != 2 {
		t.Errorf("the orders are %+v", all)
	}
	if err := f.ask(ofType+"&data=true", nil); !errors.Is(err, codegen.ErrBadRequest) {
		t.Errorf("an unknown filter gave %v", err)
	}
}

func TestAnOrderCorrectedAtAnyMomentIsBilled(t *testing.T) {
	atEachMoment(t, func(f fixture, interrupt func(func(), func() error)) {
		f.submit(sale("1", 10, private))
		interrupt(f.tick, f.meanwhile(sale("1", 10, 4)))
		f.settle()
		f.wantBilled()
	})
}

func TestACorrectionSurvivesACrashAtAnyMoment(t *testing.T) {
	atEachMoment(t, func(f fixture, interrupt func(func(), func() error)) {
		f.submit(sale("1", 10, private))
		f.settle()
		f.submit(sale("1", 10, 4))
		interrupt(f.tick, kill)
		f.settle()
		f.wantBilled()
	})
}

func TestEachCorrectionIsTriedOnce(t *testing.T) {
	f := start(t)
	f.submit(sale("1", 10, private))
	f.settle()
	f.submit(sale("1", 11, private))
	f.settle()
	f.wantCounts(0, 2)

	// These workers die before they can note which revision they tried.
	f.submit(sale("1", 10, 4))
	f.on("GetItem", false, "plan#", kill)
	f.settle()
	f.want(billing.Failed)
	f.wantTask(task.Parked)
	f.wantCounts(0, 3)
}

func TestACorrectionDoesNotReopenAClosedTask(t *testing.T) {
	f := start(t)
	f.submit(sale("1", 10, private))
	f.settle()
	f.must(f.ask(closePath, firstTask))
	f.submit(sale("1", 10, 4))
	f.settle()
	f.want(billing.Failed)
	f.wantTask(task.Closed)
	f.must(f.ask(retryPath, firstTask))
	f.settle()
	f.wantBilled()
}
