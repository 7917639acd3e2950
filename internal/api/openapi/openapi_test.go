package openapi_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/servertest"
	"github.com/codegen/codegen/pkg/codegen"
)

func start(t *testing.T) apitest.Target {
	t.Helper()
	quiet := slog.New(slog.DiscardHandler)
	generator, err := codegen.New(memstore.New(), codegen.Options{TimeZone: "UTC", Logger: quiet})
	if err != nil {
		t.Fatal(err)
	}
	handler := server.NewHandler(api.New(generator, quiet, api.RightGenerate, api.RightManage), "")
	return apitest.Target{URL: servertest.Start(t, handler), Client: http.DefaultClient}
}

func TestDocumentHasEverySegmentTypeAndErrorName(t *testing.T) {
	target := start(t)
	document := target.Do(t, "GET /openapi.json", "").Body
	if document != target.Do(t, apitest.OpenAPI, "").Body {
		t.Fatalf("the two paths differ: %.200s", document)
	}
	// The library lists its segment types when it refuses one.
	refusal := new(codegen.Segments).UnmarshalJSON([]byte(`[{"type":"?"}]`))
	_, types, _ := strings.Cut(refusal.Error(), "must be one of ")
	for name := range strings.SplitSeq(types, ", ") {
		if !strings.Contains(document, `"const":"`+name+`"`) {
			t.Errorf("the segment type %q is missing", name)
		}
	}
	for code := range codegen.ErrorCode(10_000) {
		if code.Name() != "" && !strings.Contains(document, `"`+code.Name()+`"`) {
			t.Errorf("the error %s is missing", code.Name())
		}
	}
}

func TestContractNoticesWhatIsWrong(t *testing.T) {
	target := start(t)
	contract, rule := target.Contract(t), target.NewRule(t, 4)
	batch, get := rule.Request(`"count":1`), apitest.GetRule+"?ruleCode="+rule.Code
	const unsaved = `{"rule":{"segments":[{"type":"PREFIX","value":"P"},` +
		`{"type":"SEQUENCE","resetBy":"GLOBAL","paddingLen":4}]}}`
	for name, test := range map[string]struct{ route, body, right, wrong string }{
		"unknown request field":   {apitest.Batch, batch, `"count":1`, `"count":1,"key":"k"`},
		"missing request field":   {apitest.Batch, batch, `,"count":1`, ``},
		"request field's type":    {apitest.Batch, batch, `"count":1`, `"count":true`},
		"another segment's field": {apitest.Preview, unsaved, `"value"`, `"format"`},
		"unknown parameter":       {get, "", "?ruleCode", "?code"},
		"parameter out of range":  {apitest.PageRules + "?pageSize=200", "", "pageSize=200", "pageSize=201"},
		"unknown route":           {get, "", "/get", "/read"},
		"missing reply field":     {apitest.Batch, batch, `"replayed":false,`, ``},
		"extra reply field":       {apitest.Batch, batch, `"replayed"`, `"again":1,"replayed"`},
		"reply field's type":      {apitest.Batch, batch, `"voided":[]`, `"voided":null`},
		"nested reply field":      {get, "", `"paddingLen":4`, `"paddingLen":"4"`},
		"unknown strategy":        {get, "", `"segment"`, `"redis"`},
		"another status's error":  {apitest.Generate, `{"ruleCode":"NONE"}`, `"code":9`, `"code":11`},
		"reply to a bad request":  {apitest.Generate, `[]`, `"msg"`, `"text"`},
	} {
		t.Run(name, func(t *testing.T) {
			reply := target.Do(t, test.route, test.body)
			check := func(change *strings.Replacer) error {
				method, path, _ := strings.Cut(change.Replace(test.route), " ")
				changed := apitest.Reply{Status: reply.Status, Header: reply.Header, Body: change.Replace(reply.Body)}
				request := httptest.NewRequestWithContext(t.Context(), method, path, nil)
				return contract.Check(request, change.Replace(test.body), changed)
			}
			if err := check(strings.NewReplacer()); err != nil {
				t.Fatalf("the real exchange is refused: %v", err)
			}
			if check(strings.NewReplacer(test.right, test.wrong)) == nil {
				t.Errorf("%s in place of %s passed in %s", test.wrong, test.right, reply.Body)
			}
		})
	}
}

func TestOnlyProgramsThatServeItCarryIt(t *testing.T) {
	const module = "github.com/codegen/codegen/"
	wanted := map[string]bool{
		"functions/generate": false,
		"pkg/client":         false,
		"functions/rules":    true,
		"cmd/codegen":        true,
	}
	for program, want := range wanted {
		command := exec.CommandContext(t.Context(), "go", "list", "-buildvcs=false", "-deps", module+program)
		output, err := command.Output()
		if err != nil {
			t.Fatalf("go list -deps %s: %v", program, err)
		}
		if got := strings.Contains(string(output), module+"internal/api/openapi\n"); got != want {
			t.Errorf("%s imports package openapi: %t, want %t", program, got, want)
		}
		if strings.Contains(string(output), "kin-openapi") {
			t.Errorf("%s imports the tests' validator", program)
		}
	}
}
