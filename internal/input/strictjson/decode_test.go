package strictjson_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestMessagesNameTheField(t *testing.T) {
	for body, want := range map[string]string{
		``:                                "the JSON is missing",
		`null`:                            "the JSON must not be null",
		`[]`:                              "the JSON must be an object",
		`{"remark":null} x`:               "the JSON is malformed",
		`{"ruleName":"a`:                  "the JSON is malformed",
		"{\"ruleName\":\"\xff\"}":         "invalid UTF-8 (near ruleName)",
		`{"rulename":"a"}`:                "rulename is an unknown field; the fields are id, ruleName, ",
		`{"status":1,"status":0}`:         "status is given twice",
		`{"ruleName":5}`:                  "ruleName must be a string",
		`{"status":"1"}`:                  "status must be a whole number",
		`{"status":1.5}`:                  "status must be a whole number",
		`{"status":99999999999999999999}`: "status is out of range",
		`{"id":"9223372036854775808"}`:    "id is out of range",
		`{"id":true}`:                     "id must be a whole number",
		`{"segments":{}}`:                 "segments must be an array",
		`{"segments":[1]}`:                "segments[0] must be an object",
		`{"segments":[null]}`:             "segments[0].type must be one of",
		`{"segments":[{"type":"TIME"}]}`:  "segments[0].type must be one of",

		`{"segments":` + strings.Repeat("[", 20_000): "exceeded max depth",
		`{"segments":[{"type":"DATE","value":"x"}]}`: "segments[0].value is an unknown field; " +
			"the fields are type, format",
		`{"segments":[{"type":"PREFIX"},{"type":"SEQUENCE","maxValue":"ten"}]}`: "segments[1].maxValue " +
			"must be a whole number",
	} {
		var rule codegen.Rule
		err := strictjson.Decode([]byte(body), &rule)
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 500 {
			t.Errorf("%.80s: got %.600v; want %q", body, err, want)
		}
	}
}

func TestNullIsAbsent(t *testing.T) {
	rule := codegen.Rule{RuleName: "kept", Remark: "old"}
	body := "\uFEFF" + `{"ruleName":null,"extra":null,"remark":"null","id":"9007199254740993",
		"segments":[{"type":"prefix","value":"A","format":null}]}`
	if err := strictjson.Decode([]byte(body), &rule); err != nil {
		t.Fatal(err)
	}
	want := codegen.Rule{
		ID:       1<<53 + 1,
		RuleName: "kept",
		Remark:   "null",
		Segments: codegen.Segments{codegen.Prefix{Value: "A"}},
	}
	if !reflect.DeepEqual(rule, want) {
		t.Errorf("got %+v; want %+v", rule, want)
	}
}
