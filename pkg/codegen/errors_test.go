package codegen_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// textMethods calls each method that checks its input, with one piece of text
// that is valid unless it holds a control character.
func textMethods(ctx context.Context, g *codegen.Generator, text string) map[string]error {
	request := codegen.Request{RuleCode: "P", IdempotencyKey: text}
	rule := ruletest.Rule("Q", codegen.Strict, ruletest.Text(text), ruletest.Sequence(1, codegen.Global))
	errs := map[string]error{}
	_, errs["Generate"] = g.Generate(ctx, request)
	_, errs["GenerateBatch"] = g.GenerateBatch(ctx, request, 2)
	_, errs["Lookup"] = g.Lookup(ctx, "P", text)
	_, errs["Preview"] = g.Preview(ctx, request)
	_, errs["PreviewRule"] = g.PreviewRule(ctx, rule, codegen.Request{})
	_, errs["CreateRule"] = g.CreateRule(ctx, rule)
	_, errs["UpdateRule"] = g.UpdateRule(ctx, 1, func(rule *codegen.Rule) error {
		rule.RuleName = text
		return nil
	})
	rule.ID, rule.Creator = 7, text
	_, errs["Import"] = g.Import(ctx, codegen.Import{Rule: rule})
	_, errs["Ledger"] = g.Ledger(ctx, codegen.LedgerQuery{RuleCode: "P", ResetKey: "GLOBAL", CounterID: text})
	_, errs["Audit"] = g.Audit(ctx, "P", "GLOBAL", text)
	_, errs["Counters"] = g.Counters(ctx, "P", text)
	errs["Advance"] = g.Advance(ctx, codegen.Advance{RuleCode: "P", Next: 5, Reason: text})
	errs["Void"] = g.Void(ctx, "P", "1", text)
	return errs
}

// The parts below the library have error types of their own, which no method may let out.
func TestEveryMethodReportsAnErrorCode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, store := t.Context(), memstore.New()
		p := ruletest.Start(t, store)
		p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Sequence(1, codegen.Global)))
		expect := func(errs map[string]error, want codegen.ErrorCode) {
			t.Helper()
			for method, err := range errs {
				if known, ok := err.(*codegen.Error); !ok || known.Code != want { //nolint:errorlint // not a wrapper
					t.Errorf("%s gave %T %v, want %v", method, err, err, want)
				}
			}
		}
		expect(textMethods(ctx, p.Generator, "\x00"), codegen.ErrBadRequest)

		cutOff := ruletest.Start(t, store)
		cutOff.Intercept(func(faultstore.Call) error { return driver.ErrTransient })
		errs := textMethods(ctx, cutOff.Generator, "fine")
		_, errs["AppendCode"] = cutOff.AppendCode(ctx, nil, "P")
		_, errs["Check"] = cutOff.Check(ctx, requestP)
		_, errs["Parse"] = cutOff.Parse(ctx, "P", "1")
		_, errs["Rule"] = cutOff.Rule(ctx, 1)
		_, errs["Rules"] = cutOff.Rules(ctx, codegen.RuleFilter{})
		_, errs["RuleHistory"] = cutOff.RuleHistory(ctx, 1)
		_, errs["Recover"] = cutOff.Recover(ctx, codegen.Recovery{})
		errs["DeleteRule"] = cutOff.DeleteRule(ctx, 1)
		errs["CheckStore"] = cutOff.CheckStore(ctx)
		expect(errs, codegen.ErrUnavailable)
	})
}
