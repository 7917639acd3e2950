package release

import (
	"encoding/json/jsontext"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/pkg/codegen"
)

// CheckWorkflows checks that today's workflows show the released rows as the
// release did, and finish the work that it left. Load must return a table that
// holds the rows, which come in the form of [WorkflowsTable].
func CheckWorkflows(t *testing.T, load func(rows []byte) rowstore.Table) {
	d := deploy(t, load)
	for _, read := range d.recorded.Reads {
		released := jsontext.Value(d.addresses.Replace(string(read.Answer)))
		wantAnswer(t, read.Target, d.ask[jsontext.Value](read.Target, nil), released)
	}

	d.settle()
	d.retryParkedTasks()
	d.settle()

	// The next day's windows begin at the released cursors, and find one new order in each shop.
	d.rig.Pass(24 * time.Hour)
	for _, shop := range d.shops {
		placed := d.rig.Now().Add(-time.Hour)
		shop.Place(shoptest.Order{ID: "9000", Created: placed, Lines: []shoptest.Line{{ID: "9001"}}})
	}
	d.settle()

	d.wantList("parked tasks", append(d.tasks("billing", "parked"), d.tasks("order-pull", "parked")...))
	d.wantList("closed tasks", d.tasks("billing", "closed"), "bill/sale/closed")
	if faults := d.rig.Faults(); len(faults) > 0 {
		t.Errorf("the workflows reported faults: %v", faults)
	}
	documents, orders := d.documentNumbers(), d.orderNumbers()
	d.wantNumberedOnce(documents, orders)
	d.wantDelivered(documents)
	d.wantShippedOnce()
}

func (d *deployment) wantList(what string, got []string, want ...string) {
	d.t.Helper()
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		d.t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// retryParkedTasks expects the tasks that the release parked, and no others.
func (d *deployment) retryParkedTasks() {
	var alerted []string
	for _, alert := range d.rig.Alerts() {
		alerted = append(alerted, alert.TaskID)
	}
	// The worker that parked this task died before it could raise the alert.
	d.wantList("alerts", alerted, "bill/sale/alert-owed")

	for workflow, want := range map[string]int{"billing": 2, "order-pull": 1} {
		parked := d.tasks(workflow, "parked")
		if len(parked) != want {
			d.t.Errorf("%s has the parked tasks %q, want %d", workflow, parked, want)
		}
		for _, id := range parked {
			d.ask[any]("/base/"+workflow+"/task/retry", map[string]string{"id": id})
		}
	}
}

// documentNumbers returns the number of each document, by its idempotency key.
func (d *deployment) documentNumbers() map[string]string {
	type document struct {
		OrderType string `json:"orderType"`
		OrderNo   string `json:"orderNo"`
		FeeType   string `json:"feeType"`
		Number    string `json:"number"`
	}
	numbers := map[string]string{}
	for _, found := range d.list[document]("/base/billing/document/page?status=succeeded") {
		numbers["billing/"+found.OrderType+"/"+found.FeeType+"/"+found.OrderNo] = found.Number
	}
	// Nine sales have two fees each, and Taobao's nine orders have one.
	if len(numbers) != 9*2+9 {
		d.t.Errorf("%d documents have succeeded, want 27: %v", len(numbers), numbers)
	}
	return numbers
}

// orderNumbers returns the number of each pulled order, by its idempotency key.
func (d *deployment) orderNumbers() map[string]string {
	type order struct {
		OrderID string `json:"orderId"`
		Number  string `json:"number"`
	}
	numbers := map[string]string{}
	for name, shop := range d.shops {
		var pulled, placed []string
		for _, found := range d.list[order]("/base/order-pull/order/page?shop=" + name) {
			numbers["pull/"+name+"/orders/"+found.OrderID] = found.Number
			pulled = append(pulled, found.OrderID)
		}
		for _, there := range shop.Orders() {
			placed = append(placed, there.ID)
		}
		d.wantList("the orders of "+name, pulled, placed...)
	}
	return numbers
}

// wantNumberedOnce checks that the ledgers hold these numbers and no others, and
// that each number which the release took has gone to the same document or order.
func (d *deployment) wantNumberedOnce(documents, orders map[string]string) {
	numbers := maps.Clone(documents)
	maps.Copy(numbers, orders)
	for key, released := range d.recorded.Numbers {
		if numbers[key] != released {
			d.t.Errorf("%s has the number %q, and had %s in the release", key, numbers[key], released)
		}
	}

	g, err := d.rig.Codes.ForTenant(d.recorded.Tenant)
	must(d.t, err)
	var inLedgers, inRows []string
	for _, ruleCode := range []string{"AR", "AP", "SO"} {
		ledger, err := g.Ledger(d.t.Context(), codegen.LedgerQuery{RuleCode: ruleCode, ResetKey: "2026"})
		must(d.t, err)
		for _, entry := range ledger.List {
			inLedgers = append(inLedgers, entry.Code+" "+entry.IdempotencyKey)
		}
	}
	for key, number := range numbers {
		inRows = append(inRows, number+" "+key)
	}
	d.wantList("the ledgers", inLedgers, inRows...)
}

// wantDelivered checks that the webhook has accepted each document exactly once,
// counting what it accepted from the release, and that no body has changed.
func (d *deployment) wantDelivered(documents map[string]string) {
	accepted, bodies := map[string]int{}, map[string]jsontext.Value{}
	for _, released := range d.recorded.Deliveries {
		bodies[released.Key] = released.Body
		if released.Accepted {
			accepted[released.Key]++
		}
	}
	for _, delivery := range d.rig.Receiver.Deliveries() {
		if released, sentBefore := bodies[delivery.Key]; sentBefore {
			wantAnswer(d.t, "the delivery of "+delivery.Key, jsontext.Value(delivery.Body), released)
		}
		if delivery.Accepted() {
			accepted[delivery.Key]++
		}
	}
	for key, number := range documents {
		if accepted[number] != 1 {
			d.t.Errorf("%s (%s) was accepted %d times", number, key, accepted[number])
		}
	}
}

func (d *deployment) wantShippedOnce() {
	shop := d.shops["taobao"]
	var trackingNumbers []string
	for _, shipment := range shop.Shipments() {
		trackingNumbers = append(trackingNumbers, shipment.TrackingNo)
	}
	// T2 replaces T1 by an action that was pending. HELD waits for the rest of its order.
	d.wantList("shipments", trackingNumbers, "T2", "ARRIVED", "NEVER-SENT", "PENDING")

	// The one refresh is the recorded one. A second means that the stored token was not found.
	if refreshes := shop.Calls(shoptest.Refresh); refreshes != 1 {
		d.t.Errorf("the token was refreshed %d times, want once", refreshes)
	}
}
