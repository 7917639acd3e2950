// Package stack is the stand-alone stack that `cdk deploy` creates: one
// [cdk.Service] with its workflows, set up from the app's context.
package stack

import (
	"errors"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscertificatemanager"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssecretsmanager"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssnssubscriptions"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"

	"github.com/codegen/codegen/infra/cdk"
)

// New adds the stack Codegen-STAGE to app, under cdk-nag's checks.
func New(app awscdk.App) (awscdk.Stack, error) {
	context, _ := app.Node().GetAllContext(nil).(map[string]any)
	given, err := readSettings(context)
	if err != nil {
		return nil, err
	}
	stack := awscdk.NewStack(app, new("Codegen-"+given.stage), &awscdk.StackProps{
		Description: new("codegen: business numbers, stage " + given.stage),
	})
	props := given.serviceProps(stack)
	err = errors.Join(props.Validate(), given.billingProps.Validate(), given.orderPullProps.Validate())
	if err != nil {
		return nil, errors.Join(err, errors.New("docs/guides/deploy.md lists the settings"))
	}
	service := cdk.NewService(stack, "Service", props)
	if given.alarmEmail != "" {
		service.AlarmTopic.AddSubscription(awssnssubscriptions.NewEmailSubscription(&given.alarmEmail, nil))
	}
	addOutputs(stack, service)
	given.addWorkflows(stack, service)
	if props.JWT == nil {
		addCallerPolicy(stack, "GeneratePolicy", "Attach to callers that issue codes", service.GrantGenerate)
		addCallerPolicy(stack, "ManagePolicy", "Attach to callers that manage rules", service.GrantManage)
	}
	if given.example {
		output(stack, "ExampleStateMachineArn", newExample(stack, service.Generate).StateMachineArn())
	}
	awscdk.Aspects_Of(stack).Add(cdknag.NewAwsSolutionsChecks(nil), nil)
	return stack, nil
}

func (s *settings) serviceProps(stack awscdk.Stack) cdk.ServiceProps {
	props := s.service
	props.Stage = s.stage
	if s.existingTable != "" {
		props.ExistingTable = awsdynamodb.Table_FromTableName(stack, new("ExistingTable"), &s.existingTable)
	}
	if s.existingWorkflowTable != "" {
		props.ExistingWorkflowTable = awsdynamodb.Table_FromTableName(
			stack, new("ExistingWorkflowTable"), &s.existingWorkflowTable)
	}
	if s.alarmTopicArn != "" {
		props.AlarmTopic = awssns.Topic_FromTopicArn(stack, new("ExistingTopic"), &s.alarmTopicArn)
	}
	if s.alertSecretArn != "" {
		props.AlertSecret = awssecretsmanager.Secret_FromSecretCompleteArn(
			stack, new("AlertSecret"), &s.alertSecretArn)
	}
	if s.domainName != "" || s.certificateArn != "" {
		props.Domain = &cdk.Domain{Name: s.domainName}
	}
	if s.certificateArn != "" {
		props.Domain.Certificate = awscertificatemanager.Certificate_FromCertificateArn(
			stack, new("Certificate"), &s.certificateArn)
	}
	return props
}

func addOutputs(stack awscdk.Stack, service *cdk.Service) {
	output(stack, "Url", service.URL)
	output(stack, "TableName", service.Table.TableName())
	output(stack, "GenerateFunctionArn", service.Generate.FunctionArn())
	output(stack, "RulesFunctionArn", service.Rules.FunctionArn())
	output(stack, "AlarmTopicArn", service.AlarmTopic.TopicArn())
	output(stack, "DashboardName", service.Dashboard.DashboardName())
	if service.Alert != nil {
		output(stack, "AlertFunctionArn", service.Alert.FunctionArn())
	}
	if service.Domain != nil {
		output(stack, "DomainTarget", service.Domain.RegionalDomainName())
	}
}

func addCallerPolicy(stack awscdk.Stack, id, description string, grant func(awsiam.IGrantable) awsiam.Grant) {
	policy := awsiam.NewManagedPolicy(stack, &id, &awsiam.ManagedPolicyProps{Description: &description})
	grant(policy)
	output(stack, id+"Arn", policy.ManagedPolicyArn())
}

func output(stack awscdk.Stack, name string, value *string) {
	awscdk.NewCfnOutput(stack, &name, &awscdk.CfnOutputProps{Value: value})
}
