package codegen_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

var eastShop = codegen.Request{RuleCode: "P", BizParams: codegen.Params{"shop": "E"}}

// startShops returns a process that has issued E1 to E3, and has the source of the next cached.
func startShops(t *testing.T, store codegen.Store) (*ruletest.Process, codegen.Rule) {
	t.Helper()
	p := ruletest.Start(t, store)
	rule := ruletest.Rule("P", codegen.Leased,
		codegen.BizField{Field: "shop", Length: 1, OwnCounter: true}, ruletest.Sequence(0, codegen.Global))
	rule.LeaseSize = 100
	rule = p.Create(rule)
	for _, want := range []string{"E1", "E2", "E3"} {
		p.Gives(eastShop, want)
	}
	return p, rule
}

func disable(rule *codegen.Rule) { rule.Status = codegen.Disabled }

// A batch always takes the full path.
func TestEveryPathPrintsDatesAndFieldsAlike(t *testing.T) {
	for _, words := range []string{
		`D:yyyyMMdd B:shop+"length":2,"ownCounter":true S:0:DAY`,
		`S:4 B:shop+"length":2 B:till+"length":1 +"separator":"·","letterCase":1`,
		`B:till+"length":1,"ownCounter":true S:3 B:shop+"length":2,"ownCounter":true C:MOD97_10`,
		`D:yyyyMMdd S:3:DAY C:LUHN`,
	} {
		single, batched := ruletest.Start(t, memstore.New()), ruletest.Start(t, memstore.New())
		rule := notation(t, "P", words)
		rule.SeqStrategy, rule.LeaseSize = codegen.Leased, 20
		single.Create(rule)
		batched.Create(rule)
		for i := range 900 {
			request := codegen.Request{
				RuleCode:  []string{"P", "p"}[i%2],
				BizDate:   []string{"", "2026-12-31", "2026-12-31T00:00:00Z", "2026-12-31T20:00:00Z", ""}[i%5],
				BizParams: codegen.Params{"shop": []string{"ea", "EA", "we"}[i%3], "till": fmt.Sprint(i % 7 % 2)},
			}
			single.Gives(request, batched.Batch(request, 1).Codes[0])
		}
	}
}

func TestEveryPathRefusesDatesAndFieldsAlike(t *testing.T) {
	p, _ := startShops(t, memstore.New())
	crowded := codegen.Params{"shop": "E"}
	for i := range 64 {
		crowded[fmt.Sprint(i)] = ""
	}
	for _, request := range []codegen.Request{
		{BizParams: crowded},
		{BizParams: codegen.Params{"shop": "E", "note": "\x00"}},
		{BizParams: codegen.Params{"shop": "E", "note": "\x7f"}},
		{BizParams: codegen.Params{"shop": "E", "note": strings.Repeat("n", 1025)}},
		{BizParams: codegen.Params{"shop": "E", "": "n"}},
		{BizParams: codegen.Params{"Shop": "E"}},
		{BizParams: codegen.Params{"shop": "EE"}},
		{BizParams: eastShop.BizParams, BizDate: "2026-02-30"},
		{BizParams: eastShop.BizParams, BizDate: "0001-01-01"},
		{BizParams: eastShop.BizParams, RetryKey: " "},
		{BizParams: eastShop.BizParams, IdempotencyKey: " "},
	} {
		request.RuleCode = "P"
		_, want := p.GenerateBatch(t.Context(), request, 1)
		code, err := p.Generate(t.Context(), request)
		if !errors.Is(err, codegen.ErrBadRequest) || want == nil || err.Error() != want.Error() {
			t.Errorf("%.80s: got %q, %v; want %v", fmt.Sprint(request), code, err, want)
		}
	}
	p.Gives(codegen.Request{RuleCode: "P", BizParams: codegen.Params{"shop": "E", "note": "a\nb"}}, "E4")
}

func TestACachedSourceServesOnlyItsTenantAndRule(t *testing.T) {
	p, _ := startShops(t, memstore.New())
	for i := range 10_000 { // enough that some share the rule's slot
		other, err := p.ForTenant(fmt.Sprint(i))
		p.Must(err)
		_, err = other.Generate(t.Context(), eastShop)
		ruletest.WantError(t, err, codegen.ErrRuleNotFound)
		otherRule := codegen.Request{RuleCode: strconv.FormatInt(int64(100+i), 36), BizParams: eastShop.BizParams}
		p.Refuses(otherRule, codegen.ErrRuleNotFound)
	}
}

func TestACachedSourceEndsWithAnEdit(t *testing.T) {
	t.Run("here", func(t *testing.T) {
		p, rule := startShops(t, memstore.New())
		p.Edit(rule, disable)
		p.Refuses(eastShop, codegen.ErrRuleDisabled)
	})
	t.Run("here, after the rule left the cache", func(t *testing.T) {
		p, rule := startShops(t, memstore.New())
		p.EvictRules()
		p.Edit(rule, disable)
		p.Refuses(eastShop, codegen.ErrRuleDisabled)
	})
	t.Run("elsewhere", func(t *testing.T) {
		store := memstore.New()
		p, rule := startShops(t, store)
		ruletest.Start(t, store).Edit(rule, disable)
		// The rule is due to be read again within the source's second.
		p.Pass(codegen.RefreshAfter - time.Millisecond)
		p.Gives(eastShop, "E4")
		p.Pass(time.Millisecond)
		p.Refuses(eastShop, codegen.ErrRuleDisabled)
	})
}

func TestABlockEndsWhenTheClockStepsFarBack(t *testing.T) {
	p, _ := startShops(t, memstore.New())
	p.Pass(-time.Hour)
	p.Gives(eastShop, "E101")
}
