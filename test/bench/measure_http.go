package main

import (
	"cmp"
	"context"
	"net"

	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	httpClients = 32
	httpSamples = 5
)

// shopRule and shopRequest differ from the usual ones, to expose code that is fast only for those.
var (
	shopRule = ruletest.Rule("SHOP_RECEIPT", codegen.Leased,
		ruletest.Text("收据"), codegen.BizField{Field: "shop", Pattern: "[A-Z]{2}[0-9]{2}", OwnCounter: true},
		ruletest.Date("yyMM"), ruletest.Sequence(9, codegen.Month))
	shopRequest = codegen.Request{
		RuleCode:  shopRule.RuleCode,
		BizParams: codegen.Params{"shop": "SH01", "till": "7"},
		BizDate:   "2026-07-15",
	}
)

func measureLeasedHTTP(ctx context.Context) ([]row, error) {
	if err := needPrograms("wrk", "wrk"); err != nil {
		return nil, err
	}
	var owned resources
	defer owned.close()
	ours, err := startCodegenServer(ctx, &owned, 0)
	if err != nil {
		return nil, err
	}
	usual := load{clients: httpClients, request: leasedTraffic.request()}
	bare, err := startBare(ctx, &owned, ours.wrk, usual)
	if err != nil {
		return nil, err
	}
	rates, err := interleavedMedians(httpSamples, ours.under(ctx, usual).rate(nil), bare,
		ours.under(ctx, load{clients: httpClients, request: shopRequest}).rate(nil))
	if err != nil {
		return nil, err
	}
	return []row{
		{
			what: "HTTP, leased, 32 clients (baseline: bare net/http)",
			ours: rates[0], unit: "/s", baseline: rates[1], target: atLeast(0.9),
		},
		{
			what: "HTTP, leased, with a field and a bizDate (same baseline)",
			ours: rates[2], unit: "/s", baseline: rates[1],
		},
	}, nil
}

func startBare(ctx context.Context, owned *resources, sender wrk, l load) (sampler, error) {
	binary, buildErr := owned.build(ctx, baselines+"barehttp")
	port, portErr := freePort()
	if err := cmp.Or(buildErr, portErr); err != nil {
		return nil, err
	}
	return func() (float64, error) {
		_, result, err := sender.send(ctx, port, l)
		return result.perSecond, err
	}, owned.serve(isolated(ctx, binary, net.JoinHostPort(loopback, port)), listening(port))
}
