// Package cdk holds the AWS CDK constructs of codegen: [NewService] adds the
// whole service to a stack, [NewGenerateTask] calls it from Step Functions, and
// [NewBilling] and [NewOrderPull] add the optional workflows to it.
//
// Synthesis needs Go and Node.js, and no Docker. Like the CDK's own
// constructors, these panic on invalid props.
package cdk

import (
	"cmp"
	"encoding/json/v2"
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/pkg/codegen/dynamostore"
)

// Service is a table, its functions, an HTTP API in front of them, and alarms.
type Service struct {
	// Construct is the parent of every resource.
	Construct constructs.Construct
	// URL is the base of the routes, with no slash at its end.
	URL *string

	Table awsdynamodb.ITable
	// Generate issues codes. The right to invoke it spans all tenants.
	Generate awslambda.Function
	// Rules manages rules and counters. The right to invoke it spans all tenants.
	Rules awslambda.Function
	// Alert is nil without [ServiceProps.AlertSecret].
	Alert awslambda.Function

	API awsapigatewayv2.HttpApi
	// Domain is nil without [ServiceProps.Domain].
	Domain     awsapigatewayv2.DomainName
	AlarmTopic awssns.ITopic
	Dashboard  awscloudwatch.Dashboard

	// WorkflowTable is nil until a workflow is added.
	WorkflowTable awsdynamodb.ITable

	props     ServiceProps
	sourceDir string

	authorizer awsapigatewayv2.IHttpRouteAuthorizer
	// Routes and callers may be added in any order.
	routes  []api.Route
	callers []caller

	billing, orderPull *Workflow
}

// NewService adds the service to scope, and builds its functions.
func NewService(scope constructs.Construct, id string, props ServiceProps) *Service {
	if err := props.Validate(); err != nil {
		panic(fmt.Errorf("codegen service %s: %w", id, err))
	}
	props.Stage = cmp.Or(props.Stage, *awscdk.Stack_Of(scope).StackName())
	s := &Service{Construct: constructs.NewConstruct(scope, &id), props: props, sourceDir: mustFindSource()}

	s.Table = props.ExistingTable
	if s.Table == nil {
		s.Table = s.newTable("Table", awsdynamodb.TableProps{
			PartitionKey: textKey(dynamostore.PartitionKey), SortKey: textKey(dynamostore.SortKey),
		})
	}
	s.Generate = s.newTableFunction("Generate", lambdabuild.Generate)
	s.Rules = s.newTableFunction("Rules", lambdabuild.Rules)
	if props.AlertSecret != nil {
		s.Alert = s.newAlertFunction()
	}
	accessLogs := s.addAPI()
	s.addMonitoring(accessLogs)
	return s
}

// newTable adds the protections that every table has.
func (s *Service) newTable(id string, props awsdynamodb.TableProps) awsdynamodb.Table {
	props.BillingMode = awsdynamodb.BillingMode_PAY_PER_REQUEST
	props.RemovalPolicy, props.DeletionProtection = s.removalPolicy(), new(!s.props.Disposable)
	props.PointInTimeRecoverySpecification = &awsdynamodb.PointInTimeRecoverySpecification{
		PointInTimeRecoveryEnabled: new(true),
	}
	return awsdynamodb.NewTable(s.Construct, &id, &props)
}

func textKey(name string) *awsdynamodb.Attribute {
	return &awsdynamodb.Attribute{Name: &name, Type: awsdynamodb.AttributeType_STRING}
}

func (s *Service) newTableFunction(id, pkg string) awslambda.Function {
	function := s.newFunction(id, pkg, functionTimeout, s.withTenancy(map[string]*string{
		envname.Table:    s.Table.TableName(),
		envname.TimeZone: &s.props.TimeZone,
	}))
	s.grantTableAccess(function, tableAccess[pkg])
	return function
}

// withTenancy adds the settings by which a function that serves routes finds a caller's tenant.
func (s *Service) withTenancy(environment map[string]*string) map[string]*string {
	if jwt := s.props.JWT; jwt != nil && jwt.TenantClaim != "" {
		environment[envname.TenantClaim] = &jwt.TenantClaim
	}
	if len(s.props.RoleTenants) > 0 {
		environment[envname.RoleTenants] = new(toJSON(s.props.RoleTenants))
	}
	return environment
}

func (s *Service) newLogGroup(id string) awslogs.LogGroup {
	return awslogs.NewLogGroup(s.Construct, &id, &awslogs.LogGroupProps{
		Retention:     cmp.Or(s.props.LogRetention, awslogs.RetentionDays_ONE_MONTH),
		RemovalPolicy: s.removalPolicy(),
	})
}

func (s *Service) removalPolicy() awscdk.RemovalPolicy {
	if s.props.Disposable {
		return awscdk.RemovalPolicy_DESTROY
	}
	return awscdk.RemovalPolicy_RETAIN
}

// toJSON leaves CDK tokens intact, so they still resolve inside the result.
func toJSON(object map[string]string) string {
	text, _ := json.Marshal(object, json.Deterministic(true)) // A map of strings always encodes.
	return string(text)
}
