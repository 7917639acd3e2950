package orderpull_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

func TestASendThatFailsIsMadeOnce(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		fault        shoptest.Fault
		sends, reads int
		lastOutcome  string
	}{
		"reply lost":       {shoptest.DropReply, 1, 1, "read back: the platform has it"},
		"request lost":     {shoptest.DropRequest, 2, 1, "sent"},
		"platform's fault": {shoptest.Fail, 2, 1, "sent"},
		"maintenance page": {shoptest.Maintenance, 2, 1, "sent"},
		"throttled":        {shoptest.Throttle, 2, 0, "sent"},
	} {
		for platformName, start := range platforms {
			t.Run(name+" "+platformName, func(t *testing.T) {
				w := newShipper(t, start, orderpull.OrderLevel, orderpull.Immediately)
				id := w.sell("TEA*1")
				w.failFirst(shoptest.Ship, 1, test.fault)
				w.ship(message(id, "A", "T1"))
				w.wantShipped(id, "T1")
				calls := []int{w.shop.Calls(shoptest.Ship), w.shop.Calls(shoptest.Tracking)}
				equal(t, "sends and readings", calls, []int{test.sends, test.reads})
				send := w.shipment(id).Sends[0]
				last := send.Attempts[len(send.Attempts)-1]
				equal(t, "the record", []any{send.State, last.Outcome}, []any{orderpull.Sent, test.lastOutcome})
			})
		}
	}
}

func TestSendsThatShareATrackingNumberAreToldApart(t *testing.T) {
	t.Parallel()
	for _, faults := range [][2]shoptest.Fault{
		{shoptest.DropReply, shoptest.DropRequest},
		{shoptest.DropRequest, shoptest.DropReply},
		{shoptest.NoFault, shoptest.DropRequest},
	} {
		w := newShipper(t, taobao, orderpull.ItemLevel, orderpull.Immediately)
		// The second message's send comes before the first one's retry.
		w.Host.FirstRetry = time.Hour
		id := w.sell("TEA*1 RICE*1")
		for i, m := range []orderpull.Message{message(id, "A", "T1 TEA*1"), message(id, "B", "T1 RICE*1")} {
			w.failFirst(shoptest.Ship, 1, faults[i])
			w.submit(m)
			w.runDue()
			w.Pass(2 * time.Minute)
		}
		w.shop.SetHook(nil)
		w.settle()
		if faults[0] == shoptest.DropRequest {
			w.wantShipped(id, "T1 RICE", "T1 TEA")
		} else {
			w.wantShipped(id, "T1 TEA", "T1 RICE")
		}
	}
}

func TestAShipmentSurvivesAKillAtAnyMoment(t *testing.T) {
	t.Parallel()
	atEveryMoment(t, func(t *testing.T, moment int) bool {
		w := newShipper(t, taobao, orderpull.QuantityLevel, orderpull.Immediately)
		id := w.sell("TEA*2")
		m, killed := message(id, "A", "T1 TEA*1", "T2 TEA*1"), w.killAt(moment)
		if _, err := w.try[orderpull.Queued](workflowapi.SubmitShipmentPath, m); err != nil {
			equal(t, "the sender's error is the kill", killed(), true)
			w.submit(m)
		}
		w.settle()
		w.wantShipped(id, "T1 TEA*1+", "T2 TEA*1")
		w.parked(0)
		return killed()
	})
}

func TestAnOrderHasOneCallAtATime(t *testing.T) {
	t.Parallel()
	w := newShipper(t, taobao, orderpull.ItemLevel, orderpull.Immediately)
	w.deploy()
	id := w.sell("TEA*1 RICE*1")
	// While the first send is open, another process is given a message and an action for the order.
	var second error
	w.shop.SetHook(func(request shoptest.Request) shoptest.Fault {
		if request.Kind == shoptest.Ship && w.shop.Calls(shoptest.Ship) == 1 {
			_, messageErr := w.try[orderpull.Queued](workflowapi.SubmitShipmentPath, message(id, "B", "T2 RICE*1"))
			_, actionErr := w.try[orderpull.ActionStatus](workflowapi.SubmitActionPath, changeOf(id, "T1", "T1"))
			second = errors.Join(messageErr, actionErr, w.functions[1].Tick(t.Context(), task.New))
			equal(t, "calls meanwhile", w.shop.Calls(shoptest.Ship, shoptest.Tracking, shoptest.ChangeTracking), 1)
		}
		return shoptest.NoFault
	})
	w.submit(message(id, "A", "T1 TEA*1"))
	w.must(w.functions[0].RunDue(t.Context()))
	w.settle()
	w.must(second)
	equal(t, "sends, and the most calls at once", []int{len(w.shop.Shipments()), w.shop.MostInFlight(id)}, []int{2, 1})
}

func TestAnOrderStaysLockedWhileALostRequestMayLand(t *testing.T) {
	t.Parallel()
	w := newShipper(t, taobao, orderpull.OrderLevel, orderpull.Immediately)
	w.Host.FirstRetry = time.Second
	id := w.sell("TEA*1")
	w.failFirst(shoptest.Ship, 1, shoptest.DropRequest)
	w.submit(message(id, "A", "T1"))
	for range 3 {
		w.runDue()
		w.Pass(29 * time.Second)
	}
	equal(t, "readings within a minute", w.shop.Calls(shoptest.Tracking), 0)
	w.settle()
	w.wantShipped(id, "T1")
}

func TestAWorkerThatOutlivesItsLockSendsNothing(t *testing.T) {
	t.Parallel()
	w := newShipper(t, taobao, orderpull.OrderLevel, orderpull.Immediately)
	w.deploy()
	id := w.sell("TEA*1")
	stalled, resume := make(chan struct{}), make(chan struct{})
	var first sync.Mutex
	w.submit(message(id, "A", "T1"))
	w.Intercept(func(_ context.Context, call workflowtest.Call) error {
		if gjson.GetBytes(call.Item.Value, "sends.0.state").Str == string(orderpull.InDoubt) && first.TryLock() {
			close(stalled)
			<-resume
		}
		return nil
	})
	ended := make(chan error)
	go func() { ended <- w.functions[1].Tick(t.Context(), task.New) }()
	<-stalled
	w.must(w.functions[0].Settle(t.Context()))
	close(resume)
	w.must(<-ended)
	w.wantShipped(id, "T1")
}
