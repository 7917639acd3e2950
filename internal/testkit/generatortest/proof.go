package generatortest

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

// resetMonthly is an edit that is safe only if the rule has issued nothing.
func resetMonthly(r *codegen.Rule) { r.Segments[2] = sequence(4, codegen.Month) }

var proofTests = []generatorTest{
	{"of racing rules with the same codes, one is accepted", func(f fixture) {
		accepted := inParallel(f, 6, func(i int) (bool, error) {
			rule := ruletest.Rule(fmt.Sprint("R", i), codegen.Strict, text("ID"), sequence(3, codegen.Global))
			_, err := f.start().CreateRule(f.Context(), rule)
			if errors.Is(err, codegen.ErrMayRepeat) {
				return false, nil
			}
			return true, err
		})
		if winners := slices.DeleteFunc(accepted, func(won bool) bool { return !won }); len(winners) != 1 {
			f.Fatalf("%d rules were accepted", len(winners))
		}
	}},

	{"an edit counts on or is refused", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		rule := p.Create(ruletest.Daily(code, strategy))
		p.Batch(plain(code), 3)
		ruletest.WantError(f, f.start().TryEdit(rule, resetMonthly), codegen.ErrMayRepeat, "its version 1")
		p.Edit(rule, func(r *codegen.Rule) {
			r.Segments[2] = codegen.Sequence{ResetBy: codegen.Day, PaddingLen: 4, StartAt: new(codegen.Int(0))}
		})
		p.Next(code, code+"202607150004")
		p.Edit(rule, func(r *codegen.Rule) {
			r.SeqStrategy = ruletest.Strategies[1-slices.Index(ruletest.Strategies, strategy)]
		})
		p.Next(code, code+"202607150005")
	})},

	{"a process leaves a discarded version", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		stale, admin := f.start(), f.start()
		rule := stale.Create(ruletest.Daily(code, strategy))
		admin.Edit(rule, resetMonthly)
		admin.Next(code, code+"202607150001")
		stale.Next(code, code+"202607150002")
	})},

	{"an edit loses to a first use that races it", func(f fixture) {
		user, admin := f.start(), f.start()
		rule := user.Create(ruletest.Daily("P", codegen.Strict))
		admin.Intercept(func(call faultstore.Call) error {
			if call.Writes() {
				admin.Intercept(nil)
				user.Next("P", "P202607150001")
			}
			return call.Apply()
		})
		ruletest.WantError(f, admin.TryEdit(rule, resetMonthly), codegen.ErrMayRepeat)

		admin.Edit(rule, func(r *codegen.Rule) { r.Remark = "after an aborted save" })
		history, err := f.start().RuleHistory(f.Context(), rule.ID)
		if err != nil || len(history) != 2 || history[1].Version != 2 || history[1].Remark == "" {
			f.Fatalf("got %+v, %v", history, err)
		}
		f.start().Next("P", "P202607150002")
	}},

	{"an edit that dies at any step repeats nothing", func(f fixture) {
		for step, died := 1, true; died; step++ {
			code := fmt.Sprint("R", step)
			user, dying := f.start(), f.start()
			rule := user.Create(ruletest.Daily(code, codegen.Strict))
			dying.Intercept(dieAfter(step))
			died = dying.TryEdit(rule, resetMonthly) != nil

			user.Next(code, code+"202607150001")
			_, err := f.start().Rule(f.Context(), rule.ID)
			user.Must(err)
			f.start().Next(code, code+"202607150002")
		}
	}},

	{"an old version takes no number below those it was proven for", func(f fixture) {
		stale, admin := f.start(), f.start()
		from := func(first codegen.Int) codegen.Sequence {
			return codegen.Sequence{ResetBy: codegen.Year, PaddingLen: 2, StartAt: &first}
		}
		rule := stale.Create(ruletest.Rule("P", codegen.Strict, text("A"), date("yyyy"), from(50)))
		stale.Next("P", "A202650")
		admin.Edit(rule, func(r *codegen.Rule) { r.Segments[0], r.Segments[2] = text("B"), from(1) })
		admin.Gives(dated("P", "2027-01-01"), "B202701")
		stale.Gives(dated("P", "2027-01-01"), "B202702")
	}},

	{"a replay keeps random parts and fields", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		p.Create(ruletest.Rule(code, strategy, text(code),
			codegen.BizField{Field: "shop"}, sequence(3, codegen.Global), codegen.Random{Length: 12}))
		for turn := range 3 {
			params := codegen.Params{"shop": "东"}
			request := codegen.Request{RuleCode: code, IdempotencyKey: fmt.Sprint(turn), BizParams: params}
			first := p.Batch(request, 30).Codes
			p.Pass(time.Second)
			again := f.start().Batch(request, 30).Codes
			if !slices.Equal(again, first) || first[0][7:] == first[1][7:] {
				f.Fatalf("got %v, then %v", first, again)
			}
		}
	})},

	{"each field value can have its own counter", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		rule := ruletest.Rule(code, strategy, codegen.BizField{Field: "client", OwnCounter: true},
			date("yyyy"), sequence(3, codegen.Year), codegen.Suffix{Value: code})
		rule.Separator, rule.LetterCase = "-", codegen.Upper
		p.Create(rule)
		client := func(name, bizDate string) codegen.Request {
			return codegen.Request{RuleCode: code, BizParams: codegen.Params{"client": name}, BizDate: bizDate}
		}
		p.Gives(client("A", ""), "A-2026-001-"+code)
		p.Refuses(plain(code), codegen.ErrBadRequest, "bizParams.client is required")
		p.Gives(client("a", ""), "A-2026-002-"+code)
		p.Gives(client("A", "2027-01-01"), "A-2027-001-"+code)
		for _, other := range []string{"B", "-", "%2D", "A#", "A/B", "A%2FB", "2026#A"} {
			p.Gives(client(other, ""), other+"-2026-001-"+code)
		}
	})},

	{"a preview takes no number", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		rule := ruletest.Daily(code, strategy)
		rule.LeaseSize = 10
		p.Create(rule)
		for _, want := range []string{code + "202607150001", code + "202607150002"} {
			for range 5 {
				if got, err := p.Preview(f.Context(), plain(code)); err != nil || got.Code != want {
					f.Fatalf("got %+v, %v; want %s", got, err, want)
				}
			}
			p.Next(code, want)
		}
	})},
}
