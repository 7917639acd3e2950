package generatortest

import (
	"fmt"
	"slices"
	"time"

	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

var keyTests = []generatorTest{
	{"a key replays whatever becomes of its rule", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		rule := p.Create(ruletest.Daily(code, strategy))
		request, first := keyed(code, "order-1"), code+"202607150001"
		p.Gives(request, first)
		for range 40 { // moves the key's entry to the ledger
			p.Batch(plain(code), 1)
		}
		for _, change := range []func(){
			func() { p.Pass(24 * time.Hour) },
			func() { p.Edit(rule, func(r *codegen.Rule) { r.Segments[0], r.TimeZone = text(code+"X"), "UTC" }) },
			func() {
				p.Edit(rule, func(r *codegen.Rule) {
					r.SeqStrategy = ruletest.Strategies[1-slices.Index(ruletest.Strategies, strategy)]
				})
			},
			func() { p.Edit(rule, func(r *codegen.Rule) { r.Status = codegen.Disabled }) },
			func() { p.Must(p.DeleteRule(f.Context(), rule.ID)) },
		} {
			change()
			for _, caller := range []*ruletest.Process{p, f.start()} {
				got := caller.Batch(request, 1)
				if got.Codes[0] != first || !got.Replayed || got.ResetKey != "20260715" {
					f.Fatalf("got %+v; want a replay of %s", got, first)
				}
			}
		}
		p.Refuses(keyed(code, "order-2"), codegen.ErrRuleNotFound)
		if counters, err := p.Counters(f.Context(), code, ""); err != nil || len(counters) != 1 {
			f.Fatalf("the replays left the counters %+v, %v", counters, err)
		}
	})},

	{"a key with another request is refused", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		p.Create(ruletest.Daily(code, strategy))
		request := codegen.Request{RuleCode: code, IdempotencyKey: "k", BizParams: codegen.Params{"a": "1", "b": "2"}}
		p.Gives(request, code+"202607150001")

		otherParams, otherDate := request, request
		otherParams.BizParams, otherDate.BizDate = codegen.Params{"a": "1", "b": "3"}, "2026-07-15"
		p.Refuses(otherParams, codegen.ErrKeyReused, `"k"`)
		p.Refuses(otherDate, codegen.ErrKeyReused)
		_, err := p.GenerateBatch(f.Context(), request, 2)
		ruletest.WantError(f, err, codegen.ErrKeyReused)
		p.Next(code, code+"202607150002")
	})},

	{"a replay costs no number, warm or cold", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		rule := ruletest.Daily(code, strategy)
		rule.LeaseSize = 5
		p.Create(rule)
		first := p.Batch(keyed(code, "k"), 3)
		for _, caller := range []*ruletest.Process{p, p, f.start()} {
			if again := caller.Batch(keyed(code, "k"), 3); first.Replayed || !slices.Equal(again.Codes, first.Codes) {
				f.Fatalf("got %+v, then %+v", first, again)
			}
		}
		p.Gives(keyed(code, "other"), code+"202607150004")
		p.Gives(keyed(code, "other"), code+"202607150004")
		p.Next(code, code+"202607150005", code+"202607150006")
	})},

	{"racers with one key get one code", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		f.start().Create(ruletest.Daily(code, strategy))
		codes := inParallel(f, 16, func(int) (string, error) {
			return f.start().Generate(f.Context(), keyed(code, "k"))
		})
		if len(slices.Compact(codes)) != 1 {
			f.Fatalf("got %v", codes)
		}
		if strategy == codegen.Strict {
			f.start().Next(code, code+"202607150002")
		}
	})},

	{"racers with one key take one batch", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		f.start().Create(ruletest.Daily(code, strategy))
		inParallel(f, 4, func(int) (codegen.Batch, error) {
			return f.start().GenerateBatch(f.Context(), keyed(code, "k"), 3000)
		})
		if next := f.start().Batch(plain(code), 1).Sequences[0]; next > 3001+3000/20 {
			f.Fatalf("the next number is %d", next)
		}
	})},

	{"retries of a request whose record cannot be stored do not drain a block", func(f fixture) {
		p := f.start()
		rule := ruletest.Daily("P", codegen.Leased)
		rule.LeaseSize = 10
		p.Create(rule)
		p.Next("P", "P202607150001")
		p.Intercept(func(call faultstore.Call) error {
			if call.Method == "Put" {
				return errCrash
			}
			return call.Apply()
		})
		for range 5 {
			p.Refuses(keyed("P", "k"), codegen.ErrInternal)
			_, err := p.GenerateBatch(f.Context(), keyed("P", "large"), 3000)
			ruletest.WantError(f, err, codegen.ErrInternal)
		}
		p.Next("P", "P202607150003")
		f.start().Next("P", "P202607150011")
	}},

	{"a retry finishes a strict call that died at any step", func(f fixture) {
		f.start().Create(ruletest.Daily("P", codegen.Strict))
		for step, died := 1, true; died; step++ {
			request := keyed("P", fmt.Sprint(step))
			dying := f.start()
			dying.Intercept(dieAfter(step))
			_, err := dying.Generate(f.Context(), request)
			died = err != nil
			f.start().Gives(request, fmt.Sprintf("P20260715%04d", step))
		}
	}},

	{"a disabled rule finishes only a request that is under way", func(f fixture) {
		p := f.start()
		rule := p.Create(ruletest.Daily("P", codegen.Strict))
		p.Intercept(func(call faultstore.Call) error {
			if call.Method == "Add" {
				return errCrash
			}
			return call.Apply()
		})
		p.Refuses(keyed("P", "prompt"), codegen.ErrInternal)
		p.Refuses(keyed("P", "tardy"), codegen.ErrInternal)
		p.Intercept(nil)
		p.Edit(rule, func(r *codegen.Rule) { r.Status = codegen.Disabled })
		p.Gives(keyed("P", "prompt"), "P202607150001")
		p.Pass(time.Hour)
		p.Refuses(keyed("P", "tardy"), codegen.ErrRuleDisabled)
		p.Edit(rule, func(r *codegen.Rule) { r.Status = codegen.Enabled })
		p.Gives(keyed("P", "tardy"), "P202607150002")
	}},
}

// dieAfter lets so many calls through, and loses the reply to the last.
func dieAfter(calls int) func(faultstore.Call) error {
	return func(call faultstore.Call) error {
		calls--
		if calls > 0 {
			return call.Apply()
		}
		if calls == 0 {
			_ = call.Apply() // its outcome is what the dying process never learns
		}
		return errCrash
	}
}
