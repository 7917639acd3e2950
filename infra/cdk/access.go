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
	requests = keyspace.Requests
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
		{"GetItem", []string{rules, saves, markers, counters, requests, alerts}},
		{"Query", []string{ledger, voids}},
		{"PutItem", []string{markers, counters, requests, ledger, alerts}},
		{"UpdateItem", []string{counters}},
		{"DeleteItem", []string{requests}},
	},
	lambdabuild.Rules: {
		{"GetItem", []string{saves, markers, counters, requests, lineage}},
		{"Query", []string{saves, counters, ledger, voids}},
		{"PutItem", []string{saves, rules, markers, counters, requests, ledger, voids, lineage}},
		{"UpdateItem", []string{counters}},
	},
}

func (s *Service) grantTableAccess(function awslambda.Function, permissions []permission) {
	grantItems(function, s.Table.TableArn(), permissions)
	// The function reads the table's id, to tell a restored copy from the original.
	// DescribeTable names no item, so it cannot have a condition on keys.
	allow(function, "dynamodb:DescribeTable", s.Table.TableArn())
	grantKey(function, s.Table)
}

// grantItems limits each action to its partitions, in the table or index with this ARN.
func grantItems(function awslambda.Function, arn *string, permissions []permission) {
	for _, allowed := range permissions {
		var patterns []string
		for _, prefix := range allowed.partitions {
			patterns = append(patterns, prefix+"*")
		}
		function.AddToRolePolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
			Actions:   jsii.Strings("dynamodb:" + allowed.action),
			Resources: &[]*string{arn},
			// ForAllValues allows any request that names no key, so never grant Scan this way.
			Conditions: &map[string]any{
				"ForAllValues:StringLike": map[string]any{"dynamodb:LeadingKeys": patterns},
			},
		}))
	}
}

func grantKey(function awslambda.Function, table awsdynamodb.ITable) {
	if key := table.EncryptionKey(); key != nil {
		key.GrantDecrypt(function)
	}
}

// allow grants one action on one resource. The CDK's own grants add more actions and wildcards.
func allow(function awslambda.Function, action string, resource *string) {
	function.AddToRolePolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Actions:   jsii.Strings(action),
		Resources: &[]*string{resource},
	}))
}
