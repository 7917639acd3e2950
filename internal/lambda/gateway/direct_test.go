package gateway_test

import (
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/lambda/gateway"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/gatewaytest"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestDirectInvocation(t *testing.T) {
	f := withTenants(t, gateway.Options{TenantClaim: "org"})
	rule := f.as(nil).NewRule(t, 1, apitest.Strict)
	code := func(text string) string { return strings.ReplaceAll(text, "@", rule.Code) }

	keyed := rule.Request(`"idempotencyKey":"k"`)
	f.wantResult(t, keyed, code(`{"code":"@1","codes":["@1"],"sequences":[1],"resetKey":"GLOBAL",`))
	f.wantResult(t, keyed, `"replayed":true`)
	f.as(nil).Do(t, apitest.Generate, keyed).WantText(t, code("@1"))
	f.wantResult(t, rule.Request(`"action":"generate"`, `"count":2`), code(`{"code":"@2","codes":["@2","@3"]`))
	f.wantResult(t, rule.Request(`"action":null`, `"count":null`, `"tenantId":null`), code(`"codes":["@4"]`))
	f.wantResult(t, `{"ruleCode":"WHOAMI","tenantId":"acme"}`, `"code":"acme/1"`)

	for _, test := range []struct{ payload, errorType, mention string }{
		{rule.Request(`"count":6`), "CODE_GEN_SEQ_EXCEED_MAX", ""},
		{rule.Request(`"count":2`, `"idempotencyKey":"k"`), "CODE_GEN_KEY_REUSED", ""},
		{rule.Request(`"tenantId":"acme"`), "CODE_RULE_NOT_EXISTS", rule.Code},
		{rule.Request() + strings.Repeat(" ", 65536), "TOO_LARGE", "65536"},
	} {
		f.wantFailure(t, test.payload, test.errorType, test.mention)
	}
}

func TestDirectLookupAndVoid(t *testing.T) {
	f := newFixture(t, gateway.Options{})
	rule := f.as(nil).NewRule(t, 1, apitest.Strict)
	first := `"code":"` + rule.Code + `1"`
	lookup := rule.Request(`"action":"lookup"`, `"idempotencyKey":"k"`)
	void := rule.Request(`"action":"void"`, first, `"reason":"unpaid"`)

	if got, err := f.Invoke(t.Context(), []byte(lookup)); string(got) != "null" || err != nil {
		t.Errorf("an unused key looks up as %s, %v", got, err)
	}
	f.wantResult(t, rule.Request(`"idempotencyKey":"k"`), first)
	f.wantResult(t, lookup, first)
	f.wantFailure(t, `{"tenantId":"acme",`+void[1:], "CODE_RULE_NOT_EXISTS", rule.Code)
	f.wantResult(t, lookup, `"voided":[]`)
	f.wantResult(t, void, "true")
	f.wantResult(t, lookup, `"voided":["`+rule.Code+`1"]`)
	audit := f.as(nil).Do(t, apitest.Audit+"?resetKey=GLOBAL&ruleCode="+rule.Code, "")
	if !strings.Contains(audit.Body, `"by":"direct"`) {
		t.Errorf("the audit does not name the invoker: %s", audit.Body)
	}
	f.wantFailure(t, rule.Request(`"action":"lookup"`), "BAD_REQUEST", "idempotencyKey")
}

func TestDirectCheckTakesNoNumber(t *testing.T) {
	f := newFixture(t, gateway.Options{})
	rule := f.as(nil).NewRule(t, 1, apitest.Strict)
	const check = `"action":"check"`
	got, err := f.Invoke(t.Context(), []byte(rule.Request(check)))
	if err != nil || !strings.Contains(string(got), rule.Code) || strings.Contains(string(got), "refusal") {
		t.Errorf("a sound request checks as %s, %v", got, err)
	}
	f.wantResult(t, rule.Request(check, `"bizDate":"soon"`), `"refusal":"bizDate is`)
	f.wantFailure(t, rule.Request(check, `"tenantId":"acme"`), "CODE_RULE_NOT_EXISTS", rule.Code)
	f.wantFailure(t, rule.Request(check, `"count":2`), "BAD_REQUEST", "count is an unknown field")
	f.wantResult(t, rule.Request(), `"sequences":[1]`)
}

func TestDirectInvocationIsStrict(t *testing.T) {
	f := newFixture(t, gateway.Options{})
	rule := f.as(nil).NewRule(t, 4, apitest.Strict)
	for payload, mention := range map[string]string{
		``:                                  "JSON",
		`null`:                              "null",
		`[]`:                                "object",
		`{}`:                                "ruleCode is required",
		rule.Request(`"idempotencyKey":""`): "idempotencyKey is empty",
		rule.Request(`"idempotencyKey":7`):  "idempotencyKey must be a string",
		rule.Request(`"tenant":"acme"`): "tenant is an unknown field; the fields are " +
			"ruleCode, bizParams, bizDate, idempotencyKey, retryKey, count, action, tenantId",
		rule.Request(`"tenantId":7`):          "tenantId must be a string",
		rule.Request(`"tenantId":"a#b"`):      "tenant id",
		rule.Request(`"count":0`):             "count",
		rule.Request(`"count":1,"count":2`):   "count is given twice",
		rule.Request(`"action":"delete"`):     `action is "delete"; this function takes generate`,
		rule.Request(`"bizParams":{"a":[1]}`): "bizParams.a",
	} {
		f.wantFailure(t, payload, "BAD_REQUEST", mention)
	}
	f.wantResult(t, rule.Request(), `"sequences":[1]`)
}

func TestNeitherCallerPassesAsTheOther(t *testing.T) {
	f := withTenants(t, gateway.Options{TenantClaim: "org"})
	acme := f.as(gatewaytest.JWT(map[string]string{"sub": "ann", "org": "acme"}))
	event := sampleEvent(t, "generate.json")
	bodies := []string{`{"ruleCode":"WHOAMI","tenantId":"globex"}`, `{"ruleCode":"WHOAMI","action":"generate"}`, event}
	for _, body := range bodies {
		for _, route := range []string{apitest.Generate, apitest.Batch} {
			acme.Do(t, route, body, "Content-Type: application/json").
				WantError(t, 400, codegen.ErrBadRequest, "unknown field")
		}
	}

	f.wantResult(t, `{"ruleCode":"WHOAMI","bizParams":{"version":"2.0","requestContext":"{}"}}`, `{"code":"/1"`)
	f.wantFailure(t, `{"ruleCode":"WHOAMI",`+event[1:], "BAD_REQUEST", "requestContext")
	f.wantFailure(t, `{"ruleCode":"WHOAMI","version":"2.0","requestContext":null}`,
		"BAD_REQUEST", "version is an unknown field")
}
