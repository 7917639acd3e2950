package numbering_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/lambda/messages"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/numbering"
	"github.com/codegen/codegen/pkg/codegen"
)

func withRules(t *testing.T) *workflowtest.Rig {
	rig := workflowtest.Start(t)
	rule := func(code string, edit func(*codegen.Rule), middle ...codegen.Segment) codegen.Rule {
		segments := append(codegen.Segments{ruletest.Text(code + "-")}, middle...)
		rule := ruletest.Rule(code, codegen.Strict, append(segments, ruletest.Ranged(1, 1, 9))...)
		if edit != nil {
			edit(&rule)
		}
		return rule
	}
	if err := rig.CreateRules(t.Context(), "",
		rule("PLAIN", nil),
		rule("SHOP", nil, codegen.BizField{Field: "shop", Pattern: "[A-Z]{2}"}),
		rule("SHORT", func(r *codegen.Rule) { r.TotalLength = 10 },
			codegen.BizField{Field: "shop"}, ruletest.Text("/")),
		rule("OFF", func(r *codegen.Rule) { r.Status = codegen.Disabled }),
		rule("REPEATS", func(r *codegen.Rule) { r.AllowRepeats = true }),
	); err != nil {
		t.Fatal(err)
	}
	return rig
}

func wantRefusal(t *testing.T, err error, mention string) {
	t.Helper()
	if failed := failure.Of(err); failed.Class != failure.Permanent || failed.Cause != failure.Numbering ||
		!strings.Contains(failed.Reason, mention) || strings.Contains(strings.ToLower(failed.Reason), "private") {
		t.Errorf("got %#v, want a refusal that mentions %q and quotes no value", failed, mention)
	}
}

func TestAKeyHasOneNumber(t *testing.T) {
	rig, ctx := withRules(t), t.Context()
	request := codegen.Request{RuleCode: "PLAIN", IdempotencyKey: "k"}
	gives := func(call func(context.Context, string, codegen.Request) (string, error), want string) {
		t.Helper()
		if got, err := call(ctx, "", request); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if err := rig.Generator.Check(ctx, "", request); err != nil {
		t.Fatal(err)
	}
	gives(rig.Generator.Lookup, "")
	gives(rig.Generator.Issue, "PLAIN-1")
	gives(rig.Generator.Issue, "PLAIN-1")
	_, err := rig.Generator.Issue(ctx, "other", request)
	wantRefusal(t, err, `no rule has the ruleCode "PLAIN"`)

	if err := rig.Codes.Void(ctx, "PLAIN", "PLAIN-1", "unpaid"); err != nil {
		t.Fatal(err)
	}
	_, err = rig.Generator.Issue(ctx, "", request)
	wantRefusal(t, err, "PLAIN-1 has been voided")
	gives(rig.Generator.Lookup, "PLAIN-1")
}

func TestCheckRefusesWhatIssueWould(t *testing.T) {
	rig := withRules(t)
	for mention, request := range map[string]codegen.Request{
		"no rule":     {RuleCode: "ABSENT"},
		"disabled":    {RuleCode: "OFF"},
		"shop":        {RuleCode: "SHOP"},
		"bizParams.s": {RuleCode: "SHOP", BizParams: codegen.Params{"shop": `a "private" \ name`}},
		"10":          {RuleCode: "SHORT", BizParams: codegen.Params{"shop": "private"}},
		"bizDate":     {RuleCode: "PLAIN", BizDate: "private"},
	} {
		wantRefusal(t, rig.Generator.Check(t.Context(), "", request), mention)
		_, err := rig.Generator.Issue(t.Context(), "", request)
		wantRefusal(t, err, mention)
	}
}

func TestCheckRule(t *testing.T) {
	rig := withRules(t)
	for ruleCode, mention := range map[string]string{
		"ABSENT":  "no rule",
		"SHOP":    "prints the field shop",
		"REPEATS": "allowRepeats",
	} {
		wantRefusal(t, rig.Generator.CheckRule(t.Context(), "", ruleCode, nil), mention)
	}
	if err := rig.Generator.CheckRule(t.Context(), "", "SHOP", map[string]string{"shop": "formula"}); err != nil {
		t.Error(err)
	}
}

func TestAnOutageIsNoRefusal(t *testing.T) {
	for _, test := range []struct {
		cause error
		want  failure.Class
	}{
		{errors.New("private: connection reset"), failure.Transient},
		{messages.InvokeResponse_Error{Type: codegen.ErrUnavailable.Name(), Message: "private"}, failure.Transient},
		{messages.InvokeResponse_Error{Type: codegen.ErrInternal.Name()}, failure.Transient},
		{messages.InvokeResponse_Error{Type: "Sandbox.Timedout"}, failure.Transient},
		{messages.InvokeResponse_Error{}, failure.Transient},
		{failure.Throttled.Errorf(failure.RateLimit, "throttled"), failure.Throttled},
	} {
		generator := numbering.Generator(func(context.Context, []byte) ([]byte, error) { return nil, test.cause })
		_, err := generator.Issue(t.Context(), "", codegen.Request{})
		if failed := failure.Of(err); failed.Class != test.want || strings.Contains(failed.Reason, "private") {
			t.Errorf("%v gave %#v", test.cause, failed)
		}
	}
}

func TestAReplyWithNoCodeIsAnError(t *testing.T) {
	generator := numbering.Generator(func(context.Context, []byte) ([]byte, error) { return []byte("null"), nil })
	if number, err := generator.Issue(t.Context(), "", codegen.Request{}); err == nil {
		t.Errorf("got the number %q", number)
	}
}
