package cdk_test

import (
	"encoding/json/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	sfn "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"

	"github.com/codegen/codegen/infra/cdk"
	"github.com/codegen/codegen/pkg/codegen"
)

const functionArn = "arn:aws:lambda:us-east-1:123456789012:function:generate"

type machine struct {
	StartAt string
	States  map[string]struct {
		Next, Default, Error, ResultPath string
		Parameters, Choices, Catch       any
		Retry                            []struct{ ErrorEquals []string }
	}
}

func taskScope(t *testing.T) (awscdk.Stack, awslambda.IFunction) {
	t.Helper()
	shop := awscdk.NewStack(newApp(t, nil), new("Shop"), nil)
	return shop, awslambda.Function_FromFunctionArn(shop, new("Generate"), new(functionArn))
}

// taskMachine is a task named Number, then Done, with Full as its catcher.
func taskMachine(t *testing.T, props cdk.GenerateTaskProps) machine {
	t.Helper()
	shop, function := taskScope(t)
	props.Function = function
	task := cdk.NewGenerateTask(shop, "Number", props)
	task.Catch(codegen.ErrExhausted, sfn.NewSucceed(shop, new("Full"), nil))
	sfn.NewStateMachine(shop, new("Machine"), &sfn.StateMachineProps{
		DefinitionBody: sfn.DefinitionBody_FromChainable(task.Chain.Next(sfn.NewSucceed(shop, new("Done"), nil))),
	})
	var parsed machine
	if err := json.Unmarshal(validDefinition(t, templateOf(t, shop), ""), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func validDefinition(t *testing.T, of *template, prefix string) []byte {
	t.Helper()
	_, found := of.only(t, "StepFunctions::StateMachine", prefix)
	reference := regexp.MustCompile(`<Service\w+>`)
	definition := reference.ReplaceAll([]byte(found.text("DefinitionString")), []byte(functionArn))
	file := filepath.Join(t.TempDir(), "definition.json")
	if err := os.WriteFile(file, definition, 0o600); err != nil {
		t.Fatal(err)
	}
	const program = repositoryRoot + "/tools/node_modules/.bin/asl-validator"
	validator := exec.CommandContext(t.Context(), program, "--json-path", file)
	if output, err := validator.CombinedOutput(); err != nil {
		t.Fatalf("asl-validator, which `make test` installs: %v\n%s\n%s", err, output, definition)
	}
	return definition
}

func TestTheTaskSendsLiteralsAndPaths(t *testing.T) {
	definition := taskMachine(t, cdk.GenerateTaskProps{
		RuleCode: "INVOICE", IdempotencyKey: "$.orderId", TenantID: "$$.Execution.Input.tenant",
		BizDate: "$.date", CountPath: "$.lines",
		BizParams: map[string]string{"branch": "$['branch-id']", "currency": "$"},
	})
	expectWithin(t, flat(definition.States[definition.StartAt].Choices),
		`{"Not":{"StringEquals":"","Variable":"$$.Execution.Input.tenant"}}`)
	call := definition.States["Number"]
	want := `{"bizDate.$":"$.date","bizParams":{"branch.$":"$['branch-id']","currency":"$"},"count.$":"$.lines",` +
		`"idempotencyKey.$":"States.Format('{}', $.orderId)","ruleCode":"INVOICE",` +
		`"tenantId.$":"$$.Execution.Input.tenant"}`
	if got := flat(call.Parameters); got != want {
		t.Errorf("the payload is\n%s, want\n%s", got, want)
	}
	if call.Next != "Done" || call.ResultPath != "$.generated" {
		t.Errorf("the call puts its result at %s and goes to %s", call.ResultPath, call.Next)
	}
	expectWithin(t, flat(call.Catch),
		`{"ErrorEquals":["CODE_GEN_SEQ_EXCEED_MAX"],"Next":"Full","ResultPath":"$.error"}`)
}

func TestTheTaskChecksItsKeyAndRetriesOnlyTransientErrors(t *testing.T) {
	definition := taskMachine(t, cdk.GenerateTaskProps{RuleCode: "INVOICE", IdempotencyKey: "$.id", Count: 3})
	check, call := definition.States[definition.StartAt], definition.States["Number"]
	want := `[{"And":[{"IsPresent":true,"Variable":"$.id"},{"Or":[{"IsNumeric":true,"Variable":"$.id"},` +
		`{"And":[{"IsString":true,"Variable":"$.id"},{"Not":{"StringEquals":"","Variable":"$.id"}}]}]}],` +
		`"Next":"Number"}]`
	got := flat(check.Choices)
	if got != want || definition.States[check.Default].Error != codegen.ErrBadRequest.Name() {
		t.Errorf("the first state chooses %s, or else %q", got, check.Default)
	}
	expectWithin(t, flat(call.Parameters), `"count":3`)

	if len(call.Retry) != 1 {
		t.Fatalf("the call has %d retriers, want 1", len(call.Retry))
	}
	retried := call.Retry[0].ErrorEquals
	expectWithin(t, flat(retried),
		"Lambda.TooManyRequestsException", "Lambda.Unknown", "Sandbox.Timedout", "Lambda.ServiceException")
	for code := range codegen.ErrorCode(600) {
		if slices.Contains(retried, code.Name()) != (code == codegen.ErrUnavailable) {
			t.Errorf("%s is wrongly in or out of %v", code.Name(), retried)
		}
	}
	if slices.Contains(retried, "States.ALL") || slices.Contains(retried, "States.TaskFailed") {
		t.Errorf("a wildcard is among %v", retried)
	}
}

func TestTheTaskRefusesBadProps(t *testing.T) {
	shop, function := taskScope(t)
	for _, key := range []string{"", "order-17", "$", "$$.Execution.Id", "$$.State.Name", "$$.Map.Item.Index"} {
		props := cdk.GenerateTaskProps{Function: function, RuleCode: "INVOICE", IdempotencyKey: key}
		expectWithin(t, panicOf(func() { cdk.NewGenerateTask(shop, "Number"+key, props) }),
			"must be the path of a business id")
	}
	props := cdk.GenerateTaskProps{
		IdempotencyKey: "$.id", Count: codegen.MaxBatch + 1, CountPath: "lines", TenantID: "a#b",
	}
	expectWithin(t, panicOf(func() { cdk.NewGenerateTask(shop, "Other", props) }),
		"Function is required", "RuleCode is required", "from 1 to 10000",
		"must be a path", "not both", "the tenant id")
}

func TestTheExampleIsValidJSONPath(t *testing.T) {
	definition := string(validDefinition(t, synthesize(t, withIAM), "Example"))
	expectWithin(t, definition, `"Type":"Map"`, `"id.$":"$$.Map.Item.Value.id"`, codegen.ErrExhausted.Name())
	if strings.Contains(definition, "JSONata") {
		t.Errorf("moto cannot run %s", definition)
	}
	if machines := synthesize(t, defaults).all("StepFunctions::StateMachine"); len(machines) != 0 {
		t.Error("the example is deployed unasked")
	}
}
