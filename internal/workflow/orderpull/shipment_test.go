package orderpull_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

// newShipper's shop is paused, so that only shipments call it.
func newShipper(t *testing.T, start platform, level, notify string) *world {
	w := newWorld(t, start, 1)
	w.settings.Paused = true
	w.settings.Shipping = &orderpull.Shipping{Level: level, Notify: notify, ExcludedCarriers: []string{"Pickup"}}
	w.save()
	return w
}

// parcel reads a tracking number and lines such as "T1 TEA*2 CUP*1:gift LID*1:part-of-SET".
func parcel(text string) orderpull.Parcel {
	words := strings.Fields(text)
	parcel := orderpull.Parcel{TrackingNo: words[0]}
	for _, word := range words[1:] {
		word, mark, _ := strings.Cut(word, ":")
		sku, count, _ := strings.Cut(word, "*")
		line := orderpull.ParcelLine{SKU: sku, Gift: mark == "gift"}
		line.Quantity, _ = strconv.ParseInt(count, 10, 64)
		if parent, isPart := strings.CutPrefix(mark, "part-of-"); isPart {
			line.ParentSKU = parent
		}
		parcel.Lines = append(parcel.Lines, line)
	}
	return parcel
}

// sell places an order of lines such as "TEA*2 RICE*1".
func (w *world) sell(lines string) string {
	var order shoptest.Order
	for _, line := range parcel("- " + lines).Lines {
		order.Lines = append(order.Lines, shoptest.Line{SKU: line.SKU, Quantity: line.Quantity})
	}
	return w.shop.Place(order).ID
}

func message(orderID, internalOrder string, parcels ...string) orderpull.Message {
	m := orderpull.Message{Shop: "main", OrderID: orderID, InternalOrder: internalOrder, Carrier: "SF"}
	for _, text := range parcels {
		m.Parcels = append(m.Parcels, parcel(text))
	}
	return m
}

func (w *world) submit(messages ...orderpull.Message) {
	w.t.Helper()
	for _, m := range messages {
		w.ask[orderpull.Queued](workflowapi.SubmitShipmentPath, m)
	}
}

func (w *world) ship(messages ...orderpull.Message) {
	w.t.Helper()
	w.submit(messages...)
	w.settle()
}

func (w *world) shipment(orderID string) orderpull.Shipment {
	w.t.Helper()
	return w.ask[orderpull.Shipment](w.forShop(workflowapi.GetShipmentPath)+"&orderId="+orderID, nil)
}

// wantShipped compares what the platform has for an order, written as for [parcel]. A + marks
// a line that has more to come.
func (w *world) wantShipped(orderID string, want ...string) {
	w.t.Helper()
	order, _ := w.shop.Order(orderID)
	skus := map[string]string{}
	for _, line := range order.Lines {
		skus[line.ID] = line.SKU
	}
	var got []string
	for _, shipment := range w.shop.Shipments() {
		text := shipment.TrackingNo
		for _, line := range shipment.Lines {
			text += strings.TrimSuffix(fmt.Sprint(" ", skus[line.ID], "*", line.Quantity), "*0")
			if line.Partial {
				text += "+"
			}
		}
		if shipment.OrderID == orderID {
			got = append(got, text)
		}
	}
	equal(w.t, "shipped", strings.Join(got, ", "), strings.Join(want, ", "))
	if most := w.shop.MostInFlight(orderID); most > 1 {
		w.t.Errorf("the order had %d calls at once", most)
	}
}

func TestLevelsAndNotifyModes(t *testing.T) {
	t.Parallel()
	for level, sends := range map[string][]string{
		orderpull.OrderLevel:    {"T1"},
		orderpull.ItemLevel:     {"T1 TEA", "T2 RICE"},
		orderpull.QuantityLevel: {"T1 TEA*1+", "T2 TEA*1 RICE*1"},
	} {
		// How many of those have been made after the first message, and after the second.
		for notify, made := range map[string][2]int{
			orderpull.Immediately:        {1, len(sends)},
			orderpull.WhenComplete:       {0, len(sends)},
			orderpull.WhenMergedComplete: {0, 0},
		} {
			t.Run(level+" "+notify, func(t *testing.T) {
				w := newShipper(t, taobao, level, notify)
				id, other := w.sell("TEA*2 RICE*1"), w.sell("HONEY*1")
				w.ship(message(id, "A", "T1 TEA*1"))
				w.wantShipped(id, sends[:made[0]]...)
				equal(t, "held", w.counts().HeldShipments, 1-made[0])
				w.ship(merged(message(id, "B", "T2 TEA*1 RICE*1"), other))
				w.wantShipped(id, sends[:made[1]]...)
				w.ship(message(other, "B", "T2 HONEY*1"))
				w.wantShipped(id, sends...)
				w.wantShipped(other, "T2")
				equal(t, "counts", w.counts(), orderpull.Counts{})
			})
		}
	}
}

func TestWhatIsSuppressed(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		order string
		// Each parcel comes in a message of its own. One called P goes by the excluded carrier.
		parcels, sent, suppressed []string
	}{
		"a gift": {"TEA*1", []string{"T1 TEA*1 CUP*1:gift"}, []string{"T1"}, []string{"T1 CUP gift"}},
		"a parcel of gifts": {
			"TEA*1",
			[]string{"T1 CUP*1:gift", "T2 TEA*1"},
			[]string{"T2"},
			[]string{"T1 CUP gift"},
		},
		"a gift on the order": {"TEA*1 CUP*1", []string{"T1 TEA*1 CUP*1:gift"}, []string{"T1"}, nil},
		"a gift of what was sold": {
			"TEA*2",
			[]string{"T1 TEA*1 TEA*1:gift", "T2 TEA*1"},
			[]string{"T1 TEA*1+", "T2 TEA*1"},
			[]string{"T1 TEA gift"},
		},
		"the same, on the order": {"TEA*1 TEA*1", []string{"T1 TEA*1 TEA*1:gift"}, []string{"T1"}, nil},
		"a bundle's parts": {
			"SET*1 TEA*1",
			[]string{"T1 CUP*2:part-of-SET LID*2:part-of-SET", "T2 TEA*1"},
			[]string{"T1 SET*1", "T2 TEA*1"},
			[]string{"T1 CUP bundle part", "T1 LID bundle part"},
		},
		"a part on the order": {
			"CUP*1",
			[]string{"T1 CUP*1:part-of-SET LID*1:part-of-SET"},
			[]string{"T1"},
			[]string{"T1 LID bundle part"},
		},
		"an excluded carrier": {
			"TEA*1 RICE*1",
			[]string{"P TEA*1", "T2 RICE*1"},
			[]string{"T2 RICE*1"},
			[]string{"P  excluded carrier"},
		},
		"a repeated parcel": {
			"TEA*2",
			[]string{"T1 TEA*1", "T1 TEA*1", "T2"},
			[]string{"T1 TEA*1+", "T2 TEA*1"},
			[]string{"T1  repeat"},
		},
		"more than was ordered": {
			"TEA*1",
			[]string{"T1 TEA*1", "T2 TEA*1"},
			[]string{"T1"},
			[]string{"T2 TEA repeat"},
		},
		"an order that is short": {"TEA*2", []string{"T1 TEA*1"}, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newShipper(t, taobao, orderpull.QuantityLevel, orderpull.WhenComplete)
			id := w.sell(test.order)
			for i, text := range test.parcels {
				m := message(id, strconv.Itoa(i), text)
				if text[0] == 'P' {
					m.Carrier = "PICKUP"
				}
				w.ship(m)
			}
			w.wantShipped(id, test.sent...)
			var suppressed []string
			for _, received := range w.shipment(id).Messages {
				for _, each := range received.Suppressed {
					suppressed = append(suppressed, each.TrackingNo+" "+each.SKU+" "+each.Why)
				}
			}
			equal(t, "suppressed", suppressed, test.suppressed)
			w.parked(0)
		})
	}
}

func TestBundlesCanShipAFewAtATime(t *testing.T) {
	t.Parallel()
	w := newShipper(t, taobao, orderpull.QuantityLevel, orderpull.Immediately)
	id := w.sell("SET*3")
	m := message(id, "A", "T1 CUP*1:part-of-SET LID*1:part-of-SET", "T2 CUP*2:part-of-SET LID*2:part-of-SET")
	m.Parcels[0].Lines[0].ParentQuantity = new(int64(1))
	w.ship(m)
	w.wantShipped(id, "T1 SET*1+", "T2 SET*2")
}

func TestAHeldMessageCanBeCorrectedAndASentOneCannot(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.settings.Shipping = &orderpull.Shipping{Notify: orderpull.WhenComplete}
		w.save()
		id := w.sell("TEA*2")
		w.ship(message(id, "A", "WRONG TEA*1"))
		corrected := message(id, "A", "T1 TEA*1")
		corrected.Complete = true
		w.ship(corrected, corrected)
		w.ship(corrected)
		w.wantShipped(id, "T1")
		w.refuses(workflowapi.SubmitShipmentPath, message(id, "A", "T2"), codegen.ErrKeyReused, "changeTracking")
		equal(t, "messages", len(w.shipment(id).Messages), 1)
	})
}

func TestAMistypedMessageHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	w := newShipper(t, taobao, orderpull.ItemLevel, orderpull.Immediately)
	id := w.sell("TEA*1 RICE*1")
	w.ship(message(id, "A", "T1 TAE*1"), message(id, "B", "T2 RICE*1"))
	parked := w.parked(1)
	w.wantShipped(id, "T2 RICE")
	w.ship(message(id, "A", "T1 TEA*1"))
	w.retry(parked...)
	w.wantShipped(id, "T2 RICE", "T1 TEA")
	equal(t, "counts", w.counts(), orderpull.Counts{})
}
