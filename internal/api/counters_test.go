package api_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestPagingReachesEveryCounterOfALongList(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	shop := codegen.BizField{Field: "shop", Length: 4, OwnCounter: true}
	p.Create(ruletest.Rule("SHOP", codegen.Leased, shop, ruletest.Sequence(4, codegen.Global)))
	service := api.New(p.Generator, slog.New(slog.DiscardHandler), api.RightManage)
	shops := 0
	open := func(more int) {
		for range more {
			shops++
			p.Batch(codegen.Request{RuleCode: "SHOP", BizParams: codegen.Params{"shop": fmt.Sprintf("%04d", shops)}}, 1)
		}
	}
	expect := func(query, want string) {
		t.Helper()
		request := api.Request{Method: http.MethodGet, Path: wire.PageCountersPath, Query: "ruleCode=SHOP&" + query}
		if body := service.Serve(t.Context(), request).Body; !strings.Contains(body, want) {
			t.Fatalf("%s gave %s, want %s", query, body, want)
		}
	}

	open(1000)
	expect("pageNo=1", `"total":1000`)
	open(400)
	expect("pageNo=1", `"total":1001`)
	expect("pageNo=120", `"total":1201`)
	expect("pageNo=140", `"total":1400`)
	expect("pageNo=2147483647&pageSize=200", `"list":[],"total":1400`)
	expect("pageNo=3&resetKey=2026", `"total":0`)
	expect("after=GLOBAL%230100", `"list":[{"resetKey":"GLOBAL","counterId":"0101"`)
	expect("after=GLOBAL%230100", `"total":11`)
	expect("after=0100", `after is`)

	listening := httptest.NewServer(server.NewHandler(service, ""))
	defer listening.Close()
	caller, err := client.New(listening.URL, client.Options{})
	p.Must(err)
	all, err := caller.AllCounters(t.Context(), "SHOP", "")
	if err != nil || len(all) != shops || all[shops-1].CounterID != "1400" {
		t.Fatalf("got %d counters, %v", len(all), err)
	}
}
