package orderpull_test

import (
	"encoding/json/jsontext"
	"fmt"
	"testing"

	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

func changeOf(orderID, from, to string) orderpull.ActionRequest {
	return orderpull.ActionRequest{
		Shop: "main", Action: "changeTracking", Key: "change",
		Input: fmt.Appendf(nil, `{"orderId": %s, "carrier": "YTO", "trackingNo": %q, "newTrackingNo": %q}`,
			orderID, from, to),
	}
}

func (w *world) action(key string) orderpull.ActionStatus {
	w.t.Helper()
	return w.ask[orderpull.ActionStatus](w.forShop(workflowapi.GetActionPath)+"&key="+key, nil)
}

func (w *world) wantChanged(orderID string) {
	w.t.Helper()
	w.wantShipped(orderID, "T2")
	send, action := w.shipment(orderID).Sends[0], w.action("change")
	equal(w.t, "the record",
		[]any{send.TrackingNo, send.Carrier, action.Task.State, string(action.Result)},
		[]any{"T2", "YTO", task.Done, "{}"})
}

func TestATrackingNumberIsChangedOnce(t *testing.T) {
	t.Parallel()
	for fault, calls := range map[shoptest.Fault]int{
		shoptest.NoFault:     1,
		shoptest.DropReply:   1,
		shoptest.DropRequest: 2,
	} {
		w := newShipper(t, taobao, orderpull.OrderLevel, orderpull.Immediately)
		id := w.sell("TEA*1")
		w.ship(message(id, "A", "T1"))
		w.failFirst(shoptest.ChangeTracking, 1, fault)
		for range 2 {
			w.ask[orderpull.ActionStatus](workflowapi.SubmitActionPath, changeOf(id, "T1", "T2"))
			w.settle()
		}
		w.wantChanged(id)
		equal(t, "calls", w.shop.Calls(shoptest.ChangeTracking), calls)
		w.refuses(workflowapi.SubmitActionPath, changeOf(id, "T1", "T3"), codegen.ErrKeyReused, "key")
	}
}

func TestAChangeOfTrackingSurvivesAKillAtAnyMoment(t *testing.T) {
	t.Parallel()
	atEveryMoment(t, func(t *testing.T, moment int) bool {
		w := newShipper(t, taobao, orderpull.OrderLevel, orderpull.Immediately)
		id := w.sell("TEA*1")
		w.ship(message(id, "A", "T1"))
		w.ask[orderpull.ActionStatus](workflowapi.SubmitActionPath, changeOf(id, "T1", "T2"))
		killed := w.killAt(moment)
		w.settle()
		w.wantChanged(id)
		equal(t, "calls", w.shop.Calls(shoptest.ChangeTracking), 1)
		return killed()
	})
}

// The watcher fails this test if the buyer's details reach a task or the log.
func TestAConfiguredActionReturnsItsResult(t *testing.T) {
	t.Parallel()
	w := newWorld(t, woocommerce, 1)
	w.settings.Connector = jsontext.Value(`{"extends": "woocommerce", "actions": {"recipient": {
		"request": {"path": "/wp-json/wc/v3/orders/{{input.orderId}}"},
		"expect": "id", "result": {"phone": "{{billing.phone}}"}}}}`)
	w.save()
	id := w.sell("TEA*1")
	w.failFirst(shoptest.Detail, 1, shoptest.Refuse)
	w.ask[orderpull.ActionStatus](workflowapi.SubmitActionPath, orderpull.ActionRequest{
		Shop: "main", Action: "recipient", Key: "k",
		Input: fmt.Appendf(nil, `{"orderId": %q, "name": %q}`, id, shoptest.BuyerName),
	})
	w.settle()
	refused := w.action("k")
	equal(t, "the refused action", []any{refused.Task.State, refused.Result == nil}, []any{task.Parked, true})
	w.retry(w.parked(1)...)
	equal(t, "the result", string(w.action("k").Result), `{"phone":"`+shoptest.BuyerPhone+`"}`)
	w.refuses(w.forShop(workflowapi.GetShipmentPath)+"&orderId="+id, nil, codegen.ErrNotFound, "no shipment")
}
