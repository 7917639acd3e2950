//go:build extra

package stack_test

import (
	"encoding/json/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
	"github.com/codegen/codegen/pkg/codegen"
)

type numbered struct {
	ID    string `json:"id"`
	Code  string `json:"code"`
	Error string `json:"error"`
}

func TestExampleStateMachine(t *testing.T) {
	var allocations atomic.Int64
	r := start(t, template, func(r *rig, _ string, call dynamoproxy.Call) {
		// The second document has its number, and the result dies with the container.
		if call.Operation == "UpdateItem" && call.Status == http.StatusOK && allocations.Add(1) == 2 {
			r.stack.Kill(generate)
		}
	})
	moto := startMoto(t, r.URL)

	threeNumbers := `{"ruleName":"Invoices","ruleCode":"INVOICE","seqStrategy":"lock","segments":[` +
		`{"type":"PREFIX","value":"INV"},{"type":"SEQUENCE","resetBy":"GLOBAL","paddingLen":1,"maxValue":3}]}`
	r.Do(t, apitest.CreateRule, threeNumbers).Data[int64](t)
	output, history := moto.execute(t, must(r.template.StateMachine("Example"))(t),
		`{"ruleCode":"INVOICE","documents":[{"id":"a"},{"id":"b"},{"id":"c"},{"id":"d"},{"id":"a"}]}`)

	var got []numbered
	want := []numbered{
		{ID: "a", Code: "INV1"},
		{ID: "b", Code: "INV2"},
		{ID: "c", Code: "INV3"},
		{ID: "d", Error: codegen.ErrExhausted.Name()},
		{ID: "a", Code: "INV1"},
	}
	if err := json.Unmarshal([]byte(output), &got); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %s, want %+v", output, want)
	}
	if !strings.Contains(history, "Runtime.ExitError") {
		t.Errorf("no task lost its result:\n%s", history)
	}
}
