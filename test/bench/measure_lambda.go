package main

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/lambda/gateway"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/test/bench/baseline/stock"
)

const (
	warmSamples   = 9
	handlerEvents = 10_000
	processEvents = 500
	// coldSamples is enough starts that one of them has to compact the counter.
	coldSamples = 45
)

func measureWarmLambda(ctx context.Context) ([]row, error) {
	handlers, err := measureHandlers(ctx)
	if err != nil {
		return nil, err
	}
	return withMeteredTable(ctx, func(table meteredTable) ([]row, error) {
		processes, err := measureWarmProcesses(ctx, table)
		return append(handlers, processes...), err
	})
}

// measureHandlers goes from an event's bytes to its reply's, which leaves out
// the polling that aws-lambda-go does for any handler.
func measureHandlers(ctx context.Context) ([]row, error) {
	generator, err := withRules(ctx, memstore.New())
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	_, ruleErr := generator.CreateRule(ctx, shopRule)
	usual, usualErr := gatewayEvent(leasedTraffic.request())
	unusual, unusualErr := gatewayEvent(shopRequest)
	ours, err := gateway.New(api.New(generator, slog.Default(), api.RightGenerate), gateway.Options{Log: log})
	if err := cmp.Or(ruleErr, usualErr, unusualErr, err); err != nil {
		return nil, err
	}

	invocation := &lambdacontext.LambdaContext{AwsRequestID: "8476a536-e9f4-11e8-9739-2dfe598c3fcd"}
	ctx = lambdacontext.NewContext(ctx, invocation)
	ownCPU := func() (time.Duration, error) { return cpuTime(), nil }
	typed := lambda.NewHandler(stock.Constant)
	runtime.GC()
	costs, err := interleavedMedians(warmSamples,
		perEvent(ctx, ours, usual, handlerEvents, ownCPU), perEvent(ctx, typed, usual, handlerEvents, ownCPU),
		perEvent(ctx, ours, unusual, handlerEvents, ownCPU), perEvent(ctx, typed, unusual, handlerEvents, ownCPU))
	if err != nil {
		return nil, err
	}
	return []row{
		{
			what: "Lambda, warm, leased: handler's CPU per event (baseline: typed, constant)",
			ours: costs[0], unit: " us", baseline: costs[1], target: atMost(0.5),
		},
		{
			what: "Lambda, warm, leased: the same, with a field and a bizDate",
			ours: costs[2], unit: " us", baseline: costs[3],
		},
	}, nil
}

func measureWarmProcesses(ctx context.Context, table meteredTable) ([]row, error) {
	var owned resources
	defer owned.close()
	event, err := gatewayEvent(leasedTraffic.request())
	if err != nil {
		return nil, err
	}
	var samplers []sampler
	for _, pkg := range []string{lambdabuild.Generate, baselines + "constant"} {
		binary, err := buildFunction(ctx, &owned, pkg, thisHost)
		if err != nil {
			return nil, err
		}
		function, err := startSandbox(ctx, &owned, binary, table)
		if err != nil {
			return nil, err
		}
		samplers = append(samplers, perEvent(ctx, function, event, processEvents, function.cpu))
	}
	costs, err := interleavedMedians(warmSamples, samplers...)
	if err != nil {
		return nil, err
	}
	return []row{{
		what: "Lambda, warm, leased: whole process's CPU per event, with polling",
		ours: costs[0], unit: " us", baseline: costs[1],
	}}, nil
}

// perEvent measures microseconds of CPU.
func perEvent(
	ctx context.Context, handler lambda.Handler, event []byte, events int, cpu func() (time.Duration, error),
) sampler {
	return func() (float64, error) {
		before, beforeErr := cpu()
		err := repeat(events, func() error { return deliver(ctx, handler, event) })
		after, afterErr := cpu()
		microseconds := float64(after-before) / float64(time.Microsecond)
		return microseconds / float64(events), cmp.Or(beforeErr, err, afterErr)
	}
}

func measureColdLambda(ctx context.Context) ([]row, error) {
	var owned resources
	defer owned.close()
	ours, oursErr := buildFunction(ctx, &owned, lambdabuild.Generate, thisHost)
	deployed, deployedErr := buildFunction(ctx, &owned, lambdabuild.Generate, lambdabuild.Lambda)
	plain, plainErr := buildFunction(ctx, &owned, baselines+"updateitem", thisHost)
	if err := cmp.Or(oursErr, deployedErr, plainErr); err != nil {
		return nil, err
	}
	oursFile, oursErr := os.Stat(ours)
	deployedFile, deployedErr := os.Stat(deployed)
	if err := cmp.Or(oursErr, deployedErr); err != nil {
		return nil, err
	}

	return withMeteredTable(ctx, func(table meteredTable) ([]row, error) {
		// These create the counters.
		if err := cmp.Or(table.issue(ctx, leasedTraffic, 1), table.issue(ctx, strictTraffic, 1)); err != nil {
			return nil, err
		}
		leased := coldStarts{binary: ours, traffic: leasedTraffic}
		strict := coldStarts{binary: ours, traffic: strictTraffic}
		baseline := coldStarts{binary: plain, traffic: leasedTraffic}
		costs, err := interleavedMedians(coldSamples,
			leased.on(ctx, table), baseline.on(ctx, table), strict.on(ctx, table))
		if err != nil {
			return nil, err
		}
		calls := slices.Sorted(slices.Values(slices.Concat(leased.calls, strict.calls)))
		return []row{
			{
				what: "Lambda, cold, leased: CPU to first reply (baseline: one UpdateItem)",
				ours: costs[0], unit: " ms", baseline: costs[1], target: atMost(1.2),
			},
			{
				what: "Lambda, cold, strict: CPU to first reply (same baseline)",
				ours: costs[2], unit: " ms", baseline: costs[1], target: atMost(1.2),
			},
			{what: "Lambda, cold: DynamoDB calls, median start", ours: calls[len(calls)/2], target: atMost(4)},
			{what: "Lambda, cold: DynamoDB calls, worst start", ours: calls[len(calls)-1], target: atMost(6)},
			{
				what: "Lambda, cold: peak memory",
				ours: max(leased.mostMegabytes, strict.mostMegabytes), unit: " MB", target: below(40),
			},
			{
				what: "Lambda: binary as deployed, " + lambdabuild.Lambda.Arch,
				ours: float64(deployedFile.Size()) / 1e6, unit: " MB", target: below(12),
			},
			{
				what: "Lambda: binary for this host, " + thisHost.Arch,
				ours: float64(oursFile.Size()) / 1e6, unit: " MB", target: below(12),
			},
		}, nil
	})
}

// coldStarts records the DynamoDB calls and the peak memory of a function's starts.
type coldStarts struct {
	binary        string
	traffic       traffic
	calls         []float64
	mostMegabytes float64
}

// on starts a new process for each sample, and measures its milliseconds of CPU.
func (c *coldStarts) on(ctx context.Context, table meteredTable) sampler {
	return func() (float64, error) {
		var owned resources
		defer owned.close()
		callsBefore := table.proxy.Counts().Calls
		event, eventErr := gatewayEvent(c.traffic.request())
		function, startErr := startSandbox(ctx, &owned, c.binary, table)
		if err := cmp.Or(eventErr, startErr); err != nil {
			return 0, err
		}
		if err := deliver(ctx, function, event); err != nil {
			return 0, err
		}
		cpu, cpuErr := function.cpu()
		megabytes, memoryErr := function.peakMegabytes()
		c.calls = append(c.calls, float64(table.proxy.Counts().Calls-callsBefore))
		c.mostMegabytes = max(c.mostMegabytes, megabytes)
		return float64(cpu) / float64(time.Millisecond), cmp.Or(cpuErr, memoryErr)
	}
}
