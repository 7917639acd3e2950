package main

import (
	"context"
	_ "embed"
	"encoding/json/v2"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

//go:embed wrk.lua
var wrkScript []byte

// load is clients that each send a request as soon as their last is answered.
type load struct {
	clients int
	request codegen.Request
	// keys, unless it is noKeys, gives every request a new idempotency key.
	keys keyOrder
}

// keyOrder matters to the embedded store, where consecutive keys lie close together.
type keyOrder string

const (
	noKeys          keyOrder = ""
	consecutiveKeys keyOrder = "consecutive"
	randomKeys      keyOrder = "random"
)

// wrk runs the HTTP load generator of that name. Its value is the path of its script.
type wrk string

func newWrk(owned *resources) (wrk, error) {
	directory, err := owned.directory()
	if err != nil {
		return "", err
	}
	script := filepath.Join(directory, "wrk.lua")
	return wrk(script), os.WriteFile(script, wrkScript, 0o600)
}

// send keeps up a load for a second, and fails if any request does.
func (w wrk) send(ctx context.Context, port string, l load) (replies int64, result throughput, err error) {
	body, err := json.Marshal(l.request)
	if err != nil {
		return 0, result, err
	}
	address := urlOf(port) + wire.GeneratePath
	args := []string{
		"--threads=1", "--duration=1s", "--connections=" + strconv.Itoa(l.clients), "--script=" + string(w),
		address, "--", string(body),
	}
	if l.keys != noKeys {
		args = append(args, strconv.FormatInt(rand.Int64N(1<<50), 10), string(l.keys))
	}
	output, err := outputOf(isolated(ctx, "wrk", args...))
	if err != nil {
		return 0, result, err
	}
	var failures, microseconds, p99 int64
	if err := scanAfter(output, "totals:", &replies, &failures, &microseconds, &p99); err != nil {
		return 0, result, err
	}
	if failures > 0 || replies == 0 {
		return 0, result, fmt.Errorf("requests failed:\n%s", output)
	}
	return replies, throughput{float64(replies) / float64(microseconds) * 1e6, float64(p99) / 1000}, nil
}
