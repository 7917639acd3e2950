package cdk_test

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/codegen/codegen/infra/cdk"
	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/infra/cdk/stack"
	"github.com/codegen/codegen/internal/envname"
)

func TestTheTimeZoneIsRequired(t *testing.T) {
	_, err := stack.New(newApp(t, nil))
	expectWithin(t, fmt.Sprint(err), "timeZone is required", "make deploy TIME_ZONE=")

	shop := awscdk.NewStack(newApp(t, nil), new("Shop"), nil)
	expectWithin(t, panicOf(func() { cdk.NewService(shop, "Codes", cdk.ServiceProps{}) }), "the time zone is required")
}

func TestMistakesAreExplained(t *testing.T) {
	const issuer, sameRole = "https://login.example.com", "arn:aws:iam::123456789012:role/x/ORDERS"
	jwt := settings{"jwtIssuer": issuer, "jwtAudience": "erp"}
	manyRoles := settings{}
	for i := range 100 {
		manyRoles[fmt.Sprint(roleArn, i)] = "acme"
	}
	for want, mistake := range map[string]settings{
		"must be an IANA name":                 {"timeZone": "Beijing"},
		`"existingtable" is not a setting`:     {"existingtable": "restored"},
		`"timezone" is not a setting`:          {"stages": settings{"prod": settings{"timezone": "UTC"}}},
		"stages must hold":                     {"stages": settings{"timeZone": "UTC"}},
		`has no entry for the stage "prdo"`:    {"stage": "prdo", "stages": settings{"prod": settings{}}},
		"existingTable is empty":               {"existingTable": ""},
		"must be a table's name":               {"existingTable": "arn:aws:dynamodb:us-east-1:123456789012:table/t"},
		"1 to 32 ASCII letters":                {"stage": "my stage"},
		"the stage prod cannot be disposable":  {"disposable": "true"},
		"must be true or false":                {"disposable": "yes"},
		"existing table cannot be disposable":  {"stage": "dev", "disposable": true, "existingTable": "restored"},
		"must be a whole number":               {"requestsPerSecond": "1.5"},
		"must be positive":                     {"requestsPerSecond": "-1"},
		"must be one of [7 14":                 {"logRetentionDays": "8"},
		"with no path":                         {"corsOrigins": "https://admin.example.com/"},
		"needs a certificate":                  {"domainName": "codes.example.com"},
		"must be a host in lower case":         {"certificateArn": certificateArn},
		"a secret's whole ARN":                 {"alertSecretArn": "https://oapi.dingtalk.com/robot/send"},
		"the ARN of a standard SNS topic":      {"alarmTopicArn": "on-call"},
		"must be an https URL":                 {"jwtTenantClaim": "org"},
		"audience is required":                 {"jwtIssuer": issuer},
		"must be one word":                     with(jwt, settings{"jwtManageScope": "a b"}),
		"would let every caller edit rules":    with(jwt, settings{"jwtManageScope": "codegen/generate"}),
		"do not apply to JWT callers":          with(jwt, settings{"roleTenants": settings{roleArn: "acme"}}),
		"must be a JSON object of strings":     {"roleTenants": roleArn},
		`role/orders*" must be a role's ARN`:   {"roleTenants": settings{roleArn + "*": "acme"}},
		`the tenant id is "a#b"`:               {"roleTenants": settings{roleArn: "a#b"}},
		"is bound to two tenants":              {"roleTenants": settings{roleArn: "a", sameRole: "b"}},
		"function's environment has room for ": {"roleTenants": manyRoles},
		"must be whole minutes":                {"billingEvery": "90s"},
		"up to a day":                          {"orderPullRetryEvery": "25h"},
		"must be a duration above zero":        {"orderPullEvery": "0s"},
		"must be a duration such as":           {"billingDelay": "5"},
		"delay is -1s":                         {"billingDelay": "-1s"},
		"must be within an hour":               {"billingFirstRetry": "2h"},
		`the secret prefix is "codegen/*"`:     {"secretPrefix": "codegen/*"},
		"no slash at either end":               {"secretPrefix": "codegen/"},
		"table cannot be disposable; choose":   {"stage": "dev", "disposable": true, "existingWorkflowTable": "kept"},
	} {
		_, err := stack.New(newApp(t, with(defaults, mistake)))
		expectWithin(t, fmt.Sprint(err), want)
	}
}

func TestEveryMistakeIsReportedAtOnce(t *testing.T) {
	_, err := stack.New(newApp(t, settings{"example": "yes", "disposable": true, "logRetentionDays": "8"}))
	expectWithin(t, fmt.Sprint(err), "example is yes", "timeZone is required", "cannot be disposable", "must be one of")

	_, err = stack.New(newApp(t, settings{
		"timeZone": "Beijing", "requestsPerSecond": "-1", "roleTenants": settings{"orders": "a#b"},
		"billingEvery": "90s", "billingDelay": "-1s", "orderPullFirstRetry": "2h",
	}))
	expectWithin(t, fmt.Sprint(err),
		"must be an IANA name", "must be positive", "must be a role's ARN", "the tenant id is",
		"must be whole minutes", "must not be negative", "must be within an hour")
}

func TestANullSettingKeepsItsDefault(t *testing.T) {
	stage := settings{"billing": true, "billingDelay": nil, "logRetentionDays": nil}
	prod := synthesize(t, with(defaults, settings{"stages": settings{"prod": stage}}))
	_, billing := prod.function(t, lambdabuild.Billing)
	expectWithin(t, billing.text("Environment"), envname.BillingDelay+`":"5m0s"`)
	_, logs := prod.only(t, "Logs::LogGroup", "ServiceGenerateLogs")
	expect(t, logs, map[string]string{"RetentionInDays": "30"})
}

func TestTheDocumentedSettingsApplyToTheirStageAndYieldToFlags(t *testing.T) {
	var file struct {
		Context settings `json:"context"`
	}
	if err := json.Unmarshal([]byte(codeBlock(t, "guides/deploy.md", "json")), &file); err != nil {
		t.Fatal(err)
	}
	_, table := synthesize(t, file.Context).only(t, "DynamoDB::Table", "")
	expect(t, table, map[string]string{"DeletionProtectionEnabled": "true"})

	maps.Copy(file.Context, settings{"stage": "dev", "timeZone": "Europe/Berlin"})
	dev := synthesize(t, file.Context)
	_, table = dev.only(t, "DynamoDB::Table", "")
	expect(t, table, map[string]string{"DeletionProtectionEnabled": "false"})
	_, generate := dev.function(t, lambdabuild.Generate)
	expectWithin(t, generate.text("Environment"), "Europe/Berlin")
}
