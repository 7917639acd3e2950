package connector_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/workflow/connector"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if want == "" && err != nil || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestParseNamesTheFieldAtFault(t *testing.T) {
	orders := func(patch string) string { return `{"streams":{"orders":` + patch + `}}` }
	detail := func(request string) string { return orders(`{"detail":{"request":` + request + `}}`) }
	for _, test := range []struct{ patch, want string }{
		{`{"stream":1}`, "stream is an unknown field; the fields are"},
		{`{"extends":"../taobao"}`, "extends must be one of taobao, vendure, woocommerce"},
		{`{"baseUrl":"http://market.example"}`, "baseUrl must start with https://"},
		{`{"callsPerSecond":-1}`, "callsPerSecond must be positive"},
		{`{"time":{"to":null}}`, "time.to must be inclusive or exclusive"},
		{`{"time":{"format":"2006-01-02"}}`, "time.format must be"},
		{`{"time":{"zone":"Local"}}`, "time.zone must be an IANA name"},
		{`{"time":{"resolution":"1ms"}}`, "time.resolution must be a multiple of 1s"},
		{`{"errors":[{"means":"refused"}]}`, "errors[0].path is required"},
		{`{"errors":[{"path":"e","means":"sad"}]}`, "errors[0].means must be one of"},
		{`{"errorCodes":["[@this,@this]"]}`, "errorCodes[0] has the path"},
		{`{"codes":{"statuses":null}}`, `streams.orders.record uses the table "statuses"`},
		{`{"tracking":null}`, "tracking is required with ship"},
		{`{"tracking":{"result":"{{p | optional}}"}}`, "tracking.expect is required"},
		{`{"ship":{"quantity":{"expect":null}}}`, "ship.quantity.expect is required"},
		{`{"ship":{"box":{}}}`, "ship.box is an unknown level"},
		{`{"actions":{"a b":{"expect":"ok"}}}`, "actions.a b must be named"},
		{`{"refresh":{}}`, "refresh.result must name"},
		{`{"streams":{"carts":{}}}`, "streams.carts is an unknown business type"},
		{`{"request":{"sign":{"secret":"hunter2"}}}`, "sign.secret must refer to the shop's secret"},
		{`{"request":{"sign":{"type":"basic"}}}`, "sign.user is required"},
		{`{"request":{"sign":{"type":"hmac-sha256"}}}`, "sign.message is required"},
		{`{"request":{"header":{"Host":"a.example"}}}`, "header.Host is not a header"},
		{orders(`{"history":"90 days"}`), "streams.orders.history must be a duration such as"},
		{orders(`{"maxPageSize":null}`), "streams.orders.maxPageSize must be"},
		{orders(`{"needsDetail":true,"detail":null}`), "streams.orders.detail is required"},
		{orders(`{"record":{"id":"7"}}`), "streams.orders.record.id is required"},
		{orders(`{"record":{"lines":"{{items}}"}}`), "streams.orders.record.lines must be like"},
		{orders(`{"record":{"a":"{{b | money}}"}}`), `streams.orders.record.a has the unknown filter "money"`},
		{orders(`{"modified":{"result":{"total":null}}}`), "modified.result.total is required"},
		{orders(`{"modified":{"result":{"records":"{{orders | optional}}"}}}`), "modified.expect is required"},
		{
			orders(`{"modified":{"request":{"query":{"skip":null}}}}`),
			"must send {{page}} or {{pageIndex}} or {{offset}}",
		},
		{detail(`{"path":"/{{orderId}}"}`), `detail.request.path reads "orderId"; here it may read`},
		{detail(`{"path":"//other.example/{{id}}"}`), "detail.request.path must be like"},
		{detail(`{"path":"{{id}}"}`), "detail.request.path must be like"},
		{detail(`{"path":"/orders?id={{id}}"}`), "detail.request.path must be like"},
		{detail(`{"url":"https://other.example"}`), "detail.request.url is allowed only in refresh"},
		{detail(`{"json":{},"form":{"a":1}}`), "has both form and json"},
		{`{"baseUrl":"` + strings.Repeat("x", 70_000) + `"}`, "is over 64 KB"},
	} {
		_, err := connector.Parse(example(test.patch))
		wantError(t, err, test.want)
	}
}

func TestExtendsPatchesAPreset(t *testing.T) {
	c := must(connector.Parse([]byte(`{
		"extends": "taobao", "callsPerSecond": 1.5, "ship": {"quantity": null}, "streams": {"refunds": null},
		"actions": {"changeAddress": null, "addMemo": {"request": {"form": {"memo": "{{input.memo}}"}}, "expect": "ok"}}
	}`)))
	orders, _ := c.Stream("orders")
	want := connector.Stream{
		Created: true, Modified: true, Detail: true, NeedsDetail: true, MaxPageSize: 100,
		LongestModified: 24 * time.Hour, History: 89 * 24 * time.Hour, Resolution: time.Second,
	}
	if _, hasRefunds := c.Stream("refunds"); orders != want || hasRefunds || c.CallsPerSecond() != 1.5 {
		t.Errorf("got %+v, refunds %t, %v calls a second", orders, hasRefunds, c.CallsPerSecond())
	}
	if !c.CanShip("item") || c.CanShip("quantity") || c.CanShip("box") {
		t.Error("want shipping down to items only")
	}
	if got := c.Actions(); !slices.Equal(got, []string{"addMemo", "changeTracking", "decryptRecipient"}) {
		t.Errorf("got the actions %q", got)
	}
}

func TestCheckShop(t *testing.T) {
	c := must(connector.Parse(example(`{}`)))
	store := map[string]string{"store": "7"}
	wantError(t, c.CheckShop("", store, false), "")
	wantError(t, c.CheckShop("http://127.0.0.1:1/api", store, true), "")
	wantError(t, c.CheckShop("http://127.0.0.1:1/api", store, false), "baseUrl must start with https://")
	wantError(t, c.CheckShop("https://me:pw@market.example", store, false), "baseUrl must have no user")
	wantError(t, c.CheckShop("https://market.example/?key=1", store, false), "baseUrl must have no user")
	wantError(t, c.CheckShop("", nil, false), "params.store is required")
	wantError(t, c.CheckShop("", map[string]string{"store": "7", "zone": "UTC"}, false),
		`params.zone is not used by the connector, whose params are ["store" "timeZone"]`)
	wantError(t, c.CheckShop("", map[string]string{"store": "7", "timeZone": "Mars"}, false),
		"params.timeZone must be an IANA name")
	wantError(t, preset("vendure").CheckShop("", nil, false), "baseUrl must be a URL")
}

func TestCheckAction(t *testing.T) {
	c := preset("taobao")
	for input, want := range map[string]string{
		`{"orderId":"1","carrier":"SF","trackingNo":"1","newTrackingNo":"2"}`: "",
		`{"orderId":"1","carrier":"SF","newTrackingNo":null}`:                 "input.newTrackingNo is missing",
		`{"orderId":"1","carrier":["SF"],"newTrackingNo":"2"}`:                "input.carrier is an object or array",
		``:              "input.carrier is missing",
		`[]`:            "input must be a JSON object",
		`{"a":1,"a":2}`: "input must be a JSON object",
	} {
		wantError(t, c.CheckAction("changeTracking", []byte(input)), want)
	}
	wantError(t, c.CheckAction("lockOrder", nil), `no action "lockOrder"; its actions are ["changeAddress"`)
}

func FuzzParse(f *testing.F) {
	f.Add(example(`{}`))
	for _, name := range connector.Presets() {
		definition, _ := connector.Preset(name)
		f.Add(definition)
		f.Add([]byte(`{"extends":"` + name + `",` +
			`"errors":[null],"actions":{"a":{"expect":"b","then":{"expect":"c"}}}}`))
	}
	f.Fuzz(func(t *testing.T, definition []byte) {
		c, err := connector.Parse(definition)
		if err != nil {
			return
		}
		stream, found := c.Stream("orders")
		if c.CallsPerSecond() <= 0 || found && (stream.Resolution <= 0 || stream.MaxPageSize < 1) {
			t.Errorf("accepted %+v at %v calls a second", stream, c.CallsPerSecond())
		}
		for _, action := range c.Actions() {
			wantError(t, c.CheckAction(action, []byte(`1`)), "must be a JSON object")
			_ = c.CheckAction(action, nil)
		}
		_ = c.CheckShop("", nil, false)
	})
}
