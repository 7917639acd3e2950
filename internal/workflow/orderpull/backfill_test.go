package orderpull_test

import (
	"math"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// backfill also checks that the cursor stays.
func (w *world) backfill(b orderpull.Backfill) []string {
	w.t.Helper()
	before := w.cursor()
	queued := w.ask[orderpull.Queued](workflowapi.BackfillPath, b)
	w.runDue()
	equal(w.t, "the cursor", w.cursor(), before)
	return queued.TaskIDs
}

func TestBackfills(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		daysAgo := func(days int) time.Time { return w.Now().AddDate(0, 0, -days) }
		w.settings.Webhook = w.Webhook(w.tenant)
		byCreation := w.shop.Place(shoptest.Order{Created: daysAgo(30), Modified: daysAgo(20)})
		byChange := w.shop.Place(shoptest.Order{Created: daysAgo(40), Modified: daysAgo(30)})
		byID := w.shop.Place(shoptest.Order{Created: daysAgo(29)})
		w.save()
		w.settle()

		for i, step := range []struct {
			backfill orderpull.Backfill
			finds    string
		}{
			{orderpull.Backfill{
				From: rowstore.At(daysAgo(30)), To: rowstore.At(daysAgo(29)), By: connector.Created,
			}, byCreation.ID},
			{orderpull.Backfill{
				Shop: "main", Type: "orders", From: rowstore.At(daysAgo(33)), To: rowstore.At(daysAgo(30)) + 1,
			}, byChange.ID},
			{orderpull.Backfill{Shop: "main", OrderIDs: []string{byID.ID, "404"}}, byID.ID},
		} {
			w.backfill(step.backfill)
			w.order(step.finds)
			equal(t, "orders", len(w.pulled()), i+1)
		}
		equal(t, "the unknown order's cause", w.parked(1)[0].LastError().Cause, failure.NotFound)

		again := orderpull.Backfill{From: rowstore.At(daysAgo(21)), To: math.MaxInt64, Key: "once"}
		equal(t, "the tasks of a repeat", w.backfill(again), w.backfill(again))
		equal(t, "deliveries, with one sent on again", len(w.Receiver.Deliveries()), 4)
		w.wantAll()
	})
}

func TestABackfillWithNoShopTakesAllThatAreNotPaused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, taobao, 1)
	w.settings.Streams["refunds"] = orderpull.Stream{RuleCode: rule}
	second := w.neighbour(w.tenant, "second", woocommerce)
	paused := w.neighbour(w.tenant, "paused", taobao)
	foreign := w.neighbour("other", "main", taobao)
	paused.settings.Paused = true
	shops := []*world{w, second, paused, foreign}
	for _, each := range shops {
		each.shop.Place(shoptest.Order{Created: w.Now().Add(-70 * time.Hour)})
		each.save()
	}
	w.settle()
	from := rowstore.At(w.Now().Add(-72 * time.Hour))
	equal(t, "tasks for refunds", len(w.backfill(orderpull.Backfill{From: from, Type: "refunds"})), 1)
	equal(t, "tasks for all", len(w.backfill(orderpull.Backfill{From: from})), 3)
	for i, want := range []int{1, 1, 0, 0} {
		equal(t, "orders", len(shops[i].pulled()), want)
	}
}
