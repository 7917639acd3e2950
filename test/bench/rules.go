package main

import (
	"context"
	"time"

	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

// The rules that most rows use: a prefix, the date and 10 digits.
var (
	leasedRule = dailyRule("ORDER_CODE", "ORD", codegen.Leased)
	strictRule = dailyRule("INVOICE_CODE", "INV", codegen.Strict)
)

func dailyRule(code, prefix string, strategy codegen.Strategy) codegen.Rule {
	return ruletest.Rule(code, strategy,
		ruletest.Text(prefix), ruletest.Date("yyyyMMdd"), ruletest.Sequence(10, codegen.Day))
}

// newGenerator returns a cold generator. A nil clock means the real one.
func newGenerator(store codegen.Store, clock func() time.Time) (*codegen.Generator, error) {
	return codegen.New(store, codegen.Options{TimeZone: "UTC", Now: clock})
}

// withRules returns a generator that has created leasedRule and strictRule.
func withRules(ctx context.Context, store codegen.Store) (*codegen.Generator, error) {
	generator, err := newGenerator(store, nil)
	if err != nil {
		return nil, err
	}
	for _, rule := range []codegen.Rule{leasedRule, strictRule} {
		if _, err := generator.CreateRule(ctx, rule); err != nil {
			return nil, err
		}
	}
	return generator, nil
}
