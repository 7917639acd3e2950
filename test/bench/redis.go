package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
)

// redisRequests is the number of requests in a sample, since redis-benchmark takes no duration.
const redisRequests = 40_000

// redisScript does what a keyed strict request does: it looks up the key, counts,
// stores the code under the key, and appends to a ledger.
const redisScript = `
local code = redis.call('GET', KEYS[1])
if code then return code end
code = string.format('INV20260715%010d', redis.call('INCR', 'invoice'))
redis.call('SET', KEYS[1], code)
redis.call('XADD', 'ledger', '*', 'key', KEYS[1], 'code', code)
return code`

// redisServer syncs its log before each reply.
type redisServer struct {
	port string
	// script is the digest of redisScript.
	script string
}

// startRedis returns a server that holds so many keys already.
func startRedis(ctx context.Context, owned *resources, keys int) (*redisServer, error) {
	directory, directoryErr := owned.directory()
	port, portErr := freePort()
	if err := cmp.Or(directoryErr, portErr); err != nil {
		return nil, err
	}
	// A rewrite of the log in the middle of a sample would slow down whoever is being measured.
	server := isolated(ctx, "redis-server", "--bind", loopback, "--port", port, "--dir", directory,
		"--appendonly", "yes", "--appendfsync", "always", "--save", "", "--auto-aof-rewrite-percentage", "0")
	if err := owned.serve(server, listening(port)); err != nil {
		return nil, err
	}
	r := &redisServer{port: port}
	var err error
	if r.script, err = r.call(ctx, "redis-cli", "SCRIPT", "LOAD", redisScript); err != nil {
		return nil, err
	}
	_, err = r.run(ctx, keys, "-P", "200")
	return r, err
}

func (r *redisServer) call(ctx context.Context, program string, args ...string) (string, error) {
	return outputOf(isolated(ctx, program, append([]string{"-h", loopback, "-p", r.port}, args...)...))
}

// run calls the script with new random keys, and checks that each call took a number.
func (r *redisServer) run(ctx context.Context, requests int, flags ...string) (throughput, error) {
	// redis-benchmark seeds from the time and its process id, so two runs can draw the same numbers.
	key := "__rand_int__-" + rand.Text()[:10] + "-__rand_int__"
	before, beforeErr := r.count(ctx)
	output, runErr := r.call(ctx, "redis-benchmark", append(flags, "--csv", "-n", strconv.Itoa(requests),
		"-r", "2000000000", "EVALSHA", r.script, "1", key)...)
	after, afterErr := r.count(ctx)
	if err := cmp.Or(beforeErr, runErr, afterErr); err != nil {
		return throughput{}, err
	}
	if after-before < requests {
		return throughput{}, fmt.Errorf("the Redis script counted %d for %d replies", after-before, requests)
	}
	// The columns are the command, the rate, and latencies: mean, least, 50%, 95%, 99% and most.
	var result throughput
	var unused float64
	err := scanAfter(strings.NewReplacer(`","`, " ", `"`, "").Replace(output), "-__rand_int__ ",
		&result.perSecond, &unused, &unused, &unused, &unused, &result.p99Milliseconds)
	return result, err
}

func (r *redisServer) count(ctx context.Context) (int, error) {
	count, err := r.call(ctx, "redis-cli", "INCRBY", "invoice", "0")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

func (r *redisServer) under(ctx context.Context, clients int) throughputSampler {
	return func() (throughput, error) { return r.run(ctx, redisRequests, "-c", strconv.Itoa(clients)) }
}
