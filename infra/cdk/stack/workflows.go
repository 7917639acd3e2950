package stack

import (
	"regexp"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"

	"github.com/codegen/codegen/infra/cdk"
)

func (s *settings) addWorkflows(stack awscdk.Stack, service *cdk.Service) {
	if s.billing {
		finishWorkflow(stack, "Billing", cdk.NewBilling(service, s.billingProps))
	}
	if s.orderPull {
		finishWorkflow(stack, "OrderPull", cdk.NewOrderPull(service, s.orderPullProps))
	}
	if service.WorkflowTable != nil {
		output(stack, "WorkflowTableName", service.WorkflowTable.TableName())
	}
}

// finishWorkflow adds a workflow's outputs, and the reasons for its exceptions to cdk-nag's rules.
func finishWorkflow(stack awscdk.Stack, id string, workflow *cdk.Workflow) {
	output(stack, id+"FunctionArn", workflow.Function.FunctionArn())
	output(stack, id+"StateMachineArn", workflow.StateMachine.StateMachineArn())

	secrets := regexp.MustCompile(`[/.+]`).ReplaceAllString(workflow.SecretPrefix, `\$0`)
	secretsGrant := `/^Resource::arn:.+:secretsmanager:.+:secret:` + secrets + `\/\*$/`
	cdknag.NagSuppressions_AddResourceSuppressions(workflow.Function.Role(), &[]*cdknag.NagPackSuppression{{
		Id:        new("AwsSolutions-IAM5"),
		Reason:    new("Plans and shops name their secrets after deployment, so only the prefix is known."),
		AppliesTo: &[]any{&cdknag.RegexAppliesTo{Regex: &secretsGrant}},
	}}, new(true))
	cdknag.NagSuppressions_AddResourceSuppressions(workflow.StateMachine, &[]*cdknag.NagPackSuppression{{
		Id:     new("AwsSolutions-SF1"),
		Reason: new("A Standard execution keeps its whole history for 90 days, and the function logs each step."),
	}, {
		Id: new("AwsSolutions-SF2"),
		Reason: new("Every state calls one function, whose timings are in the history; " +
			"tracing would need a grant on all resources."),
	}, versionsOf(id)}, new(true))
}

// versionsOf suppresses cdk-nag's finding on the wildcard that the CDK grants to a state that invokes a function.
func versionsOf(function string) *cdknag.NagPackSuppression {
	reason := "The wildcard covers only the versions and aliases of the " + strings.ToLower(function) + " function."
	return &cdknag.NagPackSuppression{
		Id:        new("AwsSolutions-IAM5"),
		Reason:    &reason,
		AppliesTo: &[]any{&cdknag.RegexAppliesTo{Regex: new(`/^Resource::<Service` + function + `\w+\.Arn>:\*$/`)}},
	}
}
