package orderpull_test

import (
	"context"
	"encoding/json/jsontext"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/task"
)

func TestThrottlingMidwaySpendsNoAttempt(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.place(20, 1)
		var refusals, firstPages atomic.Int64
		w.shop.SetHook(func(request shoptest.Request) shoptest.Fault {
			if request.Kind == shoptest.ListCreated && request.Size > 1 && request.Page == 1 {
				firstPages.Add(1)
			} else if request.Page == 3 && refusals.Add(1) <= 12 {
				return shoptest.Throttle
			}
			return shoptest.NoFault
		})
		w.save()
		w.settle()
		w.wantAll()
		equal(t, "requests for the throttled page, and the first",
			[]int64{refusals.Load(), firstPages.Load()}, []int64{13, 1})
		for _, each := range w.tasks("") {
			equal(t, each.ID, []any{each.State, each.Attempts}, []any{task.Done, 0})
		}
	})
}

func TestAnErrorIsNeverTakenForAnEmptyWindow(t *testing.T) {
	for name, fault := range map[string]shoptest.Fault{
		"fault":            shoptest.Fail,
		"maintenance page": shoptest.Maintenance,
		"no reply":         shoptest.DropReply,
		"refusal":          shoptest.Refuse,
	} {
		t.Run(name, func(t *testing.T) {
			onEachPlatform(t, func(_ *testing.T, w *world) {
				w.place(7, 1)
				w.failFirst(shoptest.ListCreated, 1, fault)
				w.save()
				w.settle()
				if fault == shoptest.Refuse {
					w.retry(w.parked(1)...)
				}
				w.wantAll()
				w.parked(0)
			})
		})
	}
}

func TestAMalformedOrderFailsAlone(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		start     platform
		connector string
	}{
		"taobao":      {taobao, `"taobao"`},
		"woocommerce": {woocommerce, `"woocommerce"`},
		"no details":  {woocommerce, `{"extends": "woocommerce", "streams": {"orders": {"detail": null}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, test.start, 1)
			w.settings.Connector = jsontext.Value(test.connector)
			bad, _ := w.shop.Order(w.place(12, 1)[6])
			w.shop.Edit(bad.ID, bad.Modified, func(o *shoptest.Order) { o.Malformed = true })
			w.save()
			w.settle()
			equal(t, "counts", w.counts(), orderpull.Counts{
				Pulled: map[string]int{"orders": 11},
				Failed: map[failure.Cause]int{failure.Malformed: 1},
			})
			equal(t, "alerts", len(w.Alerts()), 1)

			w.retry(w.parked(1)...)
			w.shop.Edit(bad.ID, bad.Modified, func(o *shoptest.Order) { o.Malformed = false })
			w.retry(w.parked(1)...)
			w.wantAll()
			w.parked(0)
		})
	}
}

func TestAWorkerKilledAtAnyMomentLosesNothing(t *testing.T) {
	t.Parallel()
	for name, start := range platforms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			atEveryMoment(t, func(t *testing.T, moment int) bool {
				w := newWorld(t, start, 1)
				w.settings.Webhook = w.Webhook(w.tenant)
				ids := w.place(3, 3)
				w.save(noOverlap, func(s *orderpull.Stream) { s.PageSize = 2 })
				killed := w.killAt(moment)
				w.settle()
				w.edit(ids[0])
				w.placeNow(1, 1)
				w.pull()
				wasKilled := killed()
				w.Intercept(nil)
				w.pull()
				w.wantAll()
				w.wantDelivered()
				w.parked(0)
				return wasKilled
			})
		})
	}
}

func TestARecordThatWasStoredIsNumberedThoughTheShopDeletesIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, woocommerce, 1)
	id := w.place(1, 1)[0]
	w.save()
	w.Intercept(func(_ context.Context, call workflowtest.Call) error {
		if call.Operation == "PutItem" && call.Applied && strings.HasPrefix(call.Item.Key.Partition, "pulled#") {
			return workflowtest.ErrKilled
		}
		return nil
	})
	w.runDue()
	w.Intercept(nil)
	equal(t, "the number after the crash", w.order(id).Number, "")
	w.shop.Delete(id)
	w.pull()
	equal(t, "the number", w.order(id).Number, "ORD00001")
}

// Three processes tick at once, behind an index that lags.
func TestEverythingGoesWrongAtOnce(t *testing.T) {
	onEachSeed(t, func(_ *testing.T, w *world, random *rand.Rand) {
		w.Table.Lag = 5
		w.deploy()
		w.deploy()
		w.settings.Webhook = w.Webhook(w.tenant)
		w.Receiver.Answer(workflowtest.Flaky(random.Uint64(), 5))
		ids := w.place(30, 3)
		w.save()

		var mu sync.Mutex
		roll := func(sides int) int {
			mu.Lock()
			defer mu.Unlock()
			return random.IntN(sides)
		}
		faults := []shoptest.Fault{
			shoptest.Throttle, shoptest.Fail, shoptest.Maintenance, shoptest.DropRequest, shoptest.DropReply,
		}
		w.shop.SetHook(func(shoptest.Request) shoptest.Fault {
			if roll(4) == 0 {
				w.edit(ids[roll(len(ids))])
			}
			if roll(12) == 0 {
				return faults[roll(len(faults))]
			}
			return shoptest.NoFault
		})
		w.Intercept(func(_ context.Context, call workflowtest.Call) error {
			if call.Operation != "Query" && roll(150) == 0 {
				return workflowtest.ErrKilled
			}
			return nil
		})
		for range 5 {
			w.placeNow(4, 2)
			w.Pass(period)
			w.runDue()
		}

		w.shop.SetHook(nil)
		w.Intercept(nil)
		w.pull()
		w.pull()
		w.parked(0)
		w.wantAll()
		w.wantDelivered()
	})
}
