package orderpull_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// entryCounter counts the index entries that are read.
type entryCounter struct {
	rowstore.Table
	read atomic.Int64
}

func (c *entryCounter) Entries(ctx context.Context, within rowstore.Range) ([]rowstore.Entry, bool, error) {
	entries, more, err := c.Table.Entries(ctx, within)
	c.read.Add(int64(len(entries)))
	return entries, more, err
}

func TestCountsAreOfOneShop(t *testing.T) {
	t.Parallel()
	w := newWorld(t, taobao, 1)
	other := w.neighbour(w.tenant, "second", woocommerce)
	w.place(6, 1)
	other.place(2, 1)
	w.failFirst(shoptest.Detail, 2, shoptest.Fail)
	w.save()
	other.save()
	w.runDue()
	equal(t, "counts", w.counts(), orderpull.Counts{
		Pulled:   map[string]int{"orders": 4},
		InFlight: map[string]int{"detail": 2},
	})
	equal(t, "the other's", other.counts(), orderpull.Counts{Pulled: map[string]int{"orders": 2}})
	w.settle()
	w.wantGapless(rule, append(w.pulled(), other.pulled()...))
}

func TestOldOrdersAreCountedFromATally(t *testing.T) {
	t.Parallel()
	w := newWorld(t, woocommerce, 1)
	counter := &entryCounter{Table: w.Table}
	w.Host.Table = counter
	w.save()
	for round := 1; round <= 6; round++ {
		w.edit(w.placeNow(3, 1)[0])
		w.pull()
		for range 2 {
			equal(t, "pulled", w.counts().Pulled["orders"], 3*round)
			w.Pass(20 * time.Minute)
		}
	}
	w.Pass(2 * time.Hour)
	w.counts()
	counter.read.Store(0)
	equal(t, "pulled", w.counts().Pulled["orders"], 18)
	equal(t, "entries read", counter.read.Load(), 0)
}
