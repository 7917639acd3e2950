package codegen_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

// The clock stands still, and there are enough requests that many share a slot.
func TestACachedSourceServesOnlyItsRuleDateAndFields(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	create := func(code string) {
		p.Create(ruletest.Rule(code, codegen.Leased, ruletest.Text(code), ruletest.Date("yyyyMMdd"),
			codegen.BizField{Field: "shop", Length: 4, OwnCounter: true}, ruletest.Sequence(1, codegen.Day)))
	}
	expectFirst := func(code, day string, shop int) {
		t.Helper()
		date, err := time.Parse("20060102", day)
		p.Must(err)
		params := codegen.Params{"shop": fmt.Sprintf("%04d", shop)}
		request := codegen.Request{RuleCode: code, BizDate: date.Format(time.DateOnly), BizParams: params}
		p.Gives(request, code+day+params["shop"]+"1")
	}
	create("P")
	for i := range 500 {
		expectFirst("P", "20260715", i)
		expectFirst("P", time.Date(2030, 1, i, 0, 0, 0, 0, time.UTC).Format("20060102"), 0)
		code := fmt.Sprintf("R%03d", i)
		create(code)
		expectFirst(code, "20260715", 0)
	}
}

func TestACachedSourceEndsWithItsSecond(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	rule := ruletest.Rule("P", codegen.Leased, ruletest.Date("yyyyMMdd"),
		codegen.BizField{Field: "shop", Length: 1}, ruletest.Sequence(1, codegen.Day))
	rule.LeaseSize = 9
	p.Create(rule)
	request := codegen.Request{RuleCode: "P", BizParams: codegen.Params{"shop": "A"}}
	p.SetClock("2026-07-15T23:59:59.999+08:00")
	p.Gives(request, "20260715A1")
	p.Pass(time.Millisecond)
	p.Gives(request, "20260716A1")
	p.Pass(-time.Millisecond)
	p.Gives(request, "20260715A2")
}
