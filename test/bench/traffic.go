package main

import (
	"context"
	"strconv"
	"sync/atomic"

	"github.com/codegen/codegen/pkg/codegen"
)

// traffic is a kind of request.
type traffic struct {
	name     string
	ruleCode string
	keyed    bool
}

var (
	leasedTraffic = traffic{"leased", leasedRule.RuleCode, false}
	strictTraffic = traffic{"strict", strictRule.RuleCode, false}
	keyedTraffic  = traffic{"strict with a key", strictRule.RuleCode, true}
)

var keysUsed atomic.Int64

// request never repeats a key, so that no row measures replays.
func (t traffic) request() codegen.Request {
	request := codegen.Request{RuleCode: t.ruleCode}
	if t.keyed {
		request.IdempotencyKey = "order-" + strconv.FormatInt(keysUsed.Add(1), 10)
	}
	return request
}

// on returns an operation that takes one code.
func (t traffic) on(ctx context.Context, generator *codegen.Generator) func() error {
	return func() error {
		_, err := generator.Generate(ctx, t.request())
		return err
	}
}
