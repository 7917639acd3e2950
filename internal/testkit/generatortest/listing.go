package generatortest

import (
	"slices"

	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

var listingTests = []generatorTest{
	{"CounterPage/gives the same list in pages of any size", func(f fixture) {
		p := f.start()
		p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Date("yyyy"),
			codegen.BizField{Field: "shop", Length: 1, OwnCounter: true}, ruletest.Sequence(4, codegen.Year)))
		want := []string{
			"2030#a", "2029##", "2029#a", "2029#b", "2029#c", "2029#店", "2028#b", "2027#a", "2026#a", "2026#z",
		}
		for _, name := range want {
			params := codegen.Params{"shop": name[5:]}
			p.Batch(codegen.Request{RuleCode: "P", BizDate: name[:4] + "-01-01", BizParams: params}, 1)
		}
		expect := func(query codegen.CounterQuery, want []string, wantTotal int) {
			f.Helper()
			query.RuleCode = "P"
			list, total, err := p.CounterPage(f.Context(), query)
			named := func(c codegen.CounterInfo, name string) bool { return c.Name() == name }
			if err != nil || total != wantTotal || !slices.EqualFunc(list, want, named) {
				f.Fatalf("%+v gave %v of %d, %v; want %v of %d", query, list, total, err, want, wantTotal)
			}
		}
		for _, limit := range []int{1, 2, 3, 5, 20} {
			for i, name := range want {
				expect(codegen.CounterQuery{Skip: i, Limit: limit}, want[i:min(i+limit, len(want))], len(want))
				rest := want[i+1:]
				query := codegen.CounterQuery{After: name, Limit: limit}
				expect(query, rest[:min(limit, len(rest))], min(limit+1, len(rest)))
			}
		}
		expect(codegen.CounterQuery{Skip: 50, Limit: 5}, nil, len(want))
		expect(codegen.CounterQuery{ResetKey: "2029", After: "2029#b", Limit: 5}, want[4:6], 2)
		for _, after := range []string{"2029", "2029#", "#a", "x#a", "2028#b"} {
			query := codegen.CounterQuery{RuleCode: "P", ResetKey: "2029", After: after, Limit: 5}
			_, _, err := p.CounterPage(f.Context(), query)
			ruletest.WantError(f, err, codegen.ErrBadRequest, "after is")
		}
	}},
}
