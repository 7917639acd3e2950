package orderpull_test

import (
	"testing"
	"time"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

func TestTheFirstPullIsFullAndTheRestIncremental(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		ancient := w.shop.Place(shoptest.Order{Created: w.Now().Add(-49 * time.Hour)})
		ids := w.place(7, 1)
		w.save()
		w.settle()
		end := rowstore.At(w.Now().Add(-time.Minute))
		equal(t, "the cursor", []any{w.cursor().Mode, w.cursor().At}, []any{"full", end})
		equal(t, "orders within the history", len(w.pulled()), 7)
		equal(t, "lists by modified time", w.shop.Calls(shoptest.ListModified), 0)

		before, calls, fullCalls := w.order(ids[0]), w.shop.Calls(), w.shop.Calls(shoptest.ListCreated)
		w.Pass(time.Minute)
		w.settle()
		equal(t, "calls before the stream is due", w.shop.Calls(), calls)

		w.edit(ids[0])
		w.edit(ancient.ID)
		w.placeNow(2, 1)
		w.pull()
		w.wantAll()
		after := w.order(ids[0])
		equal(t, "the mode", w.cursor().Mode, "incremental")
		equal(t, "lists by creation time", w.shop.Calls(shoptest.ListCreated), fullCalls)
		equal(t, "the edited order", []any{after.Number, after.Revision}, []any{before.Number, 2})
	})
}

func TestOrdersOnAWindowsEdgesAreFound(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		w.save(noOverlap)
		for range 3 {
			w.Pass(period)
			for _, offset := range []time.Duration{-time.Second, 0, time.Second} {
				w.shop.Place(shoptest.Order{Created: w.Now().Add(offset - time.Minute)})
			}
			w.settle()
		}
		w.pull()
		w.wantAll()
	})
}

func TestOverlapAndSweepFindRecordsShownLate(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.settings.Webhook = w.Webhook(w.tenant)
		w.place(3, 1)
		w.save(func(s *orderpull.Stream) {
			s.Sweep = &orderpull.Sweep{
				Every:    strictjson.Duration(time.Hour),
				LookBack: strictjson.Duration(3 * time.Hour),
			}
		})
		w.settle()
		end := w.cursor().At.Time()
		within := w.shop.Place(shoptest.Order{Created: end.Add(-5 * time.Minute)})
		w.shop.Place(shoptest.Order{Created: end.Add(-5*time.Minute - time.Second)})
		w.pull()
		w.order(within.ID)
		equal(t, "orders before the sweep", len(w.pulled()), 4)

		w.save(func(s *orderpull.Stream) { s.Every = span(24 * time.Hour) })
		before := w.cursor().At
		w.Pass(time.Hour)
		w.settle()
		w.wantAll()
		equal(t, "the cursor", w.cursor().At, before)
		equal(t, "deliveries, with none repeated", len(w.Receiver.Deliveries()), 5)
	})
}

func TestAPausedShopCatchesUp(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.save()
		w.settle()
		w.settings.Paused = true
		w.save()
		calls := w.shop.Calls()
		for range 4 {
			w.placeNow(2, 1)
			w.Pass(23 * time.Hour)
			w.settle()
		}
		equal(t, "calls while paused", w.shop.Calls(), calls)
		w.settings.Paused = false
		w.save()
		w.settle()
		w.wantAll()
		w.parked(0)
	})
}

func TestAClockThatStepsBackMovesNoCursorBack(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.place(6, 2)
		w.save()
		w.pull()
		before := w.cursor().At
		w.placeNow(6, 2)
		w.Pass(-time.Hour)
		w.save()
		w.pull()
		equal(t, "the cursor", w.cursor().At, before)

		w.Pass(time.Hour)
		w.save(func(s *orderpull.Stream) { s.Delay = span(time.Hour) })
		w.pull()
		equal(t, "the cursor under a longer delay", w.cursor().At, before)
		w.Pass(time.Hour)
		w.pull()
		w.wantAll()
	})
}

func TestATickThatDiedIsTakenUpWhereItsWindowEnds(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.save(noOverlap)
		w.settle()
		w.placeNow(2, 1)
		w.Pass(period)
		// The second moment is just after the window's task is stored.
		w.killAt(2)
		w.must(w.functions[0].Tick(t.Context(), task.New))
		equal(t, "windows on record", len(w.tasks(task.Pending)), 1)
		w.placeNow(2, 1)
		w.pull()
		w.pull()
		w.wantAll()
	})
}

func TestRefundsHaveTheirOwnCursorAndRule(t *testing.T) {
	t.Parallel()
	w := newWorld(t, taobao, 1)
	w.must(w.CreateRules(t.Context(), w.tenant, numbered("REF")))
	w.settings.Streams["refunds"] = orderpull.Stream{RuleCode: "REF", PageSize: 2, Every: span(time.Hour)}
	ids := w.place(4, 1)
	for _, id := range ids[:3] {
		w.shop.Place(shoptest.Order{RefundOf: id, Created: w.Now().Add(-30 * 24 * time.Hour)})
	}
	w.save()
	w.settle()
	refund := w.shop.Place(shoptest.Order{RefundOf: ids[3]})
	w.pull()
	equal(t, "counts before refunds are due", w.counts().Pulled, map[string]int{"orders": 4, "refunds": 3})
	w.Pass(time.Hour)
	w.settle()
	w.wantAll()
	w.wantGapless("REF", w.all[orderpull.OrderSummary](w.forShop(workflowapi.PagePulledOrdersPath)+"&type=refunds"))
	got := w.ask[orderpull.Order](w.forShop(workflowapi.GetPulledOrderPath)+"&type=refunds&orderId="+refund.ID, nil)
	equal(t, "the last refund", []string{got.Number, got.Status}, []string{"REF00004", "refunded"})
}

func TestNothingIsLostInTheHourThatASitesClocksSkip(t *testing.T) {
	t.Parallel()
	for name, skipped := range map[string]time.Time{
		"Europe/Berlin":    time.Date(2027, time.March, 28, 2, 0, 0, 0, time.UTC),
		"America/New_York": time.Date(2027, time.March, 14, 2, 0, 0, 0, time.UTC),
	} {
		t.Run(name, func(t *testing.T) {
			zone, err := time.LoadLocation(name)
			if err != nil {
				t.Fatal(err)
			}
			w := newWorld(t, func(options shoptest.Options) *shoptest.Shop {
				options.Zone = zone
				return woocommerce(options)
			}, 1)
			w.Pass(skipped.Sub(w.Now()) - period)
			w.save()
			w.settle()
			for w.Now().Before(skipped.Add(time.Hour + period)) {
				w.placeNow(1, 1)
				w.pull()
			}
			w.wantAll()
		})
	}
}
