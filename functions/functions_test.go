package functions_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/testkit/gatewaytest"
	"github.com/codegen/codegen/pkg/codegen"
)

func through(transport gatewaytest.Transport) apitest.Target {
	return apitest.Target{URL: "https://gateway.invalid", Client: &http.Client{Transport: transport}}
}

func TestBinaries(t *testing.T) {
	endpoint, table := dynamotest.NewTable(t)
	env := []string{
		"AWS_ENDPOINT_URL_DYNAMODB=" + endpoint,
		"CODEGEN_TABLE=" + table,
		"CODEGEN_TIME_ZONE=Asia/Shanghai",
	}
	generateBinary := apitest.Build(t, "./generate")
	generate := startFunction(t, generateBinary, env...)
	rules := startFunction(t, apitest.Build(t, "./rules"), env...)
	target := through(gatewaytest.Transport{Stage: "prod", Generate: generate, Rules: rules})

	t.Run("API", func(t *testing.T) { apitest.Run(t, target) })

	t.Run("EachServesOnlyItsRight", func(t *testing.T) {
		rule := target.NewRule(t, 4)
		crossed := through(gatewaytest.Transport{Stage: "prod", Generate: rules, Rules: generate})
		crossed.Do(t, apitest.Generate, rule.Request()).WantError(t, 404, codegen.ErrNotFound)
		crossed.Do(t, apitest.PageRules, "").WantError(t, 404, codegen.ErrNotFound)
	})

	t.Run("NewRulesGetTheTimeZone", func(t *testing.T) {
		reply := target.Do(t, apitest.GetRule+"?ruleCode="+target.NewRule(t, 4).Code, "")
		rule := reply.Data[map[string]any](t)
		if rule["timeZone"] != "Asia/Shanghai" {
			t.Errorf("got %v", rule)
		}
	})

	t.Run("ErrorTypeReachesLambda", func(t *testing.T) {
		direct := startFunction(t, generateBinary, env...)
		for payload, want := range map[string]string{
			`{"ruleCode":"A","bizDate":"private"}`: "BAD_REQUEST",
			`{"ruleCode":"MISSING"}`:               "CODE_RULE_NOT_EXISTS",
		} {
			_, err := direct.Invoke(t.Context(), []byte(payload))
			if err == nil || !strings.Contains(err.Error(), `"errorType":"`+want+`"`) {
				t.Errorf("%s: got %v, want %s", payload, err, want)
			}
		}
		_, _ = direct.Invoke(t.Context(), []byte(`{"ruleCode":"LAST"}`))
		direct.log.Await(t, "LAST")
		lines := direct.log.Lines(t, "request")
		if len(lines) != 3 || strings.Contains(direct.log.String(), "private") {
			t.Errorf("want three requests, and none of their messages, in:\n%s", &direct.log)
		}
	})

	t.Run("IdentitySettingsAreRead", func(t *testing.T) {
		bound := startFunction(t, generateBinary,
			append(env, "CODEGEN_TENANT_CLAIM=org",
				`CODEGEN_ROLE_TENANTS={"arn:aws:iam::123456789012:role/Acme":"acme"}`)...)
		for mention, identity := range map[string]*gatewaytest.Identity{
			"org":       gatewaytest.JWT(map[string]string{"sub": "ann"}),
			"tenant-id": gatewaytest.IAM("arn:aws:sts::123456789012:assumed-role/Acme/s"),
		} {
			caller := through(gatewaytest.Transport{Stage: "prod", Generate: bound, Identity: identity})
			caller.Do(t, apitest.Generate, `{"ruleCode":"A"}`, "tenant-id: globex").
				WantError(t, 403, codegen.ErrForbidden, mention)
		}
	})

	t.Run("AlertsReachTheWebhook", func(t *testing.T) {
		generate := startFunction(t, generateBinary, append(env, "CODEGEN_STAGE=prod")...)
		testAlerts(t, target.NewRule(t, 1, apitest.Strict), generate)
	})

	t.Run("MissingSettingIsNamed", func(t *testing.T) {
		for _, name := range []string{"CODEGEN_TABLE", "CODEGEN_TIME_ZONE", "AWS_REGION", "AWS_ACCESS_KEY_ID"} {
			output, err := functionCommand(t, generateBinary, append(env, name+"=")...).CombinedOutput()
			if err == nil || !strings.Contains(string(output), name) {
				t.Errorf("without %s: %v\n%s", name, err, output)
			}
		}
	})
}
