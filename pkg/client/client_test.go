package client_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestRules(t *testing.T) {
	r, ctx := start(t), t.Context()
	equal(t, must(r.PreviewRule(ctx, serial("INV", codegen.Strict), codegen.Request{}))(t).Code, "INV-0001")
	rule := must(r.CreateRule(ctx, serial("INV", codegen.Strict)))(t)
	equal(t, fmt.Sprintln(rule.Version, rule.TimeZone, rule.Creator), "1 UTC token\n")
	wantError(t, errorOf(r.CreateRule(ctx, serial("inv", codegen.Strict))), codegen.ErrRuleExists)

	rule.Status = codegen.Disabled
	wantError(t, r.UpdateRule(ctx, rule), nil)
	wantError(t, r.UpdateRule(ctx, rule), codegen.ErrVersionConflict)
	equal(t, must(r.RuleByCode(ctx, "inv"))(t).Status, codegen.Disabled)
	wantError(t, errorOf(r.Generate(ctx, invoice)), codegen.ErrRuleDisabled)
	equal(t, len(must(r.Rules(ctx, codegen.RuleFilter{RuleName: "发票 I", Status: new(codegen.Disabled)}))(t)), 1)
	equal(t, len(must(r.Rules(ctx, codegen.RuleFilter{Status: new(codegen.Enabled)}))(t)), 0)

	other := must(client.New(r.url, client.Options{Token: token, Tenant: "acme"}))(t)
	wantError(t, errorOf(other.Rule(ctx, rule.ID)), codegen.ErrRuleNotFound)
	stranger := must(client.New(r.url, client.Options{Token: "wrong"}))(t)
	wantError(t, errorOf(stranger.Rule(ctx, rule.ID)), codegen.ErrUnauthorized)

	wantError(t, r.DeleteRule(ctx, rule.ID), nil)
	history := must(r.RuleHistory(ctx, rule.ID))(t)
	equal(t, len(history) == 3 && history[2].Deleted, true)
}

func TestRulesReadsEveryPage(t *testing.T) {
	r := start(t)
	for i := range 201 {
		must(r.CreateRule(t.Context(), serial(fmt.Sprintf("R%03d", i), codegen.Leased)))(t)
	}
	rules := must(r.Rules(t.Context(), codegen.RuleFilter{}))(t)
	equal(t, fmt.Sprintln(len(rules), rules[0].RuleCode, rules[len(rules)-1].RuleCode), "201 R200 R000\n")
}

func TestRefusedRuleComesWithItsFix(t *testing.T) {
	r, rule := start(t), serial("INV", codegen.Strict)
	rule.Segments[1] = codegen.Sequence{ResetBy: codegen.Day, PaddingLen: 4}
	_, err := r.CreateRule(t.Context(), rule)
	wantError(t, err, codegen.ErrMayRepeat)
	must(r.CreateRule(t.Context(), codegen.AsError(err).Collision.Fix.Rule))(t)
}

func TestNumbers(t *testing.T) {
	r, ctx := start(t), t.Context()
	imported := codegen.Import{
		Rule:     serial("INV", codegen.Strict),
		Counters: []codegen.ImportedCounter{{ResetKey: "GLOBAL", Last: 40}},
	}
	imported.Rule.ID = 7
	equal(t, must(r.Import(ctx, imported))(t), codegen.ImportResult{Created: true, Raised: 1})
	equal(t, must(r.Preview(ctx, invoice))(t).Code, "INV-0041")
	equal(t, must(r.Lookup(ctx, "INV", "order"))(t), nil)
	batch := must(r.GenerateBatch(ctx, codegen.Request{RuleCode: "INV", IdempotencyKey: "order"}, 3))(t)
	equal(t, strings.Join(batch.Codes, " "), "INV-0041 INV-0042 INV-0043")
	equal(t, *must(r.Parse(ctx, "INV", "INV-0042"))(t).Sequence, 42)
	wantError(t, r.Void(ctx, "INV", "INV-0042", "torn"), nil)
	equal(t, fmt.Sprint(must(r.Lookup(ctx, "INV", "order"))(t).Voided), "[INV-0042]")

	query := codegen.LedgerQuery{
		RuleCode: "INV",
		ResetKey: "GLOBAL",
		From:     new(codegen.Int(41)),
		To:       new(codegen.Int(42)),
		Limit:    1,
	}
	query.Cursor = must(r.Ledger(ctx, query))(t).Cursor
	page := must(r.Ledger(ctx, query))(t)
	equal(t, page.List[0].Voided.Reason+page.Cursor, "torn")

	wantError(t, r.Advance(ctx, codegen.Advance{RuleCode: "INV", Next: 9999, Reason: "paper"}), nil)
	equal(t, must(r.Generate(ctx, invoice))(t), "INV-9999")
	wantError(t, errorOf(r.Generate(ctx, invoice)), codegen.ErrExhausted)
	equal(t, must(r.Audit(ctx, "INV", "GLOBAL", ""))(t).Tally,
		codegen.Tally{First: 1, Last: 9999, Issued: 44, Voided: 1, Skipped: 9955})
	counters, total, err := r.Counters(ctx, "INV", "", 0, 0)
	wantError(t, err, nil)
	equal(t, fmt.Sprint(total, counters[0].UsedPercent), "1 100")
}
