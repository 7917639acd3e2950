package codegen_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

// The fast path and batches print from stencils, and a strict call does not.
func TestEveryPathPrintsAlike(t *testing.T) {
	for _, words := range []string{
		`'A S:0 '号`, `S:6+"paddingChar":"〇","startAt":0`, `S:2+"letters":2`, `S:4+"letters":1`,
		`S:3+"alphabet":"0123456789ABCDEFGHJKMNPQRSTVWXYZ"`,
		`S:5 C:LUHN`, `'A S:0 C:MOD97_10`, `S:0+"startAt":"999999999999979000"`,
		`'7 C:MOD11_2+"over":[2,0] S:5 '号 +"separator":"·","letterCase":2`,
		`S:4+"letters":1 C:MOD97_10 C:MOD7+"over":[1]`,
	} {
		var generators []*ruletest.Process
		for _, strategy := range []codegen.Strategy{codegen.Strict, codegen.Leased, codegen.Leased} {
			p, rule := ruletest.Start(t, memstore.New()), notation(t, "P", words)
			rule.SeqStrategy = strategy
			p.Create(rule)
			generators = append(generators, p)
		}
		for range 3 {
			for _, batched := range generators[2].Batch(requestP, sized(7000, 400)).Codes {
				generators[0].Next("P", batched)
				got, err := generators[1].AppendCode(t.Context(), []byte("> "), "P")
				if err != nil || string(got) != "> "+batched {
					t.Fatalf("%s: got %q, %v; want %s", words, got, err, batched)
				}
			}
		}
	}
}

func TestAFastPathEndsWithItsSecondAndItsRule(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	rule := ruletest.Daily("P", codegen.Leased)
	rule.LeaseSize = 100
	rule = p.Create(rule)
	p.SetClock("2026-07-15T23:59:59.999+08:00")
	p.Next("P", "P202607150001", "P202607150002", "P202607150003")
	p.Pass(time.Millisecond)
	p.Next("P", "P202607160001", "P202607160002", "P202607160003")
	p.Pass(-time.Millisecond)
	p.Next("P", "P202607150004", "P202607150005")

	for i := range 10_000 { // enough that some share the fast path's slot
		other, err := p.ForTenant(fmt.Sprint(i))
		p.Must(err)
		_, err = other.Generate(t.Context(), requestP)
		ruletest.WantError(t, err, codegen.ErrRuleNotFound)
		p.Refuses(codegen.Request{RuleCode: fmt.Sprint(i)}, codegen.ErrRuleNotFound)
	}
	p.Edit(rule, func(r *codegen.Rule) { r.Status = codegen.Disabled })
	p.Refuses(requestP, codegen.ErrRuleDisabled)
}

func TestTheFastPathBatchesAndKeysShareABlock(t *testing.T) {
	g, err := codegen.New(memstore.New(), codegen.Options{TimeZone: "UTC"})
	if err == nil {
		_, err = g.CreateRule(t.Context(), ruletest.Rule("P", codegen.Leased, ruletest.Sequence(8, codegen.Global)))
	}
	if err != nil {
		t.Fatal(err)
	}
	issued := make([][]string, 6)
	var callers sync.WaitGroup
	for caller := range issued {
		callers.Go(func() {
			for turn := range sized(30_000, 5000) {
				var err error
				request, batch := requestP, codegen.Batch{Codes: make([]string, 1)}
				switch turn % 200 {
				case 0:
					batch, err = g.GenerateBatch(t.Context(), request, 7)
				case 100:
					request.IdempotencyKey = fmt.Sprint(caller, turn)
					fallthrough
				default:
					batch.Codes[0], err = g.Generate(t.Context(), request)
				}
				if err != nil {
					t.Error(err)
					return
				}
				issued[caller] = append(issued[caller], batch.Codes...)
			}
		})
	}
	callers.Wait()

	seen := map[string]bool{}
	for _, codes := range issued {
		for _, code := range codes {
			if seen[code] {
				t.Fatalf("%s was issued twice", code)
			}
			seen[code] = true
		}
	}
	if audit, err := g.Audit(t.Context(), "P", "GLOBAL", ""); err != nil || int(audit.Leased) > len(seen)+len(seen)/19 {
		t.Errorf("%d codes took %+v, %v", len(seen), audit.Tally, err)
	}
}

func TestEveryPathRefusesABadRetryKey(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	rule := ruletest.Rule("P", codegen.Leased, ruletest.Sequence(2, codegen.Global))
	rule.LeaseSize = 50
	p.Create(rule)
	expectRefusals := func() {
		t.Helper()
		for _, key := range []string{" ", "\u3000", "a\nb", "\xff", strings.Repeat("k", 257)} {
			p.Refuses(codegen.Request{RuleCode: "P", RetryKey: key}, codegen.ErrBadRequest, "retryKey")
		}
	}
	expectRefusals()
	p.Next("P", "01", "02", "03") // The fast path is open now.
	expectRefusals()
	p.Gives(codegen.Request{RuleCode: "P", RetryKey: strings.Repeat("键", 256)}, "04")
}

func TestACheckDigitTakesTheRulesLetterCase(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	rule := notation(t, "P", `S:3+"startAt":77 C:MOD11_2 +"letterCase":2`)
	rule.SeqStrategy, rule.LeaseSize = codegen.Leased, 10
	p.Create(rule)
	p.Next("P", "0773", "0781", "079x")
}
