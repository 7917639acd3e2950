//go:build extra

package connector_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/venduretest"
	"github.com/codegen/codegen/internal/workflow/connector"
)

func TestRealVendure(t *testing.T) {
	ctx := t.Context()
	shop, err := venduretest.Start(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer shop.Close()
	tokens := &memoryTokens{}
	session := &connector.Session{
		Connector: preset(venduretest.Preset), BaseURL: shop.URL, Credentials: shop.Credentials(),
		Local: true, Tokens: tokens,
	}
	list := func(by connector.By, from time.Time, length time.Duration) []string {
		return ids(must(session.List(ctx, window(by, from, length))))
	}
	cart := must(shop.Fill(ctx))
	first := must(shop.Place(ctx,
		venduretest.Item{SKU: "TEA", Quantity: 3}, venduretest.Item{SKU: "RICE", Quantity: 1}))
	second := must(shop.Place(ctx))

	t.Run("a cart is listed only once it is paid for", func(t *testing.T) {
		for _, by := range []connector.By{connector.Created, connector.Modified} {
			if got := list(by, anHourAgo, 2*time.Hour); !slices.Equal(got, []string{first.ID, second.ID}) {
				t.Errorf("by %s: got %v", by, got)
			}
		}
		_, err := session.Detail(ctx, "orders", cart.ID)
		wantFailure(t, err, failure.Permanent, failure.NotFound, false)
		must(cart.Pay(ctx))
		got := list(connector.Created, second.Placed.Add(time.Millisecond), time.Hour)
		if !slices.Equal(got, []string{cart.ID}) {
			t.Errorf("after the others: got %v, want %s", got, cart.ID)
		}
		if got := must(shop.Orders(ctx)); len(got) != 3 {
			t.Errorf("the shop has %+v, want 3 orders", got)
		}
	})

	t.Run("a window holds its start and not its end", func(t *testing.T) {
		times := map[connector.By]time.Time{connector.Created: first.Placed, connector.Modified: first.Modified}
		held := map[time.Duration]bool{-time.Millisecond: false, 0: true, time.Millisecond: false}
		for by, at := range times {
			for offset, want := range held {
				if got := list(by, at.Add(offset), time.Millisecond); slices.Contains(got, first.ID) != want {
					t.Errorf("by %s, %v from its time: got %v", by, offset, got)
				}
			}
		}
	})

	t.Run("an edit moves an order to the last page", func(t *testing.T) {
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
		if edited := must(shop.Edit(ctx, first.ID)); !edited.Modified.After(first.Modified) {
			t.Errorf("modified stayed at %v", edited.Modified)
		}
		q := anyWindow
		q.Size = 1
		for q.Page = 2; q.Page <= 4; q.Page++ {
			page := must(session.List(ctx, q))
			if page.Total != 3 || page.More != (q.Page == 2) || slices.Contains(ids(page), first.ID) != (q.Page == 3) {
				t.Errorf("page %d: got %v of %d, more %t", q.Page, ids(page), page.Total, page.More)
			}
		}
	})

	t.Run("a payment leaves the modified time behind, and is listed all the same", func(t *testing.T) {
		slow := must(shop.Fill(ctx))
		if err := slow.CheckOut(ctx); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
		paid := must(slow.Pay(ctx))
		from := paid.Placed.Truncate(time.Second)
		got := list(connector.Modified, from, time.Hour)
		if !paid.Modified.Before(from) || !slices.Equal(got, []string{paid.ID}) {
			t.Errorf("got %v for %+v", got, paid)
		}
	})

	t.Run("detail", func(t *testing.T) {
		got := must(session.Detail(ctx, "orders", first.ID))
		lines := []connector.Line{
			{ID: first.Lines[0].ID, SKU: "TEA", Quantity: 3},
			{ID: first.Lines[1].ID, SKU: "RICE", Quantity: 1},
		}
		if got.Status != "paid" || !got.Created.Equal(first.Placed) || !reflect.DeepEqual(got.Lines, lines) ||
			gjson.GetBytes(got.Data, "total").Str != "94.60" {
			t.Errorf("got %s", got.Data)
		}
		for _, absent := range []string{"999", "no such id"} {
			_, err := session.Detail(ctx, "orders", absent)
			wantFailure(t, err, failure.Permanent, failure.NotFound, false)
		}
	})

	t.Run("ship and read back", func(t *testing.T) {
		if got := must(session.TrackingNumbers(ctx, first.ID)); len(got) != 0 {
			t.Errorf("before shipping: got %q", got)
		}
		tea, rice := first.Lines[0].ID, first.Lines[1].ID
		parcels := []connector.Parcel{
			{
				OrderID: first.ID, Level: "quantity", Carrier: "顺丰", TrackingNo: "0012",
				Lines: []connector.Line{{ID: tea, Quantity: 2}},
			},
			{
				OrderID: first.ID, Level: "order", Carrier: "EMS", TrackingNo: `E"2`,
				Lines: []connector.Line{{ID: tea, Quantity: 1}, {ID: rice, Quantity: 1}},
			},
		}
		for i, status := range []string{"partlyShipped", "shipped"} {
			if err := session.Ship(ctx, parcels[i]); err != nil {
				t.Fatal(err)
			}
			if got := must(session.Detail(ctx, "orders", first.ID)).Status; got != status {
				t.Errorf("the order is %s, want %s", got, status)
			}
		}
		if got := must(session.TrackingNumbers(ctx, first.ID)); !slices.Equal(got, []string{"0012", `E"2`}) {
			t.Errorf("read back %q", got)
		}
		got := must(shop.Order(ctx, first.ID)).Fulfillments[0]
		if got.Carrier != "顺丰" || got.State != "Shipped" || got.Lines[0].Quantity != 2 {
			t.Errorf("the shop has %+v", got)
		}
		wantReason(t, session.Ship(ctx, parcels[0]), failure.Permanent, failure.Refused, false,
			"(code ITEMS_ALREADY_FULFILLED_ERROR)")
		_, err := session.TrackingNumbers(ctx, "999")
		wantFailure(t, err, failure.Permanent, failure.NotFound, false)
	})

	t.Run("look up a SKU", func(t *testing.T) {
		got := must(session.Act(ctx, "lookUpSku", []byte(`{"sku":"RICE"}`), "key"))
		if gjson.GetBytes(got, "products.#.sku").Raw != `["RICE"]` {
			t.Errorf("got %s", got)
		}
	})

	t.Run("an expired token is renewed", func(t *testing.T) {
		stale := maps.Clone(tokens.tokens)
		if err := shop.ExpireToken(ctx, stale["token"]); err != nil {
			t.Fatal(err)
		}
		if got := list(connector.Created, anHourAgo, 2*time.Hour); len(got) != 4 || maps.Equal(stale, tokens.tokens) {
			t.Errorf("got %v, and the token is new: %t", got, !maps.Equal(stale, tokens.tokens))
		}
		session.Credentials["password"] = "wrong"
		_, err := session.List(ctx, anyWindow)
		wantFailure(t, err, failure.Permanent, failure.Credentials, false)
	})
}
