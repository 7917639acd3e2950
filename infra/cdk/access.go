package cdk

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/jsii-runtime-go"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/store/keyspace"
)

const (
	saves    = keyspace.Saves
	rules    = keyspace.Rules
	markers  = keyspace.Markers
	counters = keyspace.Counters
	ledger   = keyspace.Ledgers
	claims   = keyspace.Requests
	alerts   = keyspace.Alerts
	voids    = keyspace.Voids
	lineage  = keyspace.Lineage
)

// permission allows one DynamoDB action on some kinds of item.
type permission struct {
	action     string
	partitions []string
}

// tableAccess is all that each function may do to the table's items.
var tableAccess = map[string][]permission{
	lambdabuild.Generate: {
		{"GetItem", []string{rules, saves, markers, counters, claims, alerts}},
		{"Query", []string{ledger, voids}},
		{"PutItem", []string{markers, counters, claims, ledger, alerts}},
		{"UpdateItem", []string{counters}},
		{"DeleteItem", []string{claims}},
	},
	lambdabuild.Rules: {
		{"GetItem", []string{saves, markers, counters, claims, lineage}},
		{"Query", []string{saves, counters, ledger, voids}},
		{"PutItem", []string{saves, rules, markers, counters, claims, ledger, voids, lineage}},
		{"UpdateItem", []string{counters}},
	},
}

func (s *Service) grantTableAccess(function awslambda.Function, permissions []permission) {
	grantItems(function, s.Table.TableArn(), permissions)
	// The table's id tells a restored copy from the original. The call names no item.
	allow(function, "dynamodb:DescribeTable", s.Table.TableArn())
	grantKey(function, s.Table)
}

// grantItems takes the ARN of a table or of an index.
func grantItems(function awslambda.Function, arn *string, permissions []permission) {
	for _, allowed := range permissions {
		var patterns []string
		for _, prefix := range allowed.partitions {
			patterns = append(patterns, prefix+"*")
		}
		function.AddToRolePolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
			Actions:   jsii.Strings("dynamodb:" + allowed.action),
			Resources: &[]*string{arn},
			// ForAllValues passes a request with no key, so never list Scan.
			Conditions: &map[string]any{"ForAllValues:StringLike": map[string]any{"dynamodb:LeadingKeys": patterns}},
		}))
	}
}

func grantKey(function awslambda.Function, table awsdynamodb.ITable) {
	if key := table.EncryptionKey(); key != nil {
		key.GrantDecrypt(function)
	}
}

// allow grants no more than it names, where the CDK's own grants add actions and wildcards.
func allow(function awslambda.Function, action string, resource *string) {
	function.AddToRolePolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Actions:   jsii.Strings(action),
		Resources: &[]*string{resource},
	}))
}
