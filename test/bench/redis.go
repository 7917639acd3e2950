package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
)

// redisRequests is the number of requests in a sample, since redis-benchmark takes no duration.
const redisRequests = 40_000

// startRedis returns a sampler that increments one key, synced before each reply.
func startRedis(ctx context.Context, owned *resources, clients int) (sampler, error) {
	directory, directoryErr := owned.directory()
	port, portErr := freePort()
	if err := cmp.Or(directoryErr, portErr); err != nil {
		return nil, err
	}
	call := func(program string, args ...string) (string, error) {
		return outputOf(isolated(ctx, program, append([]string{"-h", loopback, "-p", port}, args...)...))
	}
	server := isolated(ctx, "redis-server", "--bind", loopback, "--port", port, "--dir", directory,
		"--appendonly", "yes", "--appendfsync", "always", "--save", "")

	return func() (perSecond float64, err error) {
		output, err := call("redis-benchmark",
			"--csv", "-c", strconv.Itoa(clients), "-n", strconv.Itoa(redisRequests), "INCR", "invoice")
		if err != nil {
			return 0, err
		}
		if err := scanAfter(strings.ReplaceAll(output, `","`, " "), "INCR invoice", &perSecond); err != nil {
			return 0, err
		}
		counted, err := call("redis-cli", "GETDEL", "invoice")
		if err == nil && counted != strconv.Itoa(redisRequests) {
			err = fmt.Errorf("the Redis key counted %s for %d replies", counted, redisRequests)
		}
		return perSecond, err
	}, owned.serve(server, listening(port))
}
