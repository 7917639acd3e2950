package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/client"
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
	ours, err := startCodegenServer(ctx, &owned)
	if err != nil {
		return nil, err
	}
	usual := load{clients: httpClients, request: leasedTraffic.request()}
	bare, err := startBare(ctx, &owned, ours.wrk, usual)
	if err != nil {
		return nil, err
	}
	rates, err := interleavedMedians(httpSamples, ours.under(ctx, usual), bare,
		ours.under(ctx, load{clients: httpClients, request: shopRequest}))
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

func measureStrictHTTP(ctx context.Context) ([]row, error) {
	postgresPrograms, err := findPostgres()
	redisErr := needPrograms("redis-server", "redis-server", "redis-benchmark", "redis-cli")
	if err := errors.Join(err, needPrograms("wrk", "wrk"), redisErr); err != nil {
		return nil, err
	}
	var owned resources
	defer owned.close()
	ours, oursErr := startCodegenServer(ctx, &owned)
	gapless, postgresErr := startPostgres(ctx, &owned, postgresPrograms, httpClients)
	increment, redisErr := startRedis(ctx, &owned, httpClients)
	if err := errors.Join(oursErr, postgresErr, redisErr); err != nil {
		return nil, err
	}
	request := strictTraffic.request()
	rates, err := interleavedMedians(httpSamples,
		ours.under(ctx, load{clients: httpClients, request: request}), gapless,
		ours.under(ctx, load{clients: httpClients, request: request, keys: consecutiveKeys}), increment,
		ours.under(ctx, load{clients: httpClients, request: request, keys: randomKeys}))
	if err != nil {
		return nil, err
	}
	alone, err := ours.under(ctx, load{clients: 1, request: request})()
	return []row{
		{
			what: "HTTP, strict, synced, 32 clients (baseline: PostgreSQL)",
			ours: rates[0], unit: "/s", baseline: rates[1], target: atLeast(10),
		},
		{
			what: "HTTP, strict with consecutive keys, synced, 32 clients (baseline: PostgreSQL)",
			ours: rates[2], unit: "/s", baseline: rates[1], target: atLeast(5),
		},
		{
			what: "HTTP, strict with random keys, synced, 32 clients (baseline: PostgreSQL)",
			ours: rates[4], unit: "/s", baseline: rates[1], target: atLeast(5),
		},
		{what: "HTTP, strict, synced, 32 clients (baseline: Redis)", ours: rates[0], unit: "/s", baseline: rates[3]},
		{what: "HTTP, strict, synced, 1 client", ours: alone, unit: "/s"},
	}, err
}

func startBare(ctx context.Context, owned *resources, sender wrk, l load) (sampler, error) {
	binary, buildErr := owned.build(ctx, baselines+"barehttp")
	port, portErr := freePort()
	if err := cmp.Or(buildErr, portErr); err != nil {
		return nil, err
	}
	return func() (float64, error) {
		_, perSecond, err := sender.send(ctx, port, l)
		return perSecond, err
	}, owned.serve(isolated(ctx, binary, net.JoinHostPort(loopback, port)), listening(port))
}

// codegenServer is `codegen serve` on an embedded store.
type codegenServer struct {
	port   string
	client *client.Client
	wrk    wrk
}

func startCodegenServer(ctx context.Context, owned *resources) (*codegenServer, error) {
	binary, buildErr := owned.build(ctx, commandPackage)
	data, dataErr := owned.directory()
	sender, wrkErr := newWrk(owned)
	port, portErr := freePort()
	caller, clientErr := client.New(urlOf(port), client.Options{})
	if err := cmp.Or(buildErr, dataErr, wrkErr, portErr, clientErr); err != nil {
		return nil, err
	}
	server := isolated(ctx, binary, "serve",
		"--data", data, "--time-zone", "UTC", "--addr", net.JoinHostPort(loopback, port))
	if err := owned.serve(server, listening(port)); err != nil {
		return nil, err
	}
	for _, rule := range []codegen.Rule{leasedRule, strictRule, shopRule} {
		if _, err := caller.CreateRule(ctx, rule); err != nil {
			return nil, err
		}
	}
	return &codegenServer{port, caller, sender}, nil
}

// under measures replies a second. It takes a code before and after each sample,
// to check that every reply took a number.
func (s *codegenServer) under(ctx context.Context, l load) sampler {
	return func() (float64, error) {
		before, beforeErr := s.client.GenerateBatch(ctx, l.request, 1)
		replies, perSecond, loadErr := s.wrk.send(ctx, s.port, l)
		after, afterErr := s.client.GenerateBatch(ctx, l.request, 1)
		if err := cmp.Or(beforeErr, loadErr, afterErr); err != nil {
			return 0, err
		}
		if after.ResetKey != before.ResetKey {
			// The day changed during the sample, so take another.
			return s.under(ctx, l)()
		}
		// Each client leaves a request unanswered at the end of a sample, both this one and the one before.
		taken := int64(after.Sequences[0]-before.Sequences[0]) - 1
		if taken < replies || taken > replies+2*int64(l.clients) {
			return 0, fmt.Errorf("%s: %d numbers were taken for %d replies", l.request.RuleCode, taken, replies)
		}
		return perSecond, nil
	}
}
