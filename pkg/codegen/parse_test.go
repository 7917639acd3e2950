package codegen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

const parsedRule = `'INV B:shop` + own + `,"pattern":"[A-Z]{2}" ` +
	`D:yyyyMMdd S:3:MONTH C:LUHN+"over":[2,3] +"separator":"-"`

func TestParseSaysWhatIsWrong(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	p.Create(notation(t, "P", parsedRule))
	p.Gives(codegen.Request{RuleCode: "P", BizParams: codegen.Params{"shop": "SH"}}, "INV-SH-20260715-001-0")
	for code, reason := range map[string]string{
		"INV-SH-20260715-001-4":  "the check digit is 4, but the rest of the code gives 0",
		"INV-SH-20260715-001-X":  "character 21, 'X', does not fit the check, segments[4]",
		"INV-SH-20260230-001-0":  "the date in the code does not exist",
		"INV-SH-20261315-001-0":  "character 13, '3', does not fit the date, segments[2]",
		"INV-SH-20260715-0001-1": "the code's length is 22 characters, and this rule's codes have 21",
		"INV-SH-20260715-000-1":  "does not fit the sequence",
		"INV-S1-20260715-001-0":  "does not fit the biz field",
		"INV_SH-20260715-001-0":  "character 4, '_', does not fit the separator",
		"inv-SH-20260715-001-0":  "does not fit the prefix",
	} {
		got, err := p.Parse(t.Context(), "P", code)
		if err != nil || got.Valid || got.Sequence != nil || !strings.Contains(got.Reason, reason) {
			t.Errorf("%s: got %+v, %v; want %q", code, got, err, reason)
		}
	}
}

func TestParseKnowsEarlierVersions(t *testing.T) {
	store := memstore.New()
	p := ruletest.Start(t, store)
	rule := p.Create(notation(t, "P", parsedRule))
	for _, prefix := range []string{"UNUSED", "BILL", "BILL", "NOW"} {
		if current, _ := p.Rule(t.Context(), rule.ID); current.Segments[0] != ruletest.Text("UNUSED") {
			p.Batch(codegen.Request{RuleCode: "P", BizParams: codegen.Params{"shop": "SH"}}, 1)
		}
		p.Edit(rule, func(r *codegen.Rule) { r.Segments[0], r.Remark = ruletest.Text(prefix), r.Remark+"." })
	}
	for prefix, want := range map[string]string{
		"INV": "true 1", "UNUSED": "false 0", "BILL": "true 4", "NOW": "true 5",
	} {
		got, err := ruletest.Start(t, store).Parse(t.Context(), "p", prefix+"-SH-20260715-001-0")
		if err != nil || fmt.Sprint(got.Valid, got.Version) != want ||
			got.Valid && fmt.Sprint(*got.Sequence, got.ResetKey, got.BizParams) != "1202607map[shop:SH]" {
			t.Errorf("%s: got %+v, %v", prefix, got, err)
		}
	}
}

func TestParseLeavesOutFieldsInDoubt(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	p.Create(notation(t, "P", `B:a B:b S:4 B:c+"length":1 +"separator":"-"`))
	for code, want := range map[string]string{
		"NEW-YORK-X-0001-C": "true map[c:C]", "YORK-X-0001-C": "false map[a:YORK b:X c:C]",
	} {
		got, err := p.Parse(t.Context(), "P", code)
		if err != nil || !got.Valid || fmt.Sprint(got.Ambiguous, got.BizParams) != want {
			t.Errorf("%s: got %+v, %v", code, got, err)
		}
	}
}

// FuzzParse holds that a code is valid only if the parts that it parses to print it.
func FuzzParse(f *testing.F) {
	rules := []string{parsedRule, `B:a B:b D:yyMMdd S:2:YEAR+"letters":1`, `D:YYYYw S:0:WEEK+"alphabet":"零一二" R:2`}
	p := ruletest.Start(f, memstore.New())
	for i, words := range rules {
		p.Create(notation(f, fmt.Sprint(i), fmt.Sprintf("'%d %s", i, strings.ReplaceAll(words, "[2,3]", "[3,4]"))))
	}
	f.Add(uint8(0), "0-INV-SH-20260715-001-0")
	f.Add(uint8(1), "1abc261101B07")
	f.Add(uint8(1), "1"+strings.Repeat("1", 120)+"A01")
	f.Add(uint8(2), "2202653一零X9")
	f.Fuzz(func(t *testing.T, rule uint8, code string) {
		got, err := p.Parse(t.Context(), fmt.Sprint(int(rule)%len(rules)), code)
		if (err != nil) != (code == "") || err == nil && got.Valid != (got.Reason == "") {
			t.Fatalf("%q: got %+v, %v", code, got, err)
		}
		if got.Valid && strings.Join(got.Segments, []string{"-", "", ""}[int(rule)%len(rules)]) != code {
			t.Fatalf("%q parses to %+v", code, got)
		}
	})
}
