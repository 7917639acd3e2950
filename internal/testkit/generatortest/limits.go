package generatortest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

var limitTests = []generatorTest{
	{"a range is used to its last number", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		rule := ruletest.Rule(code, strategy, text(code), ruletest.Ranged(4, 9998, 9999))
		rule.LeaseSize = 100
		rule = p.Create(rule)
		_, err := p.GenerateBatch(f.Context(), plain(code), 3)
		ruletest.WantError(f, err, codegen.ErrExhausted, "fewer than 3")
		p.Next(code, code+"9998", code+"9999")
		for _, caller := range []*ruletest.Process{p, p, f.start()} {
			caller.Refuses(plain(code), codegen.ErrExhausted, "maxValue")
			caller.Refuses(keyed(code, "k"), codegen.ErrExhausted, "maxValue")
		}

		p.Edit(rule, func(r *codegen.Rule) { r.Segments[1] = ruletest.Ranged(4, 9998, 99999) })
		p.Gives(keyed(code, "k"), code+"10000")
	})},

	{"a counter can run from zero to 18 nines", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		p.Create(ruletest.Rule(code, strategy, text(code+"A"), ruletest.Ranged(2, 0, 99)))
		p.Next(code, code+"A00", code+"A01")
		highest := codegen.Sequence{StartAt: new(codegen.Int(999_999_999_999_999_999))}
		p.Create(ruletest.Rule(code+"2", strategy, text(code+"B"), highest))
		p.Next(code+"2", code+"B999999999999999999")
		p.Refuses(plain(code+"2"), codegen.ErrExhausted)
	})},

	{"a code that is too long takes no number", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		rule := ruletest.Rule(code, strategy, text(code), ruletest.Ranged(2, 99, 999))
		rule.TotalLength = 2
		_, err := p.CreateRule(f.Context(), rule)
		ruletest.WantError(f, err, codegen.ErrCodeTooLong, "need 3 characters", "totalLength")

		rule.TotalLength = 3
		rule = p.Create(rule)
		p.Next(code, code+"99")
		p.Refuses(plain(code), codegen.ErrCodeTooLong, "totalLength")
		p.Refuses(keyed(code, "k"), codegen.ErrCodeTooLong, "totalLength")
		p.Edit(rule, func(r *codegen.Rule) { r.TotalLength = 4 })
		p.Next(code, code+"100")
	})},

	{"parallel first calls of a day get exactly 1 to 50", func(f fixture) {
		warm := f.start()
		warm.Create(ruletest.Daily("P", codegen.Strict))
		codes := inParallel(f, 50, func(i int) (string, error) {
			if i%2 == 0 {
				return warm.Generate(f.Context(), plain("P"))
			}
			return f.start().Generate(f.Context(), plain("P"))
		})
		slices.Sort(codes)
		for i, code := range codes {
			if code != fmt.Sprintf("P20260715%04d", i+1) {
				f.Fatalf("got %v", codes)
			}
		}
	}},

	{"a write whose reply is lost leaves no gap", func(f fixture) {
		p := f.start()
		p.Create(ruletest.Daily("P", codegen.Strict))
		p.Intercept(func(call faultstore.Call) error {
			err := call.Apply()
			if call.Writes() && err == nil {
				return driver.ErrTransient
			}
			return err
		})
		p.Next("P", "P202607150001", "P202607150002")
		p.Gives(keyed("P", "k"), "P202607150003")
	}},

	{"a write that arrives after its entry has left the counter is refused", func(f fixture) {
		p := f.start()
		p.Create(ruletest.Daily("P", codegen.Strict))
		var late func() error
		p.Intercept(func(call faultstore.Call) error {
			if call.Method == "Add" && late == nil {
				late = call.Apply
				return driver.ErrTransient
			}
			return call.Apply()
		})
		for number := 1; number <= 40; number++ {
			p.Next("P", fmt.Sprintf("P20260715%04d", number))
			if err := late(); !errors.Is(err, driver.ErrConditionFailed) {
				f.Fatalf("the late write gave %v; it must be refused", err)
			}
		}
	}},

	{"throttling at any step gives success or 503", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		f.start().Create(ruletest.Rule(code, strategy, text(code), ruletest.Ranged(1, 1, 9)))
		for step, throttled := 1, true; throttled; step++ {
			p, calls := f.start(), 0
			p.Intercept(func(call faultstore.Call) error {
				calls++
				if step <= calls && calls < step+3 {
					return driver.ErrTransient
				}
				return call.Apply()
			})
			p.Gives(keyed(code, fmt.Sprint(step)), fmt.Sprint(code, step))
			throttled = calls >= step
		}

		p := f.start()
		p.Intercept(func(call faultstore.Call) error {
			if call.Method == "Add" {
				return driver.ErrTransient
			}
			return call.Apply()
		})
		if _, err := p.Generate(f.Context(), plain(code)); !errors.Is(err, codegen.ErrUnavailable) {
			f.Fatalf("got %v; want 503", err)
		}
	})},

	{"cold processes that take one code each waste nothing", func(f fixture) {
		f.start().Create(ruletest.Daily("ORD", codegen.Leased))
		for number := 1; number <= 101; number++ {
			f.start().Next("ORD", fmt.Sprintf("ORD20260715%04d", number))
		}
	}},
}
