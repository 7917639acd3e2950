package cdk

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// The partitions of the workflows' table. They are repeated here because the
// workflows' packages are too heavy to import. The local stack's tests check
// them against the calls that the functions make.
const (
	plans        = "plan#"
	billedOrders = "order#"
	shops        = "shop#"
)

var (
	billingRows = []string{plans, billedOrders, "document#", "task#billing#"}
	pullRows    = []string{
		shops, "pulled#", "snapshot#", "shipment#", "action#", "limit#", "tokens#", "tally#", "task#order-pull#",
	}
)

// workflowAccess is all that each function may do to the table's rows.
var workflowAccess = map[string][]permission{
	lambdabuild.Billing: {
		{"GetItem", billingRows},
		{"PutItem", billingRows},
		{"Query", []string{plans}},
		{"DeleteItem", []string{plans}},
	},
	lambdabuild.OrderPull: {
		{"GetItem", pullRows},
		{"PutItem", pullRows},
		{"Query", []string{shops}},
	},
}

// billingIntake is what it takes to submit an order to billing.
var billingIntake = []permission{
	{"GetItem", []string{plans, billedOrders}},
	{"PutItem", []string{billedOrders}},
}

func grantRows(function awslambda.Function, table awsdynamodb.ITable, permissions []permission) {
	grantItems(function, table.TableArn(), permissions)
	// Queries on an index get no condition, since AWS does not document which key
	// LeadingKeys means for them. The indexes hold only keys and labels.
	for _, index := range rowstore.Indexes {
		allow(function, "dynamodb:Query", new(*table.TableArn()+"/index/"+string(index)))
	}
	grantKey(function, table)
}
