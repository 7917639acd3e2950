package demo

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"github.com/codegen/codegen/internal/testkit/venduretest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	samples "github.com/codegen/codegen/template-local"
	"github.com/codegen/codegen/template-local/internal/caller"
)

const (
	shopName = "teahouse"
	// pullRule is a strict one among the sample rules.
	pullRule = "DAILY_SERIAL"

	shopSettings = `{
		"shop": %[1]q, "connector": "vendure", "baseUrl": %[2]q, "credentials": %[1]q,
		"streams": {"orders": {"ruleCode": %[3]q, "every": "1s", "delay": "0s", "history": "1d"}},
		"shipping": {"level": "quantity"}
	}`
	carrier, trackingNo = "SF Express", "SF1234567890"
)

// pull is a run of [Pull].
type pull struct {
	Environment
	shop *venduretest.Shop
}

// Pull starts a real Vendure, pulls and numbers its orders, and ships one back.
func Pull(ctx context.Context, env Environment) error {
	env.say("Starting Vendure.")
	shop, err := venduretest.Start(ctx)
	if err != nil {
		return err
	}
	defer shop.Close()
	p := pull{env, shop}

	const before, after = 3, 2
	if err := cmp.Or(p.place(ctx, before), p.saveShop(ctx)); err != nil {
		return err
	}
	first, err := p.awaitOrders(ctx, "the first pull", func(pulled []orderpull.OrderSummary) bool {
		return len(pulled) == before
	})
	if err != nil {
		return err
	}
	p.say("Placed %d orders, then saved the shop. A full pull numbered them.", before)
	if err := p.place(ctx, after); err != nil {
		return err
	}
	shipped := first[0]
	if err := p.ship(ctx, shipped); err != nil {
		return err
	}
	last, err := p.awaitOrders(ctx, "the new orders and the new status", func(pulled []orderpull.OrderSummary) bool {
		return len(pulled) == before+after && pulled[0].Status == "shipped"
	})
	if err != nil {
		return err
	}
	if last[0].OrderID != shipped.OrderID || last[0].Number != shipped.Number {
		return fmt.Errorf("the order %+v became %+v", shipped, last[0])
	}
	p.say("Placed %d more, and shipped %s. Incremental pulls brought the changes.", after, shipped.Number)
	return p.compare(ctx, last)
}

func (p pull) place(ctx context.Context, count int) error {
	for i := range count {
		if _, err := p.shop.Place(ctx, venduretest.Item{SKU: venduretest.SKUs[i], Quantity: count}); err != nil {
			return err
		}
	}
	return nil
}

func (p pull) saveShop(ctx context.Context) error {
	rules, rulesErr := samples.Rules()
	credentials, err := json.Marshal(p.shop.Credentials())
	secretErr := p.SetSecret(shopName, string(credentials))
	if err := cmp.Or(rulesErr, err, secretErr, caller.CreateRules(ctx, p.Service, rules...)); err != nil {
		return err
	}
	settings := jsontext.Value(fmt.Sprintf(shopSettings, shopName, p.shop.URL, pullRule))
	_, err = caller.Send[orderpull.Shop](ctx, p.Service, workflowapi.SaveShopPath, settings)
	return err
}

// awaitOrders polls until ready accepts the numbered orders, which are sorted by number.
func (p pull) awaitOrders(
	ctx context.Context, what string, ready func([]orderpull.OrderSummary) bool,
) ([]orderpull.OrderSummary, error) {
	return Await(ctx, what, func() ([]orderpull.OrderSummary, error) {
		page, err := caller.Ask[rowstore.Page[orderpull.OrderSummary]](
			ctx, p.Service, workflowapi.PagePulledOrdersPath, "shop", shopName)
		slices.SortFunc(page.List, func(a, b orderpull.OrderSummary) int { return strings.Compare(a.Number, b.Number) })
		return slices.DeleteFunc(page.List, func(order orderpull.OrderSummary) bool { return order.Number == "" }), err
	}, ready)
}

// ship sends the message twice, as a warehouse that retries would.
func (p pull) ship(ctx context.Context, order orderpull.OrderSummary) error {
	message := orderpull.Message{
		Shop: shopName, OrderID: order.OrderID, InternalOrder: order.Number,
		Carrier: carrier, Parcels: []orderpull.Parcel{{TrackingNo: trackingNo}},
	}
	for range 2 {
		_, err := caller.Send[orderpull.Queued](ctx, p.Service, workflowapi.SubmitShipmentPath, message)
		if err != nil {
			return err
		}
	}
	return nil
}

// compare checks what was pulled against what Vendure has. Only the first order has been shipped.
func (p pull) compare(ctx context.Context, pulled []orderpull.OrderSummary) error {
	placed, err := p.shop.Orders(ctx)
	if err != nil {
		return err
	}
	if len(placed) != len(pulled) {
		return fmt.Errorf("the shop has %d orders, and %d were pulled", len(placed), len(pulled))
	}
	lines := []string{"NUMBER\tVENDURE ORDER\tSTATUS\tSTATE IN VENDURE\tPARCELS IN VENDURE"}
	for i, order := range pulled {
		at := slices.IndexFunc(placed, func(own venduretest.Order) bool { return own.ID == order.OrderID })
		if at < 0 {
			return fmt.Errorf("the shop has no order %s", order.OrderID)
		}
		var parcels, wanted []string
		for _, fulfillment := range placed[at].Fulfillments {
			parcels = append(parcels, fulfillment.Carrier+" "+fulfillment.TrackingNo)
		}
		if i == 0 {
			wanted = []string{carrier + " " + trackingNo}
		}
		if !slices.Equal(parcels, wanted) {
			return fmt.Errorf("the shop has the parcels %q for %s, and should have %q", parcels, order.Number, wanted)
		}
		parcelList := cmp.Or(strings.Join(parcels, ", "), "-")
		cells := []string{order.Number, placed[at].Code, order.Status, placed[at].State, parcelList}
		lines = append(lines, strings.Join(cells, "\t"))
	}
	p.say("\nOrders:")
	if err := cmp.Or(p.table(lines), p.checkLedger(ctx, pullRule, len(pulled))); err != nil {
		return err
	}
	p.say("\nEach of Vendure's %d orders has one number, the ledger has no gap, and the parcel was sent once.",
		len(placed))
	return nil
}
