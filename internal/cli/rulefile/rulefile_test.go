package rulefile

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/codegen/codegen/pkg/codegen"
)

const typed = `ruleCode: 001
ruleName: 发票
closedThrough: 2026-12-31
allowRepeats: no
segments:
  - type: PREFIX
    value: 007
  - {type: PREFIX, value: NO}
  - {type: PREFIX, value: 1.10}
  - {type: BIZ_FIELD, field: on, length: 08, ownCounter: Yes}
  - {type: SEQUENCE, startAt: 010, paddingLen: 4, paddingChar: 0, maxValue: 999999999999999999}
  - {type: RANDOM, length: 2}
  - {type: CHECK, algorithm: LUHN, over: [0, 4]}
`

var meant = codegen.Rule{RuleCode: "001", RuleName: "发票", ClosedThrough: "2026-12-31", Segments: codegen.Segments{
	codegen.Prefix{Value: "007"},
	codegen.Prefix{Value: "NO"},
	codegen.Prefix{Value: "1.10"},
	codegen.BizField{Field: "on", Length: 8, OwnCounter: true},
	codegen.Sequence{
		StartAt:     new(codegen.Int(10)),
		PaddingLen:  4,
		PaddingChar: "0",
		MaxValue:    new(codegen.Int(999999999999999999)),
	},
	codegen.Random{Length: 2},
	codegen.Check{Algorithm: "LUHN", Over: []int{0, 4}},
}}

func wantRule(t *testing.T, name, content string, want codegen.Rule) {
	t.Helper()
	entries, err := Read(name, []byte(content))
	if err != nil || len(entries) != 1 {
		t.Fatalf("%s: got %d rules, %v", name, len(entries), err)
	}
	if !reflect.DeepEqual(entries[0].Rule, want) {
		t.Errorf("%s: got %+v, want %+v", name, entries[0].Rule, want)
	}
}

func TestValuesAreReadAsTyped(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(typed)
	if err != nil {
		t.Fatal(err)
	}
	wantRule(t, "plain.yaml", typed, meant)
	wantRule(t, "notepad.yaml", "\uFEFF"+strings.ReplaceAll(typed, "\n", "\r\n"), meant)
	wantRule(t, "powershell.yaml", utf16, meant)
	wantRule(t, "documents.yaml", "---\n"+typed+"---\n# the end\n", meant)
	wantRule(t, "escaped.JSON", "\uFEFF"+`[{"ruleCode":"A","separator":null,"remark":"\ud83d\ude00"}]`,
		codegen.Rule{RuleCode: "A", Remark: "😀"})
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rule := meant
	rule.Separator, rule.Remark = "~", "null\n# \"two\" lines\u2028\u0085"
	stored := rule
	stored.ID, stored.Version, stored.Creator = 7, 3, "someone"
	var yaml strings.Builder
	if err := WriteYAML(&yaml, []Settings{{Rule: stored}}); err != nil {
		t.Fatal(err)
	}
	wantRule(t, "rules.yaml", yaml.String(), rule)
}

func TestRefusalsNameTheLineAndCause(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"r.yaml", "ruleCode: A\nseparator: ~\n", "r.yaml:2: separator is null in YAML"},
		{"r.yaml", "ruleCode: A\nseparator: #\n", "r.yaml:2: separator is null in YAML"},
		{"r.yaml", "ruleCode: A\nseparator: !x\n", "r.yaml:2: separator begins with !"},
		{"r.yaml", "ruleCode: A\nseparator: -\n", "line 2"},
		{"r.yaml", "ruleCode: A\nstatus: 0\nstatus: 1\n", "r.yaml:3: status is given twice"},
		{
			"r.yaml",
			"ruleCode: A\nsegments:\n- type: BIZ_FIELD\n  pattern: [A-Z]\n",
			"r.yaml:4: segments[0].pattern must be text",
		},
		{
			"r.yaml",
			"ruleCode: A\nsegments:\n- type: SEQUENCE\n  padding: 4\n",
			"segments[0].padding is an unknown field",
		},
		{"r.yaml", "ruleCode: A\nwarnAt: 80%\n", "r.yaml:2: A: warnAt must be a whole number"},
		{
			"r.yaml",
			"- ruleCode: A\n- ruleName: B\n- C\n",
			"r.yaml:2: ruleCode is required, since it says which rule is meant\nr.yaml:3: a rule must be",
		},
		{"r.yaml", "&a {ruleCode: A, segments: [*a]}", "more than 2000 values"},
		{"r.yaml", "ruleName: \xb7\xa2\xc6\xb1", "save it as UTF-8"},
		{"r.yaml", "# nothing\n", "is empty"},
		{"r.json", "{\n\"ruleCode\": \"A\",\n\"status\": x}", "r.json: line 3: the JSON is malformed"},
		{"r.json", "[{\"ruleCode\": \"A\"}", "the JSON is malformed"},
		{"r.json", "{\n\"ruleCode\": \"A\",\n\"status\": \"on\"}", "r.json:3: A: status must be"},
	} {
		if _, err := Read(c.name, []byte(c.content)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.content, err, c.want)
		}
	}
}
