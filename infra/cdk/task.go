package cdk

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	sfn "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctionstasks"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/pkg/codegen"
)

// GenerateTaskProps are the settings of a [GenerateTask]. A string that starts
// with "$.", "$[" or "$$." is a JSONPath, and is read when the task runs.
type GenerateTaskProps struct {
	// Function is [Service.Generate], or that function imported by its ARN.
	Function awslambda.IFunction
	RuleCode string
	// IdempotencyKey is the path of the business id that is being numbered, such
	// as $.orderId. It is required.
	IdempotencyKey string
	BizParams      map[string]string
	BizDate        string
	TenantID       string
	// Count is the number of codes, 1 by default. CountPath reads it instead.
	Count     int
	CountPath string
	// ResultPath is where the result joins the input. The default is $.generated.
	ResultPath string
}

// GenerateTask is two JSONPath states: a check that the key has a value, and the
// call, with its retries.
type GenerateTask struct {
	// Chain runs from the check to the call. Link it to your other states.
	Chain sfn.Chain
	// Invoke is the call.
	Invoke awsstepfunctionstasks.LambdaInvoke
}

// keyPath accepts a path into the state's input or the execution's. No other field
// of the context object identifies one call: each repeats across loops and Map
// items, or changes when a failed execution is started again.
var keyPath = regexp.MustCompile(`^(\$|\$\$\.Execution\.Input)[.\[].+$`)

// NewGenerateTask adds the states that issue codes. An execution whose key or
// tenant path is absent, null or empty fails with BAD_REQUEST, taking no number.
func NewGenerateTask(scope constructs.Construct, id string, props GenerateTaskProps) *GenerateTask {
	if err := props.validate(); err != nil {
		panic(fmt.Errorf("codegen task %s: %w", id, err))
	}
	invoke := newRetriedInvoke(scope, id, functionTimeout, awsstepfunctionstasks.LambdaInvokeProps{
		LambdaFunction: props.Function,
		Payload:        sfn.TaskInput_FromObject(new(props.payload())),
		ResultPath:     new(cmp.Or(props.ResultPath, "$.generated")),
	})
	ready := hasID(&props.IdempotencyKey)
	cause := "the idempotency key at " + props.IdempotencyKey + " must be a number or a string that is not empty"
	// A null or empty tenant would take its numbers from the default tenant.
	if isPath(props.TenantID) {
		ready = sfn.Condition_And(ready, sfn.Condition_IsPresent(&props.TenantID), hasText(&props.TenantID))
		cause += ", and the tenant at " + props.TenantID + " a string that is not empty"
	}
	noKey := sfn.NewFail(scope, new(id+" has no key"), &sfn.FailProps{
		Error: new(codegen.ErrBadRequest.Name()), Cause: &cause,
	})
	check := sfn.NewChoice(scope, new(id+" key check"), nil).When(ready, invoke, nil).Otherwise(noKey)
	return &GenerateTask{Chain: sfn.Chain_Custom(check, &[]sfn.INextable{invoke}, invoke), Invoke: invoke}
}

// Catch goes to handler when the call fails with code, with the error at $.error.
func (t *GenerateTask) Catch(code codegen.ErrorCode, handler sfn.IChainable) *GenerateTask {
	t.Invoke.AddCatch(handler, &sfn.CatchProps{Errors: jsii.Strings(code.Name()), ResultPath: new("$.error")})
	return t
}

// hasID keeps out a null, which would become the key "null" and give all such
// documents one code, or be sent as no key and cost a number on each retry.
func hasID(path *string) sfn.Condition {
	numberOrText := sfn.Condition_Or(sfn.Condition_IsNumeric(path), hasText(path))
	return sfn.Condition_And(sfn.Condition_IsPresent(path), numberOrText)
}

func hasText(path *string) sfn.Condition {
	return sfn.Condition_And(sfn.Condition_IsString(path), sfn.Condition_Not(sfn.Condition_StringEquals(path, new(""))))
}

func (p *GenerateTaskProps) validate() error {
	var check validate.Checker
	check.That(p.Function != nil, "Function is required")
	check.That(p.RuleCode != "", "RuleCode is required")
	check.That(keyPath.MatchString(p.IdempotencyKey),
		"IdempotencyKey is %q; it must be the path of a business id, such as $.orderId or $$.Execution.Input.orderId",
		p.IdempotencyKey)
	check.That(p.Count >= 0 && p.Count <= codegen.MaxBatch,
		"Count is %d; it must be from 1 to %d", p.Count, codegen.MaxBatch)
	check.That(p.CountPath == "" || isPath(p.CountPath),
		"CountPath is %q; it must be a path such as $.count", p.CountPath)
	check.That(p.CountPath == "" || p.Count == 0, "give Count or CountPath, not both")
	if !isPath(p.TenantID) {
		checkTenant(&check, p.TenantID)
	}
	return check.All()
}

func (p *GenerateTaskProps) payload() map[string]any {
	// Format turns a numeric id into the string that the function takes.
	key := sfn.JsonPath_Format(new("{}"), sfn.JsonPath_StringAt(&p.IdempotencyKey))
	payload := map[string]any{"idempotencyKey": key}
	given := map[string]string{
		"ruleCode": p.RuleCode, "bizDate": p.BizDate, "tenantId": p.TenantID, "count": p.CountPath,
	}
	for name, value := range given {
		if value != "" {
			payload[name] = literalOrPath(value)
		}
	}
	if p.Count > 0 {
		payload["count"] = p.Count
	}
	if len(p.BizParams) > 0 {
		params := map[string]any{}
		for name, value := range p.BizParams {
			params[name] = literalOrPath(value)
		}
		payload["bizParams"] = params
	}
	return payload
}

func isPath(value string) bool {
	return strings.HasPrefix(value, "$.") || strings.HasPrefix(value, "$[") || strings.HasPrefix(value, "$$.")
}

func literalOrPath(value string) *string {
	if isPath(value) {
		return sfn.JsonPath_StringAt(&value)
	}
	return &value
}
