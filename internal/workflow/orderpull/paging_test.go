package orderpull_test

import (
	"encoding/json/jsontext"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/task"
)

// noOverlap leaves no later window to make up for a record that a walk missed.
func noOverlap(s *orderpull.Stream) { s.Overlap = span(0) }

func onEachSeed(t *testing.T, test func(*testing.T, *world, *rand.Rand)) {
	t.Parallel()
	for name, start := range platforms {
		for seed := range uint64(scaled(3, 1)) {
			t.Run(fmt.Sprint(name, " seed ", seed), func(t *testing.T) {
				test(t, newWorld(t, start, seed), rand.New(rand.NewPCG(seed, 0)))
			})
		}
	}
}

// betweenPages runs change before each of the next pages, one at a time. Counts are left alone.
func (w *world) betweenPages(times int, change func(shoptest.Request)) {
	var mu sync.Mutex
	w.shop.SetHook(func(request shoptest.Request) shoptest.Fault {
		mu.Lock()
		defer mu.Unlock()
		isList := request.Kind == shoptest.ListCreated || request.Kind == shoptest.ListModified
		if isList && request.Size > 1 && times > 0 {
			times--
			change(request)
		}
		return shoptest.NoFault
	})
}

func TestRecordsThatLeaveAWindowHideNoOther(t *testing.T) {
	onEachSeed(t, func(_ *testing.T, w *world, random *rand.Rand) {
		w.save(noOverlap)
		w.settle()
		ids := w.placeNow(40, 1)
		w.betweenPages(8, func(shoptest.Request) { w.edit(ids[random.IntN(len(ids))]) })
		w.pull()
		w.pull()
		w.pull()
		w.wantAll()
		w.parked(0)
	})
}

func TestAModifiedListIsReadFromItsLastPage(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.save()
		w.settle()
		w.placeNow(18, 1)
		var pages []int
		w.betweenPages(99, func(request shoptest.Request) { pages = append(pages, request.Page) })
		w.pull()
		equal(t, "pages", pages, []int{4, 3, 2, 1})
	})
}

func TestTiesAcrossPagesAreAllFound(t *testing.T) {
	onEachSeed(t, func(_ *testing.T, w *world, _ *rand.Rand) {
		w.place(24, 4)
		w.save(noOverlap)
		w.settle()
		w.wantAll()
		w.placeNow(24, 4)
		w.pull()
		w.wantAll()
		w.parked(0)
	})
}

func TestHundredsOfOrdersInOneSecond(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		count := scaled(300, 60)
		w.place(count, count)
		w.save(noOverlap, func(s *orderpull.Stream) { s.PageSize = count / 6 })
		w.settle()
		w.wantAll()

		ids := w.placeNow(count, count)
		w.betweenPages(12, func(shoptest.Request) {
			w.edit(ids[0])
			ids = ids[1:]
		})
		w.pull()
		w.pull()
		w.wantAll()
		w.parked(0)
	})
}

func TestDeletionsDuringAFullPullHideNoOther(t *testing.T) {
	onEachSeed(t, func(t *testing.T, w *world, random *rand.Rand) {
		ids := w.place(40, 1)
		w.betweenPages(6, func(shoptest.Request) {
			for range 1 + random.IntN(3) {
				w.shop.Delete(ids[random.IntN(len(ids))])
			}
		})
		w.save()
		w.settle()
		w.wantAll()
		for _, parked := range w.tasks(task.Parked) {
			equal(t, "the cause for an order that was listed and then deleted",
				parked.LastError().Cause, failure.NotFound)
		}
	})
}

func TestARecordThatAppearsDuringAWalkIsFound(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		w.save(noOverlap)
		w.settle()
		began := w.Now()
		w.placeNow(20, 1)
		late := sync.OnceFunc(func() {
			w.shop.Place(shoptest.Order{Created: began})
			w.shop.Place(shoptest.Order{Created: began.Add(30 * time.Second)})
		})
		w.betweenPages(99, func(request shoptest.Request) {
			if request.Page == 2 {
				late()
			}
		})
		w.pull()
		w.wantAll()
	})
}

func TestAPageThatKeepsFailingHoldsUpNoOther(t *testing.T) {
	for _, kind := range []shoptest.Kind{shoptest.ListCreated, shoptest.ListModified} {
		t.Run(string(kind), func(t *testing.T) {
			onEachPlatform(t, func(t *testing.T, w *world) {
				w.shop.SetHook(func(request shoptest.Request) shoptest.Fault {
					if request.Kind == kind && request.Page == 3 {
						return shoptest.Fail
					}
					return shoptest.NoFault
				})
				w.save(noOverlap)
				if kind == shoptest.ListModified {
					w.settle()
				}
				ids := w.placeNow(25, 1)
				w.pull()
				parked := w.parked(1)
				equal(t, "orders", len(w.pulled()), 20)
				last := parked[0].LastError()
				if last.Cause != failure.Service || !strings.HasPrefix(last.Reason, "page 3: ") ||
					len(w.Alerts()) != 1 {
					t.Errorf("got %+v, and the alerts %v", last, w.Alerts())
				}

				// The page's records move before the retry.
				for _, id := range slices.Concat(ids[:2], ids[23:]) {
					w.edit(id)
				}
				w.shop.SetHook(nil)
				w.retry(parked...)
				w.pull()
				w.wantAll()
				w.parked(0)
			})
		})
	}
}

func TestALargeWindowIsSplit(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.place(110, 1)
		var deepest atomic.Int64
		w.betweenPages(999, func(request shoptest.Request) { deepest.Store(max(deepest.Load(), int64(request.Page))) })
		w.save(func(s *orderpull.Stream) { s.PageSize = 2 })
		w.settle()
		w.wantAll()
		if deepest.Load() > 50 {
			t.Errorf("page %d was asked for", deepest.Load())
		}
	})
}

func TestAListWithNoTotalIsReadToItsEnd(t *testing.T) {
	t.Parallel()
	w := newWorld(t, woocommerce, 1)
	w.settings.Connector = jsontext.Value(
		`{"extends": "woocommerce", "streams": {"orders": {"created": {"result": {"total": null}}}}}`)
	w.place(22, 2)
	w.save()
	w.settle()
	w.wantAll()
}
