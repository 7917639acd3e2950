package codegen_test

import (
	"encoding/json/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

// ruleWith returns the daily rule P, with the members of a JSON object replaced.
func ruleWith(t *testing.T, members string) codegen.Rule {
	t.Helper()
	rule := ruletest.Daily("P", codegen.Strict)
	if err := strictjson.Decode([]byte("{"+members+"}"), &rule); err != nil {
		t.Fatal(err)
	}
	return rule
}

func TestFormats(t *testing.T) {
	for members, want := range map[string]string{
		`"separator":"-"`:                "P-20260715-0001",
		`"separator":"x","letterCase":1`: "PX20260715X0001",
		`"letterCase":2`:                 "p202607150001",
		`"timeZone":"America/New_York"`:  "P202607140001",
		`"segments":[{"type":"SEQUENCE"},{"type":"PREFIX","value":"号"}],"totalLength":2`:    "1号",
		`"segments":[{"type":"SEQUENCE","paddingLen":6,"paddingChar":"xy"}],"letterCase":1`: "XYXYX1",
		`"segments":[{"type":"SEQUENCE","paddingLen":3,"paddingChar":"〇"}],"totalLength":3`: "〇〇1",
		`"segments":[{"type":"DATE","format":"ddMMMyy"},` +
			`{"type":"sequence","resetBy":"day"}],"letterCase":1`: "15JUL261",
	} {
		p := ruletest.Start(t, memstore.New())
		p.Create(ruleWith(t, members))
		p.Next("p", want)
	}
}

func TestBadRulesAreNamed(t *testing.T) {
	const sequence = `{"type":"SEQUENCE"}`
	p := ruletest.Start(t, memstore.New())
	for members, mention := range map[string]string{
		`"ruleName":" "`:   "ruleName is required",
		`"ruleCode":""`:    "ruleCode is required",
		`"ruleCode":"a#b"`: "ruleCode may hold only",
		`"ruleCode":"` + strings.Repeat("码", 33) + `"`: "ruleCode has 33 characters",
		`"separator":"\n"`:          "separator must not hold control",
		`"letterCase":3`:            "letterCase",
		`"status":2`:                "status",
		`"totalLength":-1`:          "totalLength is -1",
		`"seqStrategy":"fast"`:      "seqStrategy",
		`"leaseSize":1000001`:       "leaseSize",
		`"timeZone":"Local"`:        "timeZone",
		`"timeZone":"Asia/Beijing"`: "timeZone",
		`"segments":[]`:             "exactly one SEQUENCE",
		`"segments":[` + sequence + `,` + sequence + `]`:                    "segments[1].type",
		`"segments":[{"type":"PREFIX"},` + sequence + `]`:                   "segments[0].value is required",
		`"segments":[{"type":"SEQUENCE","resetBy":"DAILY"}]`:                "segments[0].resetBy",
		`"segments":[{"type":"SEQUENCE","paddingLen":33}]`:                  "segments[0].paddingLen",
		`"segments":[{"type":"SEQUENCE","startAt":-1}]`:                     "segments[0].startAt",
		`"segments":[{"type":"SEQUENCE","paddingLen":2,"startAt":100}]`:     "maxValue, which is 99",
		`"segments":[{"type":"SEQUENCE","maxValue":"1000000000000000000"}]`: "segments[0].maxValue",
		`"segments":[{"type":"DATE","format":"YYYYMMdd"},` + sequence + `]`: "use yyyyMMdd",
		`"segments":[{"type":"DATE","format":"yyyyMMDD"},` + sequence + `]`: "use yyyyMMdd",
		`"segments":[` + sequence + `,{"type":"DATE","format":"yyyymmdd"}]`: `segments[1].format "yyyymmdd": ` +
			`m is the minute, not the month; use yyyyMMdd`,
	} {
		_, err := p.CreateRule(t.Context(), ruleWith(t, members))
		ruletest.WantError(t, err, codegen.ErrBadRequest, mention)
	}
	if rules, err := p.Rules(t.Context(), codegen.RuleFilter{}); err != nil || len(rules) != 0 {
		t.Fatalf("the refused rules left %v, %v", rules, err)
	}
}

func TestCallersCannotChangeACachedRule(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	rule := p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Text("P"), ruletest.Ranged(2, 1, 9)))
	*rule.Segments[1].(codegen.Sequence).StartAt = 5
	rule.Segments[0] = ruletest.Text("Q")
	got, err := p.Rule(t.Context(), rule.ID)
	if err != nil || got.Segments[0] != ruletest.Text("P") || *got.Segments[1].(codegen.Sequence).StartAt != 1 {
		t.Fatalf("got %+v, %v", got, err)
	}
}

// FuzzRule holds that a rule that saves reads back the same, and issues codes that parse.
func FuzzRule(f *testing.F) {
	f.Add(`{"ruleName":"n","ruleCode":"c","separator":"-","letterCase":1,"totalLength":30,"segments":[
		{"type":"PREFIX","value":"a"},{"type":"DATE","format":"yyyy-M-d"},
		{"type":"SEQUENCE","resetBy":"DAY","startAt":"7","paddingLen":4,"paddingChar":"xy","maxValue":9999}]}`)
	f.Add(`{"ruleName":"n","ruleCode":"c","remark":null,"segments":[{"type":"SEQUENCE"}]}`)
	f.Add(`{"ruleName":"n","ruleCode":"c","fiscalYearStart":4,"segments":[{"type":"FISCAL_YEAR","format":"ss-ee"},
		{"type":"SEQUENCE","resetBy":"FISCAL_YEAR","paddingLen":3,"letters":1,"alphabet":"0123ab"},
		{"type":"RANDOM","length":2},
		{"type":"CHECK","algorithm":"MOD97_10","over":[1,2]},{"type":"SUFFIX","value":"z"}]}`)
	f.Add(`{"ruleName":"n","ruleCode":"c","letterCase":2,"segments":[
		{"type":"BIZ_FIELD","field":"f","pattern":"(?i)^[a-k]{1,3}|x+$","ownCounter":true},{"type":"SEQUENCE"}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		var rule codegen.Rule
		if strictjson.Decode([]byte(body), &rule) != nil {
			return
		}
		p := ruletest.Start(t, memstore.New())
		rule.Status = codegen.Enabled
		rule, err := p.CreateRule(t.Context(), rule)
		if err != nil {
			if codegen.AsError(err).Code == codegen.ErrInternal {
				t.Fatal(err)
			}
			return
		}
		encoded, err := json.Marshal(rule)
		p.Must(err)
		var again codegen.Rule
		p.Must(strictjson.Decode(encoded, &again))
		if !reflect.DeepEqual(again, rule) {
			t.Fatalf("%+v came back as %+v", rule, again)
		}
		code, err := p.Generate(t.Context(), codegen.Request{RuleCode: rule.RuleCode})
		if err != nil && strings.Contains(err.Error(), "bizParams.") {
			return
		}
		p.Must(err)
		if parsed, err := p.Parse(t.Context(), rule.RuleCode, code); err != nil || !parsed.Valid {
			t.Fatalf("%s parses to %+v, %v", code, parsed, err)
		}
	})
}

func TestABlankFieldInAnUpdateKeepsItsValue(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	rule := p.Create(ruleWith(t, `"warnAt":50,"leaseSize":7,"timeZone":"UTC"`))
	p.Edit(rule, func(r *codegen.Rule) {
		r.RuleCode, r.SeqStrategy, r.TimeZone, r.WarnAt, r.LeaseSize = "", "", "", 0, 0
	})
	if got, err := p.Rule(t.Context(), rule.ID); err != nil || !reflect.DeepEqual(got, rule) {
		t.Fatalf("got %+v, %v; want %+v", got, err, rule)
	}
}
