package orderpull_test

import (
	"fmt"
	"testing"

	"github.com/codegen/codegen/internal/workflow/orderpull"
)

func merged(m orderpull.Message, with ...string) orderpull.Message {
	m.MergedWith = with
	return m
}

// chain is three orders in one parcel, of which each names only a neighbour.
func (w *world) chain() []orderpull.Message {
	a, b, c := w.sell("TEA*1"), w.sell("TEA*1"), w.sell("TEA*1")
	return []orderpull.Message{
		merged(message(a, "M", "T1"), b),
		merged(message(b, "M", "T1"), a, c),
		merged(message(c, "M", "T1"), b),
	}
}

func (w *world) wantEachShipped(messages []orderpull.Message) {
	w.t.Helper()
	for _, m := range messages {
		w.wantShipped(m.OrderID, "T1")
	}
	equal(w.t, "counts", w.counts(), orderpull.Counts{})
}

func TestMergedOrdersFinishInAnyOrder(t *testing.T) {
	t.Parallel()
	for _, order := range [][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		t.Run(fmt.Sprint(order), func(t *testing.T) {
			w := newShipper(t, woocommerce, orderpull.OrderLevel, orderpull.WhenMergedComplete)
			messages := w.chain()
			for _, next := range order {
				equal(t, "shipments before the last message", len(w.shop.Shipments()), 0)
				w.ship(messages[next])
			}
			w.wantEachShipped(messages)
		})
	}
}

func TestMergedOrdersFinishTogether(t *testing.T) {
	t.Parallel()
	w := newShipper(t, taobao, orderpull.OrderLevel, orderpull.WhenMergedComplete)
	w.deploy()
	w.deploy()
	for range scaled(20, 5) {
		messages := w.chain()
		w.ship(messages...)
		w.wantEachShipped(messages)
	}
}

func TestAnOrderWaitsForOneThatNamedIt(t *testing.T) {
	t.Parallel()
	w := newShipper(t, taobao, orderpull.OrderLevel, orderpull.WhenMergedComplete)
	a, b := w.sell("TEA*2"), w.sell("TEA*1")
	w.ship(merged(message(a, "M", "T1 TEA*1"), b), message(b, "M", "T1"))
	equal(t, "held", w.counts().HeldShipments, 2)

	// The merge was a mistake.
	w.ship(message(a, "M", "T2 TEA*1"))
	w.wantShipped(a)
	w.wantShipped(b, "T1")
}

func TestMergedOrdersSurviveAKillAtAnyMoment(t *testing.T) {
	t.Parallel()
	atEveryMoment(t, func(t *testing.T, moment int) bool {
		w := newShipper(t, taobao, orderpull.OrderLevel, orderpull.WhenMergedComplete)
		messages := w.chain()
		w.ship(messages[:2]...)
		w.submit(messages[2])
		killed := w.killAt(moment)
		w.settle()
		w.wantEachShipped(messages)
		return killed()
	})
}
