package apitest

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"

	"github.com/codegen/codegen/pkg/codegen"
)

type fields = map[string]any

func testPreviewAndParse(t *testing.T, target Target) {
	code := uniqueCode()
	segments := `[{"type":"PREFIX","value":"` + code + `"},
		{"type":"BIZ_FIELD","field":"shop","ownCounter":true},{"type":"DATE","format":"yyyy"},
		{"type":"SEQUENCE","resetBy":"YEAR","paddingLen":3},{"type":"CHECK","algorithm":"LUHN","over":[3]}]`
	const request = `"bizParams":{"shop":7},"bizDate":"2026-07-15"`
	first, second := code+"-7-2026-001-8", code+"-7-2026-002-6"
	wantPreview := func(body, want string) {
		t.Helper()
		if got := target.Do(t, Preview, body).Data[fields](t); got["code"] != want {
			t.Fatalf("the preview is %v, want %s", got, want)
		}
	}

	wantPreview(`{"rule":{"separator":"-","segments":`+segments+`},`+request+`}`, first)
	rule := target.create(t, code, ruleBody(code, segments, Strict, `"separator":"-"`))
	wantPreview(rule.Request(request), first)
	target.Do(t, Generate, rule.Request(request)).WantText(t, first)
	wantPreview(rule.Request(request), second)
	target.Do(t, Preview, "{}").WantError(t, 400, codegen.ErrBadRequest, "ruleCode")

	parsed := target.Do(t, Parse, rule.Request(`"code":"`+first+`"`)).Data[fields](t)
	got := fmt.Sprintln(parsed["valid"], parsed["sequence"], parsed["resetKey"], parsed["bizParams"])
	if got != "true 1 2026 map[shop:7]\n" {
		t.Errorf("%s parses to %v", first, parsed)
	}
	parsed = target.Do(t, Parse, rule.Request(`"code":"`+code+`-7-2026-001-9"`)).Data[fields](t)
	if parsed["valid"] != false || parsed["reason"] != "the check digit is 9, but the rest of the code gives 8" {
		t.Errorf("a wrong check digit parses to %v", parsed)
	}
}

func testRepeatsAreRefused(t *testing.T, target Target) {
	code := uniqueCode()
	body := ruleBody(code, `[{"type":"PREFIX","value":"`+code+`"},{"type":"SEQUENCE","resetBy":"DAY","paddingLen":3}]`)
	target.Do(t, Preview, `{"rule":`+body+`}`).WantError(t, 422, codegen.ErrMayRepeat)
	refusal := target.Do(t, CreateRule, body)
	refusal.WantError(t, 422, codegen.ErrMayRepeat, code+"001", "allowRepeats")

	var collision struct {
		Code     string   `json:"code"`
		Requests []fields `json:"requests"`
		Fix      struct {
			Rule jsontext.Value `json:"rule"`
		} `json:"fix"`
	}
	err := json.Unmarshal(refusal.envelope(t).Data, &collision)
	if err != nil || collision.Code != code+"001" ||
		collision.Requests[0]["bizDate"] == collision.Requests[1]["bizDate"] {
		t.Fatalf("got %s, %v", refusal.Body, err)
	}
	target.create(t, code, string(collision.Fix.Rule))
}

func testHistory(t *testing.T, target Target) {
	rule := target.NewRule(t, 4)
	target.Do(t, UpdateRule, rule.update(`"remark":"second"`)).Data[bool](t)
	target.Do(t, DeleteRule+rule.byID(), "").Data[bool](t)
	var got strings.Builder
	for _, version := range target.Do(t, RuleHistory+rule.byID(), "").Data[[]fields](t) {
		fmt.Fprintln(&got, version["version"], version["remark"], version["deleted"],
			version["updater"] != "", version["updateTime"].(float64) > 0)
	}
	if got.String() != "1  false true true\n2 second false true true\n3 second true true true\n" {
		t.Errorf("the history is\n%s", &got)
	}
}
