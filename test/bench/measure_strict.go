package main

import (
	"context"
	"errors"
)

const (
	// storedKeys is how many random keys the stores hold before they are measured.
	storedKeys  = 1_000_000
	manyClients = 256
)

// throughput is one sample of a server under load.
type throughput struct{ perSecond, p99Milliseconds float64 }

type throughputSampler func() (throughput, error)

// rate is the sampler of replies a second. If tails is not nil, it collects each
// sample's 99th percentile.
func (t throughputSampler) rate(tails *[]float64) sampler {
	return func() (float64, error) {
		result, err := t()
		if tails != nil {
			*tails = append(*tails, result.p99Milliseconds)
		}
		return result.perSecond, err
	}
}

func measureStrictHTTP(ctx context.Context) ([]row, error) {
	postgresPrograms, err := findPostgres()
	redisErr := needPrograms("redis-server", "redis-server", "redis-benchmark", "redis-cli")
	if err := errors.Join(err, needPrograms("wrk", "wrk"), redisErr); err != nil {
		return nil, err
	}
	var owned resources
	defer owned.close()
	ours, oursErr := startCodegenServer(ctx, &owned, storedKeys)
	gapless, postgresErr := startPostgres(ctx, &owned, postgresPrograms, httpClients)
	redis, redisErr := startRedis(ctx, &owned, storedKeys)
	if err := errors.Join(oursErr, postgresErr, redisErr); err != nil {
		return nil, err
	}
	strict := func(clients int, keys keyOrder) throughputSampler {
		return ours.under(ctx, load{clients: clients, request: strictTraffic.request(), keys: keys})
	}
	var oursTail, redisTail, oursManyTail, redisManyTail []float64
	rates, err := interleavedMedians(httpSamples,
		strict(httpClients, randomKeys).rate(&oursTail), redis.under(ctx, httpClients).rate(&redisTail),
		strict(httpClients, noKeys).rate(nil), gapless, strict(httpClients, consecutiveKeys).rate(nil),
		strict(manyClients, randomKeys).rate(&oursManyTail), redis.under(ctx, manyClients).rate(&redisManyTail))
	if err != nil {
		return nil, err
	}
	random, redisScript, keyless, postgres, consecutive := rates[0], rates[1], rates[2], rates[3], rates[4]
	alone, err := strict(1, randomKeys)()
	perSecond := func(what string, ours, baseline float64, target *target) row {
		return row{what: "HTTP, strict, synced, " + what, ours: ours, unit: "/s", baseline: baseline, target: target}
	}
	tail := func(what string, ours, baseline []float64) row {
		return row{what: "HTTP, strict, synced, " + what, ours: median(ours), unit: " ms", baseline: median(baseline)}
	}
	return []row{
		perSecond("random keys, 32 clients (baseline: Redis script)", random, redisScript, atLeast(0.75)),
		perSecond("random keys, 32 clients (baseline: PostgreSQL)", random, postgres, atLeast(9)),
		perSecond("consecutive keys, 32 clients (baseline: PostgreSQL)", consecutive, postgres, atLeast(5)),
		perSecond("no key, 32 clients (baseline: PostgreSQL)", keyless, postgres, atLeast(11)),
		perSecond("random keys, 256 clients (baseline: Redis script)", rates[5], rates[6], nil),
		perSecond("random keys, 1 client", alone.perSecond, 0, nil),
		tail("random keys, 32 clients: 99th percentile (baseline: Redis script)", oursTail, redisTail),
		tail("random keys, 256 clients: 99th percentile (baseline: Redis script)", oursManyTail, redisManyTail),
	}, err
}
