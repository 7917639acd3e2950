package cdk_test

import (
	"encoding/json/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/assertions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/infra/cdk"
	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/observe/alert"
	"github.com/codegen/codegen/internal/workflow/rowstore/dynamorows"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// workflows holds each one's package, by the start of its logical ids.
var workflows = map[string]string{"ServiceBilling": lambdabuild.Billing, "ServiceOrderPull": lambdabuild.OrderPull}

func TestWorkflowsLeaveTheCoreAsItIs(t *testing.T) {
	off := synthesize(t, with(withWorkflows, settings{"billing": false, "orderPull": false}))
	words := []string{
		`billing"`, "/billing/", "order-pull", "orderpull", "workflow", "parked", "aws::events", "aws::stepfunctions",
	}
	for _, word := range words {
		if strings.Contains(strings.ToLower(flat(off)), word) {
			t.Errorf("with the workflows off, the template mentions %s", word)
		}
	}
	on := synthesize(t, withWorkflows)
	for id, core := range off.Resources {
		grows := core.Type == "AWS::CloudWatch::Dashboard" || core.Type == "AWS::IAM::ManagedPolicy"
		if same := flat(on.Resources[id]) == flat(core); same == grows {
			t.Errorf("%s is the same with the workflows on: %t", id, same)
		}
	}
}

func TestTheWorkflowsTableIsTheOneThatTheRowsNeed(t *testing.T) {
	id, table := synthesize(t, withWorkflows).only(t, "DynamoDB::Table", "ServiceWorkflowTable")
	var got dynamodb.CreateTableInput
	if err := json.Unmarshal([]byte(flat(table.Properties)), &got); err != nil {
		t.Fatal(err)
	}
	want := dynamorows.Definition("")
	want.TableName, want.DeletionProtectionEnabled = nil, new(false)
	if flat(got) != flat(want) {
		t.Errorf("the table is\n%s, want\n%s", flat(got), flat(want))
	}
	expect(t, table, map[string]string{
		"TimeToLiveSpecification":          `{"AttributeName":"` + dynamorows.ExpiresAttribute + `","Enabled":true}`,
		"PointInTimeRecoverySpecification": `{"PointInTimeRecoveryEnabled":true}`,
	})
	if id != "ServiceWorkflowTable2E069BD9" {
		t.Errorf("the table's logical id is now %s: deployed stacks would get an empty table", id)
	}
}

func TestWorkflowFunctions(t *testing.T) {
	dev := synthesize(t, withWorkflows)
	table, _ := dev.only(t, "DynamoDB::Table", "ServiceWorkflowTable")
	generate, _ := dev.function(t, lambdabuild.Generate)
	alertFunction, _ := dev.function(t, lambdabuild.Alert)
	own := map[string]settings{
		lambdabuild.Billing:   {envname.FirstRetry: "1m0s", envname.BillingDelay: "5m0s"},
		lambdabuild.OrderPull: {envname.FirstRetry: "30s", envname.BillingOn: "true"},
	}
	for prefix, pkg := range workflows {
		_, function := dev.function(t, pkg)
		variables := with(own[pkg], settings{
			envname.Stage:            "dev",
			envname.WorkflowTable:    "<" + table + ">",
			envname.GenerateFunction: "<" + generate + ">",
			envname.SecretPrefix:     "codegen/dev",
			envname.RoleTenants:      `{"` + roleArn + `":"acme"}`,
		})
		expect(t, function, map[string]string{
			"Timeout":     flat(task.StepTimeout.Seconds()),
			"Environment": flat(settings{"Variables": variables}),
		})

		// The local stack's tests check the DynamoDB statements against the real calls.
		_, policy := dev.only(t, "IAM::Policy", prefix+"Role")
		others := slices.DeleteFunc(policy.statements()[1:], func(s string) bool {
			onIndex := strings.Contains(s, `"dynamodb:Query"`) && strings.Contains(s, "/index/")
			return onIndex || strings.Contains(s, "dynamodb:LeadingKeys")
		})
		want := []string{
			`{"Action":"lambda:InvokeFunction","Effect":"Allow","Resource":"<` + generate + `>"}`,
			`{"Action":"secretsmanager:GetSecretValue","Effect":"Allow","Resource":` +
				`"arn:<AWS::Partition>:secretsmanager:<AWS::Region>:<AWS::AccountId>:secret:codegen/dev/*"}`,
		}
		if !slices.Equal(others, want) {
			t.Errorf("%s may %s, want %s", pkg, others, want)
		}

		logs, _ := dev.only(t, "Logs::LogGroup", prefix)
		_, filter := dev.only(t, "Logs::SubscriptionFilter", prefix)
		expect(t, filter, map[string]string{
			"LogGroupName":   "<" + logs + ">",
			"FilterPattern":  alert.ParkedFilterPattern,
			"DestinationArn": "<" + alertFunction + ">",
		})
	}
}

func TestWorkflowRoutesNeedASignatureAndReachTheirFunction(t *testing.T) {
	dev := synthesize(t, withWorkflows)
	packages := map[workflowapi.Workflow]string{
		workflowapi.Billing: lambdabuild.Billing, workflowapi.OrderPull: lambdabuild.OrderPull,
	}
	for route, found := range dev.routes(t, allRoutes) {
		expect(t, found, map[string]string{"AuthorizationType": "AWS_IAM"})
		for workflow, pkg := range packages {
			function, _ := dev.function(t, pkg)
			reaches := dev.integration(found).text("IntegrationUri") == "<"+function+">"
			if reaches != strings.Contains(route.Path, "/"+string(workflow)+"/") {
				t.Errorf("%s reaches %s: %t", route.Path, function, reaches)
			}
		}
	}
}

func expectSchedule(t *testing.T, of *template, prefix, rate string, queue task.Queue, every time.Duration) {
	t.Helper()
	machine, _ := of.only(t, "StepFunctions::StateMachine", prefix)
	role, _ := of.only(t, "IAM::Role", prefix+"WorkflowScheduleRole")
	_, policy := of.only(t, "IAM::Policy", prefix+"WorkflowScheduleRole")
	expectWithin(t, policy.text("PolicyDocument"),
		`[{"Action":"states:StartExecution","Effect":"Allow","Resource":"<`+machine+`>"}]`)
	input, err := json.Marshal(task.FirstRound(queue, every))
	if err != nil {
		t.Fatal(err)
	}
	id := map[task.Queue]string{task.New: "New", task.Retries: "Retries"}[queue]
	_, rule := of.only(t, "Events::Rule", prefix+"Workflow"+id)
	expect(t, rule, map[string]string{
		"ScheduleExpression": "rate(" + rate + ")",
		"Targets": flat([]any{settings{
			"Id": id, "Arn": "<" + machine + ">", "RoleArn": "<" + role + ">", "Input": string(input),
		}}),
	})
}

func TestSchedulesStartValidStateMachines(t *testing.T) {
	dev := synthesize(t, withWorkflows)
	expectSchedule(t, dev, "ServiceBilling", "1 minute", task.New, time.Minute)
	expectSchedule(t, dev, "ServiceBilling", "5 minutes", task.Retries, 5*time.Minute)
	expectSchedule(t, dev, "ServiceOrderPull", "1 minute", task.New, time.Minute)
	expectSchedule(t, dev, "ServiceOrderPull", "1 minute", task.Retries, time.Minute)
	for prefix := range workflows {
		definition := string(validDefinition(t, dev, prefix))
		retried := strings.Count(definition, `"Lambda.TooManyRequestsException"`)
		if retried != 2 || strings.Contains(definition, "JSONata") {
			t.Errorf("want two retried steps in JSONPath, got %s", definition)
		}
	}
}

func TestWorkflowSettings(t *testing.T) {
	given := synthesize(t, withJWTBilling)
	expectSchedule(t, given, "ServiceBilling", "2 minutes", task.New, 2*time.Minute)
	expectSchedule(t, given, "ServiceBilling", "1 hour", task.Retries, time.Hour)
	_, machine := given.only(t, "StepFunctions::StateMachine", "")
	expectWithin(t, machine.text("DefinitionString"), `"TimeoutSeconds":4500}`)
	_, function := given.function(t, lambdabuild.Billing)
	expectWithin(t, function.text("Environment"),
		envname.BillingDelay+`":"0s"`, envname.FirstRetry+`":"1m30s"`,
		envname.WorkflowTable+`":"kept"`, `"erp/v1.2"`)
	_, policy := given.only(t, "IAM::Policy", "ServiceBillingRole")
	expectWithin(t, policy.text("PolicyDocument"), `:table/kept/index/queue"`, `:secret:erp/v1.2/*"`)
	if count := len(given.all("DynamoDB::Table")) + len(given.all("Logs::SubscriptionFilter")); count != 0 {
		t.Errorf("the stack has %d tables and log subscriptions", count)
	}
}

func TestGrantsAndWorkflowsMayComeInAnyOrder(t *testing.T) {
	shop := awscdk.NewStack(newApp(t, nil), new("Shop"), nil)
	role := awsiam.NewRole(shop, new("Orders"), &awsiam.RoleProps{AssumedBy: awsiam.NewAccountRootPrincipal()})
	service := cdk.NewService(shop, "Codes", cdk.ServiceProps{
		TimeZone: zone, RoleTenants: map[string]string{*role.RoleArn(): "acme"},
	})
	service.GrantGenerate(role)
	cdk.NewOrderPull(service, cdk.WorkflowProps{})
	service.GrantManage(awsiam.NewUser(shop, new("Admin"), nil))
	negative := cdk.BillingProps{Delay: new(-time.Second)}
	expectWithin(t, panicOf(func() { cdk.NewBilling(service, negative) }), "must not be negative")
	cdk.NewBilling(service, cdk.BillingProps{})
	// This fails on a dependency cycle.
	assertions.Template_FromStack(shop, nil)

	result := templateOf(t, shop)
	for right, prefix := range map[api.Right]string{api.RightGenerate: "Orders", api.RightManage: "Admin"} {
		_, policy := result.only(t, "IAM::Policy", prefix)
		expectOpen(t, policy, right, allRoutes)
	}
	_, pull := result.function(t, lambdabuild.OrderPull)
	expectWithin(t, pull.text("Environment"), envname.BillingOn+`":"true"`, `"codegen/Shop"`)
	_, table := result.only(t, "DynamoDB::Table", "CodesWorkflowTable")
	retained := table.DeletionPolicy == "Retain" && table.UpdateReplacePolicy == "Retain"
	if !retained || table.text("DeletionProtectionEnabled") != "true" {
		t.Errorf("the workflows' table is not protected: %+v", table)
	}
}

func TestOrderPullAloneCannotTouchBilling(t *testing.T) {
	alone := synthesize(t, with(defaults, settings{"orderPull": true}))
	_, function := alone.function(t, lambdabuild.OrderPull)
	_, policy := alone.only(t, "IAM::Policy", "ServiceOrderPullRole")
	granted := function.text("Environment") + policy.text("PolicyDocument")
	if strings.Contains(granted, envname.BillingOn) || strings.Contains(granted, `"order#`) {
		t.Errorf("order pull has %s", granted)
	}
}
