package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/api"
)

// The most that ten times the data may multiply a cost by.
const (
	// flat leaves room for deeper trees and colder processor caches.
	flat = 1.5
	// linear is for work on all the data. It tells that apart from quadratic, which is 100.
	linear = 20
)

const (
	// A probe takes turns for probeTime, or until it has had the fewest or used up slowProbeTime.
	probeTime, slowProbeTime = 150 * time.Millisecond, 1500 * time.Millisecond
	// A probe's turns are bounded, so that those which write leave the sizes much as they were.
	minProbeTurns, maxProbeTurns = 3, 99
)

// dimension is one way in which a service grows.
type dimension struct {
	unit     string
	ordinary int
	// embedded chooses the store in a file over the one in memory.
	embedded bool
	fill     func(context.Context, *world) error
	probes   []probe
}

// probe is one operation. Its turn counts from 0, so that each can touch other data.
type probe struct {
	name   string
	growth float64
	run    func(ctx context.Context, w *world, turn int) error
	// readsGrowth, if set, adds rows for the store calls made and the items read.
	readsGrowth float64
}

func (p probe) reading(growth float64) probe {
	p.readsGrowth = growth
	return p
}

// route calls the API without HTTP, whose fixed cost would flatter the ratio.
// The text is a GET's or DELETE's query, or else the body.
func route(name string, growth float64, path string, text func(w *world, turn int) string) probe {
	var method string
	for _, known := range api.Routes() {
		if known.Path == path {
			method = known.Method
		}
	}
	return probe{name: name, growth: growth, run: func(ctx context.Context, w *world, turn int) error {
		request := api.Request{Method: method, Path: path, Tenant: w.tenantOf(turn), Query: text(w, turn)}
		if method != http.MethodGet && method != http.MethodDelete {
			request.Query, request.Body = "", []byte(request.Query)
		}
		// A lookup or a parse that finds nothing succeeds too, but measures less.
		response := w.service.Serve(ctx, request)
		if response.Status != http.StatusOK || strings.HasSuffix(strings.TrimSpace(response.Body), `"data":null}`) || strings.HasPrefix(response.Body, notValid) {
			return fmt.Errorf("got %d %s", response.Status, response.Body)
		}
		return nil
	}}
}

const notValid = `{"code":0,"msg":"","data":{"valid":false`

// verb runs the real command against the world's server.
func verb(name string, growth float64, args func(w *world, turn int) []string) probe {
	return probe{name: "codegen " + name, growth: growth, run: func(ctx context.Context, w *world, turn int) error {
		_, err := outputOf(isolated(ctx, w.binary, append(args(w, turn), "--endpoint", w.url)...))
		return err
	}}
}

func always(text string) func(*world, int) string {
	return func(*world, int) string { return text }
}

// ofItem formats the turn's item, which counts from 0.
func ofItem(format string) func(*world, int) string {
	return func(w *world, turn int) string { return fmt.Sprintf(format, w.pick(turn)) }
}

// ofOrdinal counts from 1, as ids and numbers do.
func ofOrdinal(format string) func(*world, int) string {
	return func(w *world, turn int) string { return fmt.Sprintf(format, w.pick(turn)+1) }
}

func words(line string) func(*world, int) []string {
	return func(*world, int) []string { return strings.Fields(line) }
}

func measureScale(ctx context.Context) (rows []row, err error) {
	var shop workshop
	defer shop.close()
	binary, err := shop.build(ctx, "github.com/codegen/codegen/cmd/codegen")
	if err != nil {
		return nil, err
	}
	for _, d := range []dimension{manyRules, manyCounters, manyKeys, manyTenants} {
		measured, err := d.measure(ctx, binary)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.unit, err)
		}
		rows = append(rows, measured...)
	}
	return rows, nil
}

func (d dimension) measure(ctx context.Context, binary string) (rows []row, err error) {
	var shop workshop
	defer shop.close()
	var worlds [2]*world
	for i, size := range []int{d.ordinary, 10 * d.ordinary} {
		if worlds[i], err = newWorld(&shop, d.embedded, size, binary); err == nil {
			err = d.fill(ctx, worlds[i])
		}
		if err != nil {
			return nil, err
		}
	}
	for _, p := range d.probes {
		measured, err := p.compare(ctx, worlds, fmt.Sprintf("%d %s against %d, %s", 10*d.ordinary, d.unit, d.ordinary, p.name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		rows = append(rows, measured...)
	}
	return rows, nil
}

// compare alternates between the small world and the large, and takes medians.
func (p probe) compare(ctx context.Context, worlds [2]*world, what string) ([]row, error) {
	var times, calls, items [2][]float64
	for turn, began := 0, time.Now(); wantsTurn(turn, time.Since(began)); turn++ {
		for i, w := range worlds {
			w.reads.calls.Store(0)
			w.reads.items.Store(0)
			start := time.Now()
			if err := p.run(ctx, w, turn); err != nil {
				return nil, err
			}
			times[i] = append(times[i], float64(time.Since(start))/float64(time.Millisecond))
			calls[i], items[i] = append(calls[i], float64(w.reads.calls.Load())), append(items[i], float64(w.reads.items.Load()))
		}
	}
	rows := []row{ratioRow(what, " ms", times, p.growth)}
	if p.readsGrowth != 0 {
		rows = append(rows, ratioRow(what+": store reads", "", calls, p.readsGrowth), ratioRow(what+": items read", "", items, p.readsGrowth))
	}
	return rows, nil
}

func wantsTurn(had int, spent time.Duration) bool {
	return had == 0 || had < minProbeTurns && spent < slowProbeTime || had < maxProbeTurns && spent < probeTime
}

// ratioRow judges the large figure itself where the small one is 0.
func ratioRow(what, unit string, figures [2][]float64, growth float64) row {
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	return row{what: what, ours: median(figures[1]), baseline: median(figures[0]), unit: unit, target: atMost(growth)}
}
