package orderpull_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

// with replaces or adds members of an object.
func (w *world) with(object any, members string) string {
	var merged map[string]jsontext.Value
	text, err := json.Marshal(object)
	w.must(err)
	w.must(json.Unmarshal(text, &merged))
	w.must(json.Unmarshal([]byte("{"+members+"}"), &merged))
	text, err = json.Marshal(merged)
	w.must(err)
	return string(text)
}

func TestBadBodies(t *testing.T) {
	t.Parallel()
	w := newShipper(t, taobao, orderpull.OrderLevel, orderpull.Immediately)
	w.SetSecret(w.tenant, "plain", shoptest.SecretMark)
	stream := func(members string) string { return `"streams": {"orders": {"ruleCode": "ORD", ` + members + `}}` }
	line := func(members string) string { return `"parcels": [{"trackingNo": "T", "lines": [{` + members + `}]}]` }
	at := func(offset time.Duration) int64 { return w.Now().Add(offset).UnixMilli() }
	for _, route := range []struct {
		path string
		good any
		// bad maps a change to the body to what its refusal mentions.
		bad map[string]string
	}{
		{workflowapi.SaveShopPath, w.settings, map[string]string{
			`"shop": ""`:          "shop is required",
			`"shop": "a#b"`:       "shop must be",
			`"name": "a\n"`:       "name",
			`"colour": 1`:         "colour",
			`"connector": "ebay"`: "woocommerce",
			`"connector": null`:   "connector",
			`"connector": 7`:      "connector",
			`"connector": {"extends": "taobao", "callsPerSecond": "x"}`:   "callsPerSecond",
			`"baseUrl": "ftp://127.0.0.1"`:                                "baseUrl",
			`"params": {"timeZone": "Mars"}`:                              "timeZone",
			`"params": {"x": "y"}`:                                        "params.x",
			`"credentials": "../other"`:                                   "credentials",
			`"credentials": "absent"`:                                     "does not exist",
			`"credentials": "plain"`:                                      "JSON object",
			`"callsPerSecond": -1`:                                        "callsPerSecond",
			`"callsPerSecond": 1e9`:                                       "callsPerSecond",
			`"streams": {}`:                                               "streams is required",
			`"streams": {"returns": {}}`:                                  "returns",
			`"streams": {"orders": null}`:                                 "ruleCode",
			`"streams": {"orders": {"ruleCode": "NONE"}}`:                 "NONE",
			stream(`"every": "0s"`):                                       "every",
			stream(`"every": 5`):                                          "every",
			stream(`"delay": "-1s"`):                                      "delay",
			stream(`"overlap": "2d"`):                                     "overlap",
			stream(`"longestWindow": "1s"`):                               "longestWindow",
			stream(`"history": "90d"`):                                    "history",
			stream(`"pageSize": 101`):                                     "pageSize",
			stream(`"pageSize": -1`):                                      "pageSize",
			stream(`"details": false`):                                    "details",
			stream(`"sweep": {"every": "1h"}`):                            "lookBack",
			stream(`"billing": {"orderType": "X"}`):                       "statuses",
			stream(`"billing": {"orderType": "X", "statuses": ["paid"]}`): "no plan",
			`"webhook": {"url": "x", "secret": "main"}`:                   "webhook.url",
			`"shipping": {"level": "box"}`:                                "shipping.level",
			`"shipping": {"notify": "never"}`:                             "shipping.notify",
			`"connector": "woocommerce", "shipping": {"level": "item"}`:   "cannot ship",
			`"connector": "woocommerce", "params": {}`:                    "params.timeZone is required",
		}},
		{workflowapi.TestShopPath, orderpull.Trial{Shop: "main"}, map[string]string{
			`"shop": ""`:                 "either",
			`"settings": {}`:             "either",
			`"shop": "", "settings": {}`: "shop is required",
			`"type": "returns"`:          "returns",
			`"orderId": " "`:             "orderId",
		}},
		{workflowapi.BackfillPath, map[string]any{"shop": "main", "from": at(-time.Hour)}, map[string]string{
			`"from": 0`:                           "from is required",
			`"from": 1784080800`:                  "milliseconds",
			`"from": "yesterday"`:                 "from",
			`"to": -1`:                            "before to",
			fmt.Sprint(`"from": `, at(time.Hour)): "in the past",
			fmt.Sprint(`"from": `, at(-90*24*time.Hour)): "89 days",
			`"by": "paid"`:                "by must",
			`"type": "refunds"`:           "no stream",
			`"shop": ""`:                  "paused",
			`"key": "\n"`:                 "key",
			`"orderIds": ["1"]`:           "excludes",
			`"from": 0, "orderIds": [""]`: "orderIds[0]",
			`"from": 0, "shop": "", "orderIds": ["1"]`:                         "shop is required",
			`"from": 0, "orderIds": [` + strings.Repeat(`"1",`, 1000) + `"1"]`: "1000",
		}},
		{workflowapi.SubmitShipmentPath, message("1", "A", "T1"), map[string]string{
			`"shop": ""`:          "shop",
			`"orderId": ""`:       "orderId",
			`"internalOrder": ""`: "internalOrder",
			`"carrier": ""`:       "carrier",
			`"parcels": []`:       "parcels",
			`"parcels": [{}]`:     "parcels[0].trackingNo",
			`"mergedWith": [""]`:  "mergedWith[0]",
			`"mergedWith": [` + strings.Repeat(`"1",`, 50) + `"1"]`: "50",
			line(`"quantity": 1`):                                   "sku or lineId",
			line(`"sku": "A"`):                                      "lines[0].quantity",
			line(`"sku": "A", "quantity": 1.5`):                     "quantity",
			line(`"sku": "A", "quantity": 1, "parentQuantity": -1`): "parentQuantity",
		}},
		{workflowapi.SubmitActionPath, changeOf("1", "T1", "T2"), map[string]string{
			`"shop": ""`:                 "shop",
			`"key": ""`:                  "key",
			`"action": "explode"`:        "changeTracking",
			`"input": []`:                "object",
			`"input": {"orderId": "1"}`:  "input.",
			`"input": {"orderId": "\n"}`: "input.orderId",
		}},
	} {
		writes := len(w.Table.All())
		for members, mention := range route.bad {
			w.refuses(route.path, w.with(route.good, members), codegen.ErrBadRequest, mention)
		}
		for _, body := range []string{"", "{", "[]", "null"} {
			w.refuses(route.path, body, codegen.ErrBadRequest)
		}
		equal(t, "rows after the refusals of "+route.path, len(w.Table.All()), writes)
		w.ask[jsontext.Value](route.path, route.good)
	}
	w.refuses(workflowapi.SaveShopPath, w.with(w.settings, `"version": 1`), codegen.ErrVersionConflict, "version 2")
	w.settings.Shipping = nil
	w.save()
	w.refuses(workflowapi.SubmitShipmentPath, message("1", "A", "T1"), codegen.ErrBadRequest, "no shipping settings")
}

func TestBadQueries(t *testing.T) {
	t.Parallel()
	w := newShipper(t, taobao, orderpull.OrderLevel, orderpull.Immediately)
	for _, target := range []string{
		workflowapi.GetShopPath,
		workflowapi.ShopCountsPath,
		workflowapi.PagePulledOrdersPath,
		workflowapi.PageShopsPath + "?limit=0",
		w.forShop(workflowapi.PagePulledOrdersPath) + "&cursor=x",
		w.forShop(workflowapi.PagePulledOrdersPath) + "&type=order",
		w.forShop(workflowapi.GetPulledOrderPath),
		w.forShop(workflowapi.GetPulledOrderPath) + "&orderId=1&type=a%23b",
		w.forShop(workflowapi.GetShipmentPath),
		w.forShop(workflowapi.GetActionPath),
		w.forShop(workflowapi.GetShopPath) + "%23",
	} {
		w.refuses(target, nil, codegen.ErrBadRequest)
	}
	w.refuses(workflowapi.GetPresetPath+"?name=ebay", nil, codegen.ErrNotFound, "taobao")
}

func TestAShopCanBeSavedAsItWasRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t, woocommerce, 1)
	w.settings.Connector = w.ask[jsontext.Value](workflowapi.GetPresetPath+"?name=woocommerce", nil)
	w.save()
	w.settle()
	read := w.all[orderpull.Shop](workflowapi.PageShopsPath + "?")[0]
	before := read.Cursors["orders"]
	read.Cursors["orders"] = orderpull.Cursor{At: 1}
	saved := w.ask[orderpull.Shop](workflowapi.SaveShopPath, read)
	equal(t, "the version and cursor", []any{saved.Version, saved.Cursors["orders"]}, []any{2, before})
}

func TestATrialHidesSecretsAndStoresNothing(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		ids := w.place(5, 1)
		trial := orderpull.Trial{Settings: &orderpull.Shop{Settings: w.settings}}
		run := func() gjson.Result {
			reply := string(w.ask[jsontext.Value](workflowapi.TestShopPath, trial))
			wantHidden(t, "the reply", reply, credentials...)
			return gjson.Get(reply, `[total,records.#,problems.#,exchanges.#]`)
		}
		wantList := map[string]string{"taobao": "[5,3,0,2]", "woocommerce": "[5,3,0,1]"}
		equal(t, "a list", run().Raw, wantList[w.shop.Preset])
		trial.OrderID = ids[0]
		equal(t, "one order", run().Raw, "[1,1,0,1]")
		w.shop.ExpireToken()
		wantExpired := map[string]string{"taobao": "[1,1,0,3]", "woocommerce": "[-1,0,1,1]"}
		equal(t, "with an expired token", run().Raw, wantExpired[w.shop.Preset])
		equal(t, "tasks", len(w.tasks("")), 0)
		w.refuses(w.forShop(workflowapi.GetShopPath), nil, codegen.ErrNotFound)
	})
}

func TestATrialFetchesADetailWhereThePullWould(t *testing.T) {
	t.Parallel()
	w := newWorld(t, taobao, 1)
	// Only a detail has the payment.
	w.settings.Connector = jsontext.Value(
		`{"extends": "taobao", "streams": {"orders": {"record": {"total": "{{payment | decimal}}"}}}}`)
	w.place(3, 1)
	w.save()
	equal(t, "problems", w.problemsOf(w.functions[0]), nil)
	w.failFirst(shoptest.Detail, 1, shoptest.Refuse)
	if problems := w.problemsOf(w.functions[0]); len(problems) != 1 || !strings.Contains(problems[0], "detail") {
		t.Errorf("got the problems %q, want the refusal of a detail", problems)
	}
}

func TestTenantsAreApart(t *testing.T) {
	t.Parallel()
	w := newShipper(t, taobao, orderpull.OrderLevel, orderpull.Immediately)
	w.settings.Paused = false
	id := w.place(3, 1)[0]
	w.save()
	w.ship(message(id, "A", "T1"))
	action := w.ask[orderpull.ActionStatus](workflowapi.SubmitActionPath, changeOf(id, "T1", "T2"))
	w.pull()

	// Its shop has the same name, and its orders the same ids.
	other := w.neighbour("", "main", taobao)
	backfill := orderpull.Backfill{Shop: "main", OrderIDs: []string{id}}
	for target, body := range map[string]any{
		w.forShop(workflowapi.GetShopPath):                           nil,
		w.forShop(workflowapi.ShopCountsPath):                        nil,
		w.forShop(workflowapi.PagePulledOrdersPath):                  nil,
		w.forShop(workflowapi.GetPulledOrderPath) + "&orderId=" + id: nil,
		w.forShop(workflowapi.GetShipmentPath) + "&orderId=" + id:    nil,
		w.forShop(workflowapi.GetActionPath) + "&key=change":         nil,
		workflowapi.OrderPull.RetryTaskPath():                        task.Choice{ID: action.TaskID},
		workflowapi.TestShopPath:                                     orderpull.Trial{Shop: "main"},
		workflowapi.SubmitShipmentPath:                               message(id, "A", "T1"),
		workflowapi.BackfillPath:                                     backfill,
		workflowapi.SubmitActionPath:                                 changeOf(id, "T1", "T2"),
	} {
		other.refuses(target, body, codegen.ErrNotFound)
	}
	shops := other.all[orderpull.Shop](workflowapi.PageShopsPath + "?")
	equal(t, "its tasks and shops", len(other.tasks(""))+len(shops), 0)
	w.SetSecret(w.tenant, "ours", "{}")
	withOurSecret := other.with(other.settings, `"credentials": "ours"`)
	other.refuses(workflowapi.SaveShopPath, withOurSecret, codegen.ErrBadRequest, "does not exist")

	other.place(5, 1)
	other.save()
	other.pull()
	other.wantAll()
	w.wantAll()
}
