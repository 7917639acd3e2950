package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
)

// redisTurn is the requests in a turn, since redis-benchmark takes no duration.
const redisTurn = 40_000

// startRedis returns a contender that increments one key, synced before each reply.
func startRedis(ctx context.Context, shop *workshop, clients int) (contender, error) {
	directory, directoryErr := shop.directory()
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
		output, err := call("redis-benchmark", "--csv", "-c", strconv.Itoa(clients), "-n", strconv.Itoa(redisTurn), "INCR", "invoice")
		if err != nil {
			return 0, err
		}
		if err := scanAfter(strings.ReplaceAll(output, `","`, " "), "INCR invoice", &perSecond); err != nil {
			return 0, err
		}
		counted, err := call("redis-cli", "GETDEL", "invoice")
		if err == nil && counted != strconv.Itoa(redisTurn) {
			err = fmt.Errorf("the Redis key counted %s for %d replies", counted, redisTurn)
		}
		return perSecond, err
	}, shop.serve(server, listening(port))
}
