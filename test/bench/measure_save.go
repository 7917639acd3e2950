package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

const crowdedTenant = 10_000

// crowdRule varies the place of the text that tells the rules apart.
func crowdRule(i int) codegen.Rule {
	code, date, serial := fmt.Sprint("RULE_", i), ruletest.Date("yyyyMMdd"), ruletest.Sequence(4, codegen.Day)
	mark := ruletest.Text(fmt.Sprint("R", i))
	rule := ruletest.Rule(code, codegen.Leased, [][]codegen.Segment{
		{mark, date, serial},
		{date, mark, ruletest.Sequence(0, codegen.Day)},
		{codegen.BizField{Field: "shop", Pattern: "[a-z]+", OwnCounter: true}, mark, date, serial},
	}[i%3]...)
	rule.Separator = "-"
	return rule
}

// fillTenant makes the rules in memory and copies their saves, which is far
// quicker than saving each to the store.
func fillTenant(ctx context.Context, store codegen.Store, rules int) error {
	copying, ctx := errgroup.WithContext(ctx)
	copying.SetLimit(8)
	memory := memstore.New()
	copySaves := func(_ context.Context, call faultstore.Call) error {
		err := call.Apply()
		if call.Writes() && strings.HasPrefix(call.Key.Partition, keyspace.Saves) {
			copying.Go(func() error {
				value, err := memory.Get(ctx, call.Key)
				if err != nil {
					return err
				}
				return store.Put(ctx, driver.Record{Key: call.Key, Value: value})
			})
		}
		return err
	}
	generator, err := newGenerator(faultstore.Store{Inner: memory, Intercept: copySaves}, nil)
	if err == nil {
		generator, err = generator.ForTenant("crowded")
	}
	for i := 0; i < rules && err == nil; i++ {
		_, err = generator.CreateRule(ctx, crowdRule(i))
	}
	return cmp.Or(copying.Wait(), err)
}

// measureSave goes around the proxy, whose CPU would count as ours.
func measureSave(ctx context.Context) ([]row, error) {
	return withMeteredTable(ctx, func(table meteredTable) (rows []row, err error) {
		if err := fillTenant(ctx, table.direct, crowdedTenant); err != nil {
			return nil, err
		}
		var calls atomic.Int64
		count := func(_ context.Context, call faultstore.Call) error {
			calls.Add(1)
			return call.Apply()
		}
		generator, err := newGenerator(faultstore.Store{Inner: table.direct, Intercept: count}, nil)
		if err == nil {
			generator, err = generator.ForTenant("crowded")
		}
		if err != nil {
			return nil, err
		}

		clashing, hostile := crowdRule(2), crowdRule(crowdedTenant+4)
		clashing.RuleCode = "CLASH"
		hostile.Segments = append(hostile.Segments,
			codegen.BizField{Field: "x", Pattern: `(\pL*){60}`, OwnCounter: true})
		for _, save := range []struct {
			what string
			rule codegen.Rule
			want error
		}{
			{"cold process", crowdRule(crowdedTenant), nil},
			{"warm process", crowdRule(crowdedTenant + 1), nil},
			{"refused, with a fix", clashing, codegen.ErrMayRepeat},
			{"hostile pattern", hostile, codegen.ErrBadRequest},
		} {
			calls.Store(0)
			runtime.GC()
			began := cpuTime()
			if _, err := generator.CreateRule(ctx, save.rule); !errors.Is(err, save.want) {
				return nil, fmt.Errorf("%s: got %w", save.what, cmp.Or(err, errors.New("no error")))
			}
			milliseconds := float64(cpuTime()-began) / float64(time.Millisecond)
			what := "Save among 10,000 rules, " + save.what + ": "
			rows = append(rows,
				row{what: what + "CPU", ours: milliseconds, unit: " ms", target: below(200)},
				row{what: what + "DynamoDB calls", ours: float64(calls.Load()), target: below(20)})
		}
		return rows, nil
	})
}
