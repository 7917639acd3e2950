package orderpull

import (
	"encoding/json/jsontext"

	"github.com/codegen/codegen/internal/api/openapi"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

const purpose = "Pulls and numbers shops' orders, and tells the shops of shipments."

var operations = map[string]openapi.Operation{
	workflowapi.SaveShopPath: openapi.Describe[Shop, Shop](
		"saveShop", "Create a shop or replace its settings", "shop", "connector", "streams"),
	workflowapi.GetShopPath: openapi.Describe[openapi.None, Shop](
		"getShop", "Read a shop with its cursors", "shop"),
	workflowapi.PageShopsPath: openapi.Describe[openapi.None, rowstore.Page[Shop]](
		"pageShops", "List shops, by name"),
	workflowapi.TestShopPath: openapi.Describe[Trial, TrialResult](
		"testShop", "Call a shop once, storing nothing"),
	workflowapi.ShopCountsPath: openapi.Describe[openapi.None, Counts](
		"countShop", "Count what is pulled, in flight and failed", "shop"),
	workflowapi.BackfillPath: openapi.Describe[Backfill, Queued](
		"backfill", "Pull a span or some records again"),
	workflowapi.GetPresetPath: openapi.Describe[openapi.None, jsontext.Value](
		"getPreset", "Read the definition of a built-in connector", "name"),
	workflowapi.GetPulledOrderPath: openapi.Describe[openapi.None, Order](
		"getOrder", "Read a pulled record", "shop", "orderId"),
	workflowapi.PagePulledOrdersPath: openapi.Describe[openapi.None, rowstore.Page[OrderSummary]](
		"pageOrders", "List a shop's records, last pulled first", "shop"),
	workflowapi.SubmitShipmentPath: openapi.Describe[Message, Queued](
		"submitShipment", "Tell of parcels; safe to repeat",
		"shop", "orderId", "internalOrder", "carrier", "parcels"),
	workflowapi.GetShipmentPath: openapi.Describe[openapi.None, Shipment](
		"getShipment", "Read an order's messages and sends", "shop", "orderId"),
	workflowapi.SubmitActionPath: openapi.Describe[ActionRequest, ActionStatus](
		"submitAction", "Queue one of the connector's actions", "shop", "action", "key"),
	workflowapi.GetActionPath: openapi.Describe[openapi.None, ActionStatus](
		"getAction", "Read an action's result", "shop", "key"),
}
