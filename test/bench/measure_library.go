package main

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

const batchSize = 1000

// libraryRounds is how often each operation is timed. They alternate, and each reports its median.
const libraryRounds = 5

// untunedRule differs from leasedRule in every way that could matter to speed.
var untunedRule = func() codegen.Rule {
	rule := ruletest.Rule("发货单.east", codegen.Leased, ruletest.Date("YYYY'W'ww"),
		codegen.Sequence{ResetBy: codegen.Week, PaddingLen: 7, Letters: 2}, ruletest.Text("华东仓"))
	rule.Separator, rule.TimeZone = "/", "Asia/Shanghai"
	return rule
}()

func measureLibrary(ctx context.Context) ([]row, error) {
	generator, err := withRules(ctx, memstore.New())
	if err != nil {
		return nil, err
	}
	checked := dailyRule("CHECKED", "7", codegen.Leased)
	checked.Segments = append(checked.Segments, codegen.Check{Algorithm: "LUHN"})
	perShop := dailyRule("PER_SHOP", "SHOP", codegen.Leased)
	perShop.Segments = append(perShop.Segments, codegen.BizField{Field: "shop", Pattern: "[A-Z]+", OwnCounter: true})
	for _, rule := range []codegen.Rule{untunedRule, checked, perShop} {
		if _, err := generator.CreateRule(ctx, rule); err != nil {
			return nil, err
		}
	}

	var bare bareGenerator
	buffer := make([]byte, 0, 64)
	appending := func(ruleCode string) func() error {
		return func() (err error) {
			buffer, err = generator.AppendCode(ctx, buffer[:0], ruleCode)
			return err
		}
	}
	generating := func(request codegen.Request) func() error {
		return func() (err error) {
			bare.code, err = generator.Generate(ctx, request)
			return err
		}
	}
	eastShop := codegen.Request{RuleCode: perShop.RuleCode, BizParams: codegen.Params{"shop": "EAST"}}
	paths := []struct {
		what      string
		operation func() error
		codes     float64
		target    *target
	}{
		{"", bare.generate, 1, nil},
		{"appended to a buffer", appending(leasedRule.RuleCode), 1, atMost(0.45)},
		{"as a string", generating(leasedTraffic.request()), 1, atMost(0.75)},
		{"per code in a batch of 1,000", func() error {
			_, err := generator.GenerateBatch(ctx, leasedTraffic.request(), batchSize)
			return err
		}, batchSize, atMost(0.2)},
		{"appended; week, letters and Chinese text", appending(untunedRule.RuleCode), 1, nil},
		{"appended; with a check digit", appending(checked.RuleCode), 1, atMost(1)},
		{"as a string; a field with its own counter", generating(eastShop), 1, atMost(2.5)},
	}
	costs := make([][]callCost, len(paths))
	for round := range 1 + libraryRounds {
		for i, path := range paths {
			measured, err := timeRound(path.operation)
			if err != nil {
				return nil, err
			}
			// The first round warms up, as leases start small.
			if round > 0 {
				costs[i] = append(costs[i], measured)
			}
		}
	}

	medianCost := func(i int) callCost {
		slices.SortFunc(costs[i], func(a, b callCost) int { return cmp.Compare(a.nanoseconds, b.nanoseconds) })
		return costs[i][libraryRounds/2]
	}
	var rows []row
	for i := 1; i < len(paths); i++ {
		path := paths[i]
		rows = append(rows, row{
			what: "Library, leased, " + path.what,
			ours: medianCost(i).nanoseconds / path.codes, unit: " ns",
			baseline: medianCost(0).nanoseconds, target: path.target,
		})
	}
	// One code in 10,000 leaves the fast path, and that one allocates.
	return slices.Insert(rows, 1, row{
		what: "Library, leased, appended: allocations per code",
		ours: medianCost(1).allocations, target: below(0.001),
	}), nil
}

// bareGenerator is the least that a dated code takes: a clock reading, an atomic
// add, and a string of leasedRule's length from a cached prefix.
type bareGenerator struct {
	count atomic.Int64
	// at and code keep the compiler from dropping the work.
	at   time.Time
	code string
}

func (g *bareGenerator) generate() error {
	const tenDigits = 1_000_000_000
	var buffer [32]byte
	g.at = time.Now()
	g.code = string(strconv.AppendInt(append(buffer[:0], "ORD20260715"...), tenDigits+g.count.Add(1), 10))
	return nil
}

// callCost is the mean cost of one call.
type callCost struct {
	nanoseconds float64
	allocations float64
}

// timeRound calls the operation in a bare loop, which adds the least to its time.
func timeRound(operation func() error) (callCost, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	began, done := time.Now(), 0
	for ; time.Since(began) < 200*time.Millisecond; done += 1000 {
		if err := repeat(1000, operation); err != nil {
			return callCost{}, err
		}
	}
	elapsed := time.Since(began)
	runtime.ReadMemStats(&after)
	return callCost{
		nanoseconds: float64(elapsed) / float64(done),
		allocations: float64(after.Mallocs-before.Mallocs) / float64(done),
	}, nil
}
