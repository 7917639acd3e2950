package jsontemplate_test

import (
	"encoding/json/jsontext"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

const document = `{"big":12345678901234567890,"price":0.10,"text":"a\"{{big}}","empty":"","null":null,"yes":true,
	"at":"2026-01-01T08:00:00+08:00","inner":"{\"a\":1}","items":[{"n":1,"tags":["x"]},{"n":"2,3","tags":[]}]}`

func render(source, document string) (string, error) {
	var template jsontemplate.Template
	if err := strictjson.Decode([]byte(source), &template); err != nil {
		return "", err
	}
	value, problem := template.Render(jsontemplate.Scope{
		Document: gjson.Parse(document), Status: http.StatusCreated, Header: http.Header{"X-Total": {"7"}},
		Codes:     map[string]map[string]string{"known": {"true": "1"}, "any": {"*": "other"}},
		ParseTime: func(text string) (time.Time, error) { return time.Parse(time.RFC3339, text) },
	})
	if problem != nil {
		return "", problem
	}
	return value.Raw, nil
}

var rendered = []struct{ source, want string }{
	{`[1.50,true,"","{{big}}","{{ price }}"]`, `[1.50,true,"",12345678901234567890,0.10]`},
	{`"<{{text}}|{{big}}>"`, `"<a\"{{big}}|12345678901234567890>"`},
	{`{"b":"{{null | optional}}","a":["x{{empty | optional}}",1]}`, `{"a":[1]}`},
	{`["{{empty}}","{{empty | or null | default n/a}}"]`, `["","n/a"]`},
	{`["{{no | or price | text}}","{{no | default 5 | integer}}"]`, `["0.10",5]`},
	{`["{{price | decimal}}","{{big | decimal 2}}"]`, `["0.10","123456789012345678.90"]`},
	{`["{{yes | code known}}","{{price | code known}}"]`, `["1","0.10"]`},
	{`["{{yes | code any}}","{{yes | not}}","{{at | time}}"]`, `["other",false,"2026-01-01T00:00:00Z"]`},
	{`["{{$status}}","{{$header.x-total}}","{{inner.@fromstr.a}}"]`, `[201,"7",1]`},
	{`"{{items.#.tags.#}}"`, `[1,0]`},
	{`{"$each":"items","$item":{"$each":"tags","$item":"{{@this}}{{$.price}}"}}`, `[["x0.10"],[]]`},
}

func TestRender(t *testing.T) {
	for _, test := range rendered {
		if got, err := render(test.source, document); got != test.want || err != nil {
			t.Errorf("%s: got %s, %v, want %s", test.source, got, err, test.want)
		}
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		`{"a":["{{big"]}`:                             "a[0] has {{ without }}",
		`"{{}}"`:                                      "needs a path",
		`"{{big |text}}"`:                             `a filter follows " | "`,
		`"{{big.@pretty}}"`:                           "its only modifiers",
		`"{{big | decimal -1}}"`:                      "digits of the minor unit",
		`"{{big | text 1}}"`:                          "nothing after text",
		`"{{big | code}}"`:                            "needs a word after code",
		`{"$each":"items"}`:                           `must be {"$each"`,
		`"{{null}}"`:                                  "null is missing",
		`"{{price | integer}}"`:                       "price is not a whole number",
		`"{{items.#.n | join}}"`:                      "cannot stand in a list",
		`"{{text | time}}"`:                           "text is not a time",
		`"{{text | not}}"`:                            "text is not true or false",
		`{"$each":"big","$item":1}`:                   "big is not an array",
		`{"$each":"items","$item":"{{n | integer}}"}`: "items.#.n is not a whole number",
		`{"$each":"items","$item":{"$each":"$.items","$item":1}}`: "must name an array inside the item",
		strings.Repeat("[", 20) + strings.Repeat("]", 20):         "nested too deeply",
	} {
		if _, err := render(source, document); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestOutputIsBounded(t *testing.T) {
	large := `{"items":[` + strings.Repeat("0,", 1000) + `0],"text":"` + strings.Repeat("x", 1<<20) + `"}`
	_, err := render(`{"$each":"items","$item":"{{$.text}}"}`, large)
	if err == nil || !strings.Contains(err.Error(), "16 MB") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func FuzzRender(f *testing.F) {
	for _, test := range rendered {
		f.Add(test.source, document)
	}
	f.Fuzz(func(t *testing.T, source, document string) {
		valid := func(text string) bool {
			return jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		}
		if !valid(document) {
			document = "{}"
		}
		if got, err := render(source, document); err == nil && got != "" && !valid(got) {
			t.Errorf("rendered %s, which is not JSON", got)
		}
	})
}
