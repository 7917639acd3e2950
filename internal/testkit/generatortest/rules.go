package generatortest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

var ruleTests = []generatorTest{
	{"racing creates of one code have one winner", func(f fixture) {
		won := inParallel(f, 8, func(i int) (bool, error) {
			rule := ruletest.Daily("RACE", codegen.Strict)
			rule.RuleCode = []string{"RACE", "race"}[i%2]
			_, err := f.start().CreateRule(f.Context(), rule)
			if errors.Is(err, codegen.ErrRuleExists) {
				return false, nil
			}
			return true, err
		})
		if winners := slices.DeleteFunc(won, func(won bool) bool { return !won }); len(winners) != 1 {
			f.Fatalf("%d creates succeeded", len(winners))
		}
	}},

	{"racing saves of different rules all take place", func(f fixture) {
		ids := inParallel(f, 8, func(i int) (codegen.Int, error) {
			rule, err := f.start().CreateRule(f.Context(), ruletest.Daily(fmt.Sprint("R", i), codegen.Strict))
			return rule.ID, err
		})
		slices.Sort(ids)
		if fmt.Sprint(ids) != "[1 2 3 4 5 6 7 8]" {
			f.Fatalf("got the ids %v", ids)
		}
		for i := range ids {
			f.start().Next(fmt.Sprint("r", i), fmt.Sprint("R", i, "202607150001"))
		}
	}},

	{"racing edits of one version have one winner", func(f fixture) {
		rule := f.start().Create(ruletest.Daily("P", codegen.Strict))
		inParallel(f, 6, func(i int) (any, error) {
			err := f.start().TryEdit(rule, func(r *codegen.Rule) { r.Remark, r.Version = fmt.Sprint(i), rule.Version })
			if errors.Is(err, codegen.ErrVersionConflict) {
				err = nil
			}
			return nil, err
		})
		if got, err := f.start().Rule(f.Context(), rule.ID); err != nil || got.Version != 2 {
			f.Fatalf("got %+v, %v; want version 2", got, err)
		}
	}},

	{"a create that dies at any step leaves a whole rule or none", func(f fixture) {
		for step, died := 1, true; died; step++ {
			rule := ruletest.Daily(fmt.Sprint("R", step), codegen.Strict)
			dying, p := f.start(), f.start()
			dying.Intercept(dieAfter(step))
			_, err := dying.CreateRule(f.Context(), rule)
			died = err != nil

			if _, err := p.RuleByCode(f.Context(), rule.RuleCode); err != nil {
				ruletest.WantError(f, err, codegen.ErrRuleNotFound)
				p.Refuses(plain(rule.RuleCode), codegen.ErrRuleNotFound)
				p.Create(rule)
			}
			f.start().Next(rule.RuleCode, rule.RuleCode+"202607150001")
		}
	}},

	{"a save takes effect though its caller hangs up", func(f fixture) {
		p := f.start()
		ctx, hangUp := context.WithCancel(f.Context())
		defer hangUp()
		p.Intercept(func(call faultstore.Call) error {
			if ctx.Err() == nil && call.Writes() {
				defer hangUp()
			} else if call.Writes() {
				p.Intercept(nil)
				return driver.ErrTransient
			}
			return call.Apply()
		})
		_, err := p.CreateRule(ctx, ruletest.Daily("P", codegen.Strict))
		p.Must(err)
		f.start().Next("P", "P202607150001")
	}},

	{"a rule that is created again carries on", func(f fixture) {
		p := f.start()
		rule := ruletest.Rule("ID", codegen.Leased, text("ID"), sequence(3, codegen.Global))
		first := p.Create(rule)
		p.Next("ID", "ID001")
		p.Must(p.DeleteRule(f.Context(), first.ID))
		p.Refuses(plain("ID"), codegen.ErrRuleNotFound)
		p.Create(rule)
		p.Next("ID", "ID002")
		ruletest.WantError(f, p.DeleteRule(f.Context(), first.ID), codegen.ErrRuleNotFound)
	}},

	{"tenants share nothing", func(f fixture) {
		p := f.start()
		for _, name := range []string{"", "a", "A", "a.b", "a:b"} {
			tenant, err := p.ForTenant(name)
			p.Must(err)
			rule, err := tenant.CreateRule(f.Context(), ruletest.Daily("P", codegen.Strict))
			p.Must(err)
			got, err := tenant.GenerateBatch(f.Context(), keyed("P", "k"), 1)
			if err != nil || rule.ID != 1 || got.Replayed || got.Sequences[0] != 1 {
				f.Fatalf("tenant %q got rule %d and %+v, %v", name, rule.ID, got, err)
			}
		}
		_, err := p.ForTenant("a#P")
		ruletest.WantError(f, err, codegen.ErrBadRequest, "tenant")
		p.Refuses(plain("a#P"), codegen.ErrRuleNotFound)
	}},
}
