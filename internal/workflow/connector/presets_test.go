package connector_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/connector"
)

func TestAWindowHoldsItsStartAndNotItsEnd(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, shop *shoptest.Shop, session *connector.Session) {
		var placed []string
		for _, second := range []int{-1, 0, 1, 5, 9, 10} {
			created := anHourAgo.Add(time.Duration(second) * time.Second)
			placed = append(placed, shop.Place(shoptest.Order{Created: created}).ID)
		}
		for _, by := range []connector.By{connector.Created, connector.Modified} {
			page := must(session.List(t.Context(), window(by, anHourAgo, 10*time.Second)))
			got := slices.Sorted(slices.Values(ids(page)))
			if !slices.Equal(got, placed[1:5]) || page.Total != 4 || page.More {
				t.Errorf("by %s: got %v of %d, want %v", by, got, page.Total, placed[1:5])
			}
			oneSecond := window(by, anHourAgo.Add(5*time.Second), time.Second)
			if got := ids(must(session.List(t.Context(), oneSecond))); !slices.Equal(got, placed[3:4]) {
				t.Errorf("by %s, for one second: got %v, want %v", by, got, placed[3:4])
			}
		}
		wholeDay := window(connector.Modified, anHourAgo.Add(-time.Hour), 24*time.Hour)
		if page := must(session.List(t.Context(), wholeDay)); page.Total != 6 {
			t.Errorf("a whole day holds %d, want 6", page.Total)
		}
	})
}

func TestPagesCoverAWindowOnce(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, shop *shoptest.Shop, session *connector.Session) {
		for i := range 20 {
			shop.Place(shoptest.Order{Created: anHourAgo.Add(time.Duration(i/3) * time.Second)})
		}
		for _, wantTotal := range []bool{true, false} {
			seen, q := map[string]bool{}, anyWindow
			q.Size, q.WantTotal = 10, wantTotal
			for number, want := range []struct {
				length int
				more   bool
			}{{10, true}, {10, false}, {0, false}} {
				q.Page = number + 1
				page := must(session.List(t.Context(), q))
				if len(page.Records) != want.length || page.More != want.more || wantTotal && page.Total != 20 {
					t.Errorf("page %d: got %d of %d, more %t", q.Page, len(page.Records), page.Total, page.More)
				}
				for _, id := range ids(page) {
					seen[id] = true
				}
			}
			if len(seen) != 20 {
				t.Errorf("saw %d orders, want 20", len(seen))
			}
		}
	})
}

func TestDetailMapsAnOrder(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, shop *shoptest.Shop, session *connector.Session) {
		order := shop.Place(shoptest.Order{
			ID: "9223372036854775807123", Created: anHourAgo, Modified: anHourAgo.Add(time.Minute),
			Lines: []shoptest.Line{
				{ID: "9007199254740993", SKU: "茶", Quantity: 3, UnitCents: 3_000_000_000_000_000_010},
			},
		})
		got := must(session.Detail(t.Context(), "orders", order.ID))
		want := connector.Record{
			ID: order.ID, Created: order.Created, Modified: order.Modified, Status: "paid", Data: got.Data,
			Lines: []connector.Line{{ID: "9007199254740993", SKU: "茶", Quantity: 3}},
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		for path, want := range map[string]string{
			"id": order.ID, "total": "90000000000000000.30", "buyer.phone": shoptest.BuyerPhone,
		} {
			if value := gjson.GetBytes(got.Data, path); value.Str != want {
				t.Errorf("%s is %s, want the string %s", path, value.Raw, want)
			}
		}
		if again := must(session.Detail(t.Context(), "orders", order.ID)); string(again.Data) != string(got.Data) {
			t.Errorf("the same order gave %s, then %s", got.Data, again.Data)
		}

		shop.Edit(order.ID, time.Time{}, func(o *shoptest.Order) { o.Malformed = true })
		_, err := session.Detail(t.Context(), "orders", order.ID)
		wantFailure(t, err, failure.Permanent, failure.Malformed, false)
		shop.Delete(order.ID)
		_, err = session.Detail(t.Context(), "orders", order.ID)
		wantFailure(t, err, failure.Permanent, failure.NotFound, false)
	})
}

func TestFaultsAreClassified(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, shop *shoptest.Shop, session *connector.Session) {
		order := shop.Place(shoptest.Order{})
		parcel := connector.Parcel{OrderID: order.ID, Level: "order", Carrier: "SF", TrackingNo: "SF1"}
		for fault, want := range map[shoptest.Fault]failure.Error{
			shoptest.Throttle:    {Class: failure.Throttled, Cause: failure.RateLimit},
			shoptest.Fail:        {Class: failure.Transient, Cause: failure.Service, InDoubt: true},
			shoptest.Refuse:      {Class: failure.Permanent, Cause: failure.Refused},
			shoptest.Maintenance: {Class: failure.Transient, Cause: failure.Malformed, InDoubt: true},
			shoptest.DropRequest: {Class: failure.Transient, Cause: failure.Network, InDoubt: true},
			shoptest.DropReply:   {Class: failure.Transient, Cause: failure.Network, InDoubt: true},
		} {
			shop.SetHook(func(shoptest.Request) shoptest.Fault { return fault })
			_, err := session.List(t.Context(), anyWindow)
			wantFailure(t, err, want.Class, want.Cause, false)
			_, err = session.TrackingNumbers(t.Context(), parcel.OrderID)
			wantFailure(t, err, want.Class, want.Cause, false)
			wantFailure(t, session.Ship(t.Context(), parcel), want.Class, want.Cause, want.InDoubt)
		}
		shop.SetHook(nil)
		got := must(session.TrackingNumbers(t.Context(), parcel.OrderID))
		if !slices.Equal(got, []string{"SF1"}) || len(shop.Shipments()) != 1 {
			t.Errorf("read back %v from %v, want only the parcel whose reply was dropped", got, shop.Shipments())
		}
		shop.Reauthorize()
		wantFailure(t, session.Ship(t.Context(), parcel), failure.Permanent, failure.Credentials, false)
	})
}

func TestAnUnshippedOrderHasNoTrackingNumbers(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, shop *shoptest.Shop, session *connector.Session) {
		if got := must(session.TrackingNumbers(t.Context(), shop.Place(shoptest.Order{}).ID)); len(got) != 0 {
			t.Errorf("got %q", got)
		}
	})
}

func TestTaobaoShipsAtEachLevel(t *testing.T) {
	shop, session := open(t, shoptest.NewTaobao(shoptest.Options{}))
	session.Connector = must(connector.Parse([]byte(`{"extends":"taobao","codes":{"carriers":{"顺丰":"SF"}}}`)))
	order := shop.Place(shoptest.Order{Lines: []shoptest.Line{{ID: "11", Quantity: 5}, {ID: "12"}}})
	lines := []connector.Line{{ID: "11", Quantity: 2}, {ID: "12", Quantity: 1}}
	for i, test := range []struct {
		level string
		whole bool
		want  []shoptest.ShippedLine
	}{
		{"order", false, nil},
		{"item", false, []shoptest.ShippedLine{{ID: "11"}, {ID: "12"}}},
		{"item", true, nil},
		{"quantity", false, []shoptest.ShippedLine{{ID: "11", Quantity: 2, Partial: true}, {ID: "12", Quantity: 1}}},
	} {
		const awkward = `N"1&a=b {{credentials.appSecret}}`
		err := session.Ship(t.Context(), connector.Parcel{
			OrderID: order.ID, Level: test.level, Carrier: "顺丰", TrackingNo: awkward,
			Lines: lines, WholeOrder: test.whole, Unfinished: []string{"11"},
		})
		if err != nil {
			t.Fatal(err)
		}
		want := shoptest.Shipment{OrderID: order.ID, Carrier: "SF", TrackingNo: awkward, Lines: test.want}
		if got := shop.Shipments()[i]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", test.level, got, want)
		}
	}
	input := []byte(`{"orderId":` + order.ID + `,"carrier":"YTO","newTrackingNo":"Y2"}`)
	must(session.Act(t.Context(), "changeTracking", input, "key"))
	if got := must(session.TrackingNumbers(t.Context(), order.ID)); len(got) != 4 || got[3] != "Y2" {
		t.Errorf("read back %q, want four that end in Y2", got)
	}
}

func TestTaobaoListsRefundsOfEveryType(t *testing.T) {
	shop, session := open(t, shoptest.NewTaobao(shoptest.Options{}))
	order := shop.Place(shoptest.Order{})
	refund := shop.Place(shoptest.Order{RefundOf: order.ID, Type: "eticket"})
	q := anyWindow
	q.Type = "refunds"
	page, detail := must(session.List(t.Context(), q)), must(session.Detail(t.Context(), "refunds", refund.ID))
	orderID := gjson.GetBytes(detail.Data, "orderId").Str
	listed := reflect.DeepEqual(page.Records, []connector.Record{detail})
	if !listed || detail.Status != "refunded" || orderID != order.ID {
		t.Errorf("listed %+v, and fetched %s", page.Records, detail.Data)
	}
}

func TestTaobaoAcceptsEachOfItsSigners(t *testing.T) {
	_, session := open(t, shoptest.NewTaobao(shoptest.Options{}))
	for _, signer := range []string{"taobao-md5", "taobao-hmac", "taobao-hmac-sha256"} {
		definition := `{"extends":"taobao","request":{"sign":{"type":"` + signer + `"}}}`
		session.Connector = must(connector.Parse([]byte(definition)))
		if _, err := session.List(t.Context(), anyWindow); err != nil {
			t.Errorf("%s: %v", signer, err)
		}
	}
}

func TestWorkersRenewARotatingTokenOnce(t *testing.T) {
	shop, session := open(t, shoptest.NewTaobao(shoptest.Options{}))
	session.Observe = func(exchange connector.Exchange) {
		if shown := exchange.URL + exchange.Body + exchange.Reply; strings.Contains(shown, shoptest.SecretMark) {
			t.Errorf("a secret shows in %s", shown)
		}
	}
	for round := 1; round <= 3; round++ {
		shop.ExpireToken()
		var workers sync.WaitGroup
		for range 4 {
			workers.Go(func() {
				if _, err := session.List(t.Context(), anyWindow); err != nil {
					t.Error(err)
				}
			})
		}
		workers.Wait()
		if shop.Calls(shoptest.Refresh) != round {
			t.Fatalf("%d refreshes after %d expiries", shop.Calls(shoptest.Refresh), round)
		}
	}
	session.Credentials["note"] = "added later"
	if _, err := session.List(t.Context(), anyWindow); err != nil {
		t.Errorf("an unrelated credential cost the tokens: %v", err)
	}
	session.Credentials = shop.Reauthorize()
	if _, err := session.List(t.Context(), anyWindow); err != nil {
		t.Errorf("dead tokens hid the new credentials: %v", err)
	}
}

func TestAFailedRenewalLeavesNoDoubt(t *testing.T) {
	shop, session := open(t, shoptest.NewTaobao(shoptest.Options{}))
	parcel := connector.Parcel{OrderID: "1", Level: "order", Carrier: "SF", TrackingNo: "SF1"}
	shop.ExpireToken()
	shop.SetHook(func(r shoptest.Request) shoptest.Fault {
		return map[shoptest.Kind]shoptest.Fault{shoptest.Refresh: shoptest.DropReply}[r.Kind]
	})
	wantFailure(t, session.Ship(t.Context(), parcel), failure.Transient, failure.Network, false)
	shop.SetHook(nil)
	wantFailure(t, session.Ship(t.Context(), parcel), failure.Permanent, failure.Credentials, false)
}

func TestAdmitGuardsAllButARefresh(t *testing.T) {
	shop, session := open(t, shoptest.NewTaobao(shoptest.Options{}))
	admitted, full := 0, errors.New("full")
	session.Admit = func(context.Context) error {
		if admitted == 2 {
			return full
		}
		admitted++
		return nil
	}
	shop.ExpireToken()
	must(session.List(t.Context(), anyWindow))
	if _, err := session.List(t.Context(), anyWindow); !errors.Is(err, full) || shop.Calls() != 3 {
		t.Errorf("got %v after %d calls, want Admit's error after two lists and a refresh", err, shop.Calls())
	}
}
