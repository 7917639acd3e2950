package cdk

import (
	"encoding/json/v2"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	sfn "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctionstasks"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// lastRound is the time that an execution has after the next tick has taken
// over: enough for a step that times out and is retried several times.
const lastRound = 15 * time.Minute

// newStateMachine is [task.Drive] as a state machine, whose state is a [task.Round].
func newStateMachine(
	scope constructs.Construct, function awslambda.IFunction, longestTick time.Duration,
) sfn.StateMachine {
	step := func(id string) awsstepfunctionstasks.LambdaInvoke {
		props := awsstepfunctionstasks.LambdaInvokeProps{LambdaFunction: function}
		return newRetriedInvoke(scope, id, task.StepTimeout, props)
	}
	scan := step("Scan")
	lanes := sfn.NewMap(scope, new("Each lane"), &sfn.MapProps{
		ItemsPath: new("$.lanes"),
		ItemSelector: &map[string]any{
			"action": workflowapi.WorkAction,
			"queue":  sfn.JsonPath_StringAt(new("$.queue")),
			"lane":   sfn.JsonPath_NumberAt(new("$$.Map.Item.Value")),
		},
		MaxConcurrency: jsii.Number(task.Lanes),
		ResultPath:     new("$.unfinished"),
	}).ItemProcessor(step("Work"), nil)
	anyDue := sfn.NewChoice(scope, new("Any work due"), nil).
		When(sfn.Condition_IsPresent(new("$.lanes[0]")), lanes.Next(scan), nil).
		Otherwise(sfn.NewSucceed(scope, new("Done"), nil))

	return sfn.NewStateMachine(scope, new("Machine"), &sfn.StateMachineProps{
		StateMachineType: sfn.StateMachineType_STANDARD,
		DefinitionBody:   sfn.DefinitionBody_FromChainable(scan.Next(anyDue)),
		Timeout:          seconds((longestTick + lastRound).Seconds()),
	})
}

// newSchedules uses plain rules, since the CDK's package of targets would add
// dozens of services to every first compilation.
func newSchedules(scope constructs.Construct, machine sfn.StateMachine, props WorkflowProps) []awsevents.CfnRule {
	role := awsiam.NewRole(scope, new("ScheduleRole"), &awsiam.RoleProps{
		AssumedBy: awsiam.NewServicePrincipal(new("events.amazonaws.com"), nil),
	})
	machine.GrantStartExecution(role)
	schedule := func(id string, queue task.Queue, every time.Duration) awsevents.CfnRule {
		input, _ := json.Marshal(task.FirstRound(queue, every)) // A Round always encodes.
		rule := awsevents.NewCfnRule(scope, &id, &awsevents.CfnRuleProps{
			ScheduleExpression: awsevents.Schedule_Rate(seconds(every.Seconds())).ExpressionString(),
			Targets: &[]*awsevents.CfnRule_TargetProperty{{
				Id: &id, Arn: machine.StateMachineArn(), RoleArn: role.RoleArn(), Input: new(string(input)),
			}},
		})
		// Otherwise the first tick could come before the role's policy.
		rule.Node().AddDependency(role)
		return rule
	}
	return []awsevents.CfnRule{
		schedule("New", task.New, props.Every),
		schedule("Retries", task.Retries, props.RetryEvery),
	}
}
