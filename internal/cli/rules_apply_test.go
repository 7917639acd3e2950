package cli

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codegen/codegen/pkg/codegen"
)

func serialYAML(code, prefix string) string {
	return "- ruleCode: " + code + "\n  ruleName: Serial\n" +
		"  segments: [{type: PREFIX, value: " + prefix + "}, {type: SEQUENCE, paddingLen: 3, paddingChar: 0}]\n"
}

func TestApplyShowsChangesAndIsSafeToRepeat(t *testing.T) {
	c := newShell(t, "")
	c.run(exitOK, "rules apply - --dry-run").says("would create INVOICE next code: INV-")
	c.run(exitOK, "rules list --json").is("[]\n")
	c.run(exitOK, "rules apply -")
	c.run(exitOK, "rules apply -").is("unchanged INVOICE\n")
	c.run(exitOK, "rules get INVOICE").says(`timeZone: "Asia/Shanghai"`)

	closing := c.file("close.yaml", "ruleCode: invoice\nclosedThrough: 2025-12-31\n")
	c.run(exitOK, "rules apply --dry-run", closing).says("would update", `+ closedThrough: "2025-12-31"`)
	c.run(exitOK, "rules apply", closing).says("updated")
	c.run(exitOK, "rules apply", closing).says("unchanged")
	c.run(exitRefused, "generate INVOICE --date 2025-12-31").says("17 CODE_GEN_PERIOD_CLOSED")
	c.run(exitRefused, "rules apply --dry-run", c.file("open.yaml", "ruleCode: INVOICE\nclosedThrough: 2024-12-31\n")).
		says("open.yaml:2")
}

func TestApplyTakesRulesWithNoCodeToShow(t *testing.T) {
	c := newShell(t, "")
	withShop := c.file("r.yaml", invoiceYAML+"  - {type: BIZ_FIELD, field: shop, length: 2}\n")
	c.run(exitOK, "rules apply", withShop, c.file("s.yaml", serialYAML("S", "007")))
	c.run(exitOK, "generate INVOICE -p shop=上海 --date 2026-07-15").is("INV-2026-00001-上海\n")
	c.run(exitOK, "generate S -n 999").says("007001", "007999")
	c.run(exitOK, "rules apply", c.file("s.yaml", "{ruleCode: S, remark: used up}")).says("updated S")
}

func TestApplyChecksEverythingFirst(t *testing.T) {
	c := newShell(t, "")
	c.run(exitOK, "rules apply", c.file("r.yaml", serialYAML("SAVED", "S")))
	good := serialYAML("GOOD", "G")
	for content, want := range map[string]string{
		good + serialYAML("LIKE_SAVED", "S"): "r.yaml:4: LIKE_SAVED:",
		good + serialYAML("LIKE_GOOD", "G"):  "r.yaml:4: LIKE_GOOD:",
	} {
		c.run(exitRefused, "rules apply", c.file("r.yaml", content)).
			says("nothing was changed", want, "14 CODE_RULE_MAY_REPEAT")
	}
	several := good + serialYAML("good", "H") + strings.Replace(serialYAML("WIDE", "W"), "3", "99", 1) +
		"- {ruleCode: X, colour: red}\n"
	c.run(exitRefused, "rules apply", c.file("r.yaml", several)).
		says("r.yaml:4: good: ruleCode is also given", "r.yaml:9: WIDE: segments[1].paddingLen", "r.yaml:10:")
	c.run(exitRefused, "rules get GOOD")
}

func TestApplyKeepsAnotherPersonsEdit(t *testing.T) {
	c := newShell(t, "")
	c.run(exitOK, "rules apply -")
	read := c.run(exitOK, "rules get INVOICE").stdout
	mine := c.file("mine.yaml", strings.Replace(read, "warnAt: 80", "warnAt: 90", 1))
	c.run(exitOK, "rules apply", mine).says("updated")
	c.run(exitOK, "rules apply", mine).says("unchanged")
	c.run(exitRefused, "rules apply", c.file("stale.yaml", read)).
		says("nothing was changed", "16 CODE_RULE_VERSION_CONFLICT")

	c.intercept.Store(new(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPut {
			edit := func(rule *codegen.Rule) error { rule.Remark = "theirs"; return nil }
			_, err := c.generator.UpdateRule(r.Context(), 1, edit)
			if err != nil {
				t.Error(err)
			}
		}
		return false
	}))
	c.run(exitRefused, "rules apply", c.file("r.yaml", "{ruleCode: INVOICE, warnAt: 50}")).
		says("not updated", "16 CODE_RULE_VERSION_CONFLICT")
	c.run(exitOK, "rules get INVOICE").says(`remark: "theirs"`, "warnAt: 90")
}

func TestAnExportAppliesHereAndElsewhere(t *testing.T) {
	c := newShell(t, "")
	c.run(exitOK, "rules apply - ../../template-local/rules.json")
	for _, format := range []string{"json", "yaml"} {
		path := filepath.Join(t.TempDir(), "rules."+format)
		c.run(exitOK, "rules export -o", path)
		out := c.run(exitOK, "rules apply", path).stdout
		if strings.Count(out, "unchanged") != strings.Count(out, "\n") {
			t.Errorf("applying an export gave\n%s", out)
		}
		c.run(exitOK, "rules apply --tenant "+format, path)
		c.run(exitOK, "rules export --tenant "+format).is(c.run(exitOK, "rules export").stdout)
	}
}
