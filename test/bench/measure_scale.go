package main

import (
	"context"
	"fmt"
	"net/http"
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
	// A probe is sampled for probeTime. A slow one goes on until it has
	// minProbeSamples samples, or has used up slowProbeTime.
	probeTime, slowProbeTime = 150 * time.Millisecond, 1500 * time.Millisecond
	// The upper limit keeps a probe that writes from changing the service's size by much.
	minProbeSamples, maxProbeSamples = 3, 99
)

// dimension is one way in which a service grows.
type dimension struct {
	unit     string
	ordinary int
	// embedded chooses the store in a file over the one in memory.
	embedded bool
	fill     func(context.Context, *sizedService) error
	probes   []probe
}

// probe is one operation. Its samples are numbered from 0, so that each can touch other data.
type probe struct {
	name   string
	growth float64
	run    func(ctx context.Context, s *sizedService, sample int) error
	// readsGrowth, if set, adds rows for the store calls made and the items read.
	readsGrowth float64
}

func (p probe) withReads(growth float64) probe {
	p.readsGrowth = growth
	return p
}

// route calls the API without HTTP, whose fixed cost would hide growth.
// The text is a GET's or DELETE's query, or else the body.
func route(name string, growth float64, path string, text func(s *sizedService, sample int) string) probe {
	var method string
	for _, known := range api.Routes() {
		if known.Path == path {
			method = known.Method
		}
	}
	return probe{name: name, growth: growth, run: func(ctx context.Context, s *sizedService, sample int) error {
		request := api.Request{Method: method, Path: path, Tenant: s.tenantOf(sample), Query: text(s, sample)}
		if method != http.MethodGet && method != http.MethodDelete {
			request.Query, request.Body = "", []byte(request.Query)
		}
		// A lookup or a parse that finds nothing succeeds too, but measures less.
		response := s.api.Serve(ctx, request)
		foundNothing := strings.HasSuffix(strings.TrimSpace(response.Body), `"data":null}`) ||
			strings.HasPrefix(response.Body, notValid)
		if response.Status != http.StatusOK || foundNothing {
			return fmt.Errorf("got %d %s", response.Status, response.Body)
		}
		return nil
	}}
}

const notValid = `{"code":0,"msg":"","data":{"valid":false`

// command runs the real command against the service's HTTP server.
func command(name string, growth float64, args func(s *sizedService, sample int) []string) probe {
	run := func(ctx context.Context, s *sizedService, sample int) error {
		_, err := outputOf(isolated(ctx, s.binary, append(args(s, sample), "--endpoint", s.url)...))
		return err
	}
	return probe{name: "codegen " + name, growth: growth, run: run}
}

func always(text string) func(*sizedService, int) string {
	return func(*sizedService, int) string { return text }
}

// ofItem formats the sample's item, which counts from 0.
func ofItem(format string) func(*sizedService, int) string {
	return func(s *sizedService, sample int) string { return fmt.Sprintf(format, s.pick(sample)) }
}

// ofOrdinal counts from 1, as ids and numbers do.
func ofOrdinal(format string) func(*sizedService, int) string {
	return func(s *sizedService, sample int) string { return fmt.Sprintf(format, s.pick(sample)+1) }
}

func words(line string) func(*sizedService, int) []string {
	return func(*sizedService, int) []string { return strings.Fields(line) }
}

func measureScale(ctx context.Context) (rows []row, err error) {
	var owned resources
	defer owned.close()
	binary, err := owned.build(ctx, commandPackage)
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
	var owned resources
	defer owned.close()
	var services [2]*sizedService
	for i, size := range []int{d.ordinary, 10 * d.ordinary} {
		services[i], err = newSizedService(&owned, d.embedded, size, binary)
		if err == nil {
			err = d.fill(ctx, services[i])
		}
		if err != nil {
			return nil, err
		}
	}
	for _, p := range d.probes {
		what := fmt.Sprintf("%d %s against %d, %s", 10*d.ordinary, d.unit, d.ordinary, p.name)
		measured, err := p.compare(ctx, services, what)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		rows = append(rows, measured...)
	}
	return rows, nil
}

// compare alternates between the small service and the large, and takes medians.
func (p probe) compare(ctx context.Context, services [2]*sizedService, what string) ([]row, error) {
	var times, calls, items [2][]float64
	for sample, began := 0, time.Now(); needsSample(sample, time.Since(began)); sample++ {
		for i, s := range services {
			s.reads.calls.Store(0)
			s.reads.items.Store(0)
			start := time.Now()
			if err := p.run(ctx, s, sample); err != nil {
				return nil, err
			}
			times[i] = append(times[i], float64(time.Since(start))/float64(time.Millisecond))
			calls[i] = append(calls[i], float64(s.reads.calls.Load()))
			items[i] = append(items[i], float64(s.reads.items.Load()))
		}
	}
	rows := []row{ratioRow(what, " ms", times, p.growth)}
	if p.readsGrowth != 0 {
		rows = append(rows,
			ratioRow(what+": store reads", "", calls, p.readsGrowth),
			ratioRow(what+": items read", "", items, p.readsGrowth))
	}
	return rows, nil
}

func needsSample(taken int, spent time.Duration) bool {
	return taken == 0 ||
		taken < minProbeSamples && spent < slowProbeTime ||
		taken < maxProbeSamples && spent < probeTime
}

// ratioRow compares the large service's median with the small one's. If that is
// 0, the target applies to the large figure itself.
func ratioRow(what, unit string, figures [2][]float64, growth float64) row {
	return row{what: what, ours: median(figures[1]), baseline: median(figures[0]), unit: unit, target: atMost(growth)}
}
