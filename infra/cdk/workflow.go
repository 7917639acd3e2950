package cdk

import (
	"fmt"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	sfn "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/observe/alert"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/rowstore/dynamorows"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// Workflow is a function with routes on the service's API, and a state machine
// that two schedules start. Its data is in [Service.WorkflowTable].
type Workflow struct {
	// Function serves the routes and the steps.
	Function     awslambda.Function
	StateMachine sfn.StateMachine
	// Schedules start the state machine for new work, and for retries.
	Schedules []awsevents.CfnRule
	// SecretPrefix begins the name of every secret that Function may read.
	SecretPrefix string
}

// NewBilling adds the workflow that turns orders into numbered documents. A
// service can have one.
func NewBilling(service *Service, props BillingProps) *Workflow {
	if err := props.Validate(); err != nil {
		panic(fmt.Errorf("codegen billing: %w", err))
	}
	settings := props.withDefaults(service.props.Stage, 5*time.Minute, time.Minute)
	service.billing = service.newWorkflow("Billing", workflowapi.Billing, lambdabuild.Billing, settings)
	service.billing.Function.AddEnvironment(new(envname.BillingDelay), new(props.delay().String()), nil)
	service.connectWorkflows()
	return service.billing
}

// NewOrderPull adds the workflow that pulls orders from shops, numbers them and
// syncs shipments back. A service can have one.
func NewOrderPull(service *Service, props WorkflowProps) *Workflow {
	if err := props.Validate(); err != nil {
		panic(fmt.Errorf("codegen order pull: %w", err))
	}
	settings := props.withDefaults(service.props.Stage, time.Minute, 30*time.Second)
	service.orderPull = service.newWorkflow("OrderPull", workflowapi.OrderPull, lambdabuild.OrderPull, settings)
	service.connectWorkflows()
	return service.orderPull
}

// connectWorkflows lets order pull submit orders to billing, once the service has both.
func (s *Service) connectWorkflows() {
	if s.billing != nil && s.orderPull != nil {
		s.orderPull.Function.AddEnvironment(new(envname.BillingOn), new("true"), nil)
		grantItems(s.orderPull.Function, s.WorkflowTable.TableArn(), billingIntake)
	}
}

func (s *Service) newWorkflow(id string, name workflowapi.Workflow, pkg string, props WorkflowProps) *Workflow {
	if s.WorkflowTable == nil {
		s.WorkflowTable = s.newWorkflowTable()
		s.monitorParkedTasks()
	}
	w := &Workflow{Function: s.newWorkflowFunction(id, pkg, props), SecretPrefix: props.SecretPrefix}
	served := integration(id, w.Function)
	s.addRoutes(name.Routes(), served, served)

	scope := constructs.NewConstruct(s.Construct, new(id+"Workflow"))
	w.StateMachine = newStateMachine(scope, w.Function, max(props.Every, props.RetryEvery))
	w.Schedules = newSchedules(scope, w.StateMachine, props)
	s.monitorExecutions(id, name, w)
	if s.Alert != nil {
		forwardLines(scope, w.Function, alert.ParkedFilterPattern, s.Alert)
	}
	return w
}

func (s *Service) newWorkflowTable() awsdynamodb.ITable {
	if s.props.ExistingWorkflowTable != nil {
		return s.props.ExistingWorkflowTable
	}
	table := s.newTable("WorkflowTable", awsdynamodb.TableProps{
		PartitionKey:        textKey(dynamorows.PartitionKey),
		SortKey:             textKey(dynamorows.SortKey),
		TimeToLiveAttribute: new(dynamorows.ExpiresAttribute),
	})
	for _, index := range rowstore.Indexes {
		name, rank := dynamorows.IndexKeys(index)
		table.AddGlobalSecondaryIndex(&awsdynamodb.GlobalSecondaryIndexProps{
			IndexName:        new(string(index)),
			PartitionKey:     textKey(name),
			SortKey:          textKey(rank),
			ProjectionType:   awsdynamodb.ProjectionType_INCLUDE,
			NonKeyAttributes: jsii.Strings(dynamorows.LabelAttribute),
		})
	}
	return table
}

func (s *Service) newWorkflowFunction(id, pkg string, props WorkflowProps) awslambda.Function {
	function := s.newFunction(id, pkg, task.StepTimeout, s.withTenancy(map[string]*string{
		envname.WorkflowTable:    s.WorkflowTable.TableName(),
		envname.GenerateFunction: s.Generate.FunctionName(),
		envname.SecretPrefix:     &props.SecretPrefix,
		envname.FirstRetry:       new(props.FirstRetry.String()),
	}))
	grantRows(function, s.WorkflowTable, workflowAccess[pkg])
	allow(function, "lambda:InvokeFunction", s.Generate.FunctionArn())
	allow(function, readSecret, awscdk.Stack_Of(function).FormatArn(&awscdk.ArnComponents{
		Service:      new("secretsmanager"),
		Resource:     new("secret"),
		ResourceName: new(props.SecretPrefix + "/*"),
		ArnFormat:    awscdk.ArnFormat_COLON_RESOURCE_NAME,
	}))
	return function
}
