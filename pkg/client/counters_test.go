package client_test

import (
	"fmt"
	"testing"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestAllCountersReadsEveryPageOnce(t *testing.T) {
	r, ctx := start(t), t.Context()
	rule := serial("INV", codegen.Strict)
	rule.Segments = append(rule.Segments, codegen.BizField{Field: "shop", Length: 3, OwnCounter: true})
	must(r.CreateRule(ctx, rule))(t)

	shops := 0
	for _, step := range []struct{ counters, pages int }{
		{0, 1},
		{wire.MaxPageSize, 1},
		{wire.MaxPageSize + 1, 2},
		{2*wire.MaxPageSize + 1, 3},
	} {
		for ; shops < step.counters; shops++ {
			params := codegen.Params{"shop": fmt.Sprintf("%03d", shops)}
			must(r.Generate(ctx, codegen.Request{RuleCode: "INV", BizParams: params}))(t)
		}
		r.inject()
		counters := must(r.AllCounters(ctx, "INV", ""))(t)
		distinct := map[string]bool{}
		for _, counter := range counters {
			distinct[counter.Name()] = true
		}
		equal(t, len(counters), step.counters)
		equal(t, len(distinct), step.counters)
		equal(t, int(r.requests.Load()), step.pages)
	}
}
