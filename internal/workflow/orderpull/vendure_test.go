//go:build extra

package orderpull_test

import (
	"context"
	"encoding/json/jsontext"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/testkit/venduretest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// Vendure keeps real time, so this test does too.
func TestRealVendureWhileOrdersAreEdited(t *testing.T) {
	ctx := t.Context()
	shop, err := venduretest.Start(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer shop.Close()
	w := newTenant(t)
	w.Host.Now = time.Now
	w.settings = orderpull.Settings{
		Shop: "main", Connector: jsontext.Value(strconv.Quote(venduretest.Preset)), BaseURL: shop.URL,
		Credentials: "main", CallsPerSecond: 1000,
		Streams: map[string]orderpull.Stream{"orders": {
			RuleCode: rule, PageSize: 3, History: span(time.Hour),
			Every: span(time.Second), Delay: span(2 * time.Second), Overlap: span(time.Second),
		}},
		Shipping: &orderpull.Shipping{Level: orderpull.QuantityLevel}, Webhook: w.Webhook(w.tenant),
	}
	w.setCredentials(shop.Credentials())
	tickUntil := func(done func() bool) {
		for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) || len(w.Alerts()) > 0 {
				t.Fatalf("the pull is stuck: %v", w.Alerts())
			}
			w.must(w.functions[0].Tick(ctx, task.New))
		}
	}
	catchUp := func() {
		end := rowstore.At(time.Now().Add(time.Second))
		tickUntil(func() bool { return w.cursor().At > end && len(w.tasks(task.Pending)) == 0 })
	}

	var placed []venduretest.Order
	for range 12 {
		order, err := shop.Place(ctx,
			venduretest.Item{SKU: "TEA", Quantity: 2}, venduretest.Item{SKU: "RICE", Quantity: 1})
		w.must(err)
		placed = append(placed, order)
	}
	_, err = shop.Fill(ctx)
	w.must(err)
	slow, err := shop.Fill(ctx)
	w.must(err)
	w.must(slow.CheckOut(ctx))
	w.save()

	// Besides the trade that goes on meanwhile, an order is edited before each call to the shop.
	var calls atomic.Int64
	w.Intercept(func(_ context.Context, call workflowtest.Call) error {
		if call.Operation == workflowtest.Send && !call.Applied {
			if _, err := shop.Edit(ctx, placed[calls.Add(1)*5%12].ID); err != nil {
				t.Error(err)
			}
		}
		return nil
	})
	var trade errgroup.Group
	var traded atomic.Bool
	trade.Go(func() (err error) {
		defer traded.Store(true)
		for i := 0; i < 12 && err == nil; i++ {
			_, err = shop.Place(ctx)
		}
		return err
	})
	editsEnd := rowstore.At(time.Now().Add(2 * time.Second))
	tickUntil(func() bool { return traded.Load() && w.cursor().At > editsEnd })
	w.Intercept(nil)
	w.must(trade.Wait())

	id := placed[0].ID
	catchUp()
	// By now the cursor is far past this cart's modified time.
	_, err = slow.Pay(ctx)
	w.must(err)
	w.submit(message(id, w.order(id).Number, "T1 TEA*1", "T2 TEA*1 RICE*1"))
	tickUntil(func() bool { return len(w.tasks(task.Pending)) == 0 })
	// Shipping does not change Vendure's modified time.
	w.ask[orderpull.Queued](workflowapi.BackfillPath, orderpull.Backfill{Shop: "main", OrderIDs: []string{id}})
	catchUp()

	there, err := shop.Orders(ctx)
	w.must(err)
	equal(t, "orders here and there", []int{len(w.pulled()), len(there)}, []int{25, 25})
	revisions := 0
	for _, order := range there {
		here := w.order(order.ID)
		equal(t, "the modified time of "+order.ID, here.Modified, rowstore.At(order.Modified))
		revisions += here.Revision
	}
	if revisions <= len(there)+1 {
		t.Errorf("only %d revisions, so no edit met the pull", revisions)
	}
	w.wantGapless(rule, w.pulled())
	w.wantDelivered()

	shipped, err := shop.Order(ctx, id)
	w.must(err)
	var parcels []string
	for _, each := range shipped.Fulfillments {
		parcels = append(parcels, each.TrackingNo+" "+each.State+" "+strconv.Itoa(len(each.Lines)))
	}
	slices.Sort(parcels)
	equal(t, "the shipped order",
		[]any{shipped.State, w.order(id).Status, parcels},
		[]any{"Shipped", "shipped", []string{"T1 Shipped 1", "T2 Shipped 2"}})
	wantHidden(t, "the log", w.Log.String(), shop.Credentials()["password"], venduretest.BuyerName)
}
