package billing

import (
	"github.com/codegen/codegen/internal/api/openapi"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

const purpose = "Turns orders into numbered documents, exactly once."

var operations = map[string]openapi.Operation{
	workflowapi.SubmitOrderPath: openapi.Describe[Submission, Receipt](
		"submitOrder", "Store an order; safe to repeat", "orderType", "orderNo", "data"),
	workflowapi.SubmitOrdersPath: openapi.Describe[Batch, []Receipt](
		"submitOrders", "Store many orders, or none if one is bad; safe to repeat", "orders"),
	workflowapi.SavePlanPath: openapi.Describe[Plan, Plan](
		"savePlan", "Create or replace the plan of an order type", "orderType", "fees"),
	workflowapi.DeletePlanPath: openapi.Describe[openapi.None, bool](
		"deletePlan", "Delete a plan", "orderType"),
	workflowapi.GetPlanPath: openapi.Describe[openapi.None, Plan](
		"getPlan", "Read a plan", "orderType"),
	workflowapi.PagePlansPath: openapi.Describe[openapi.None, rowstore.Page[Plan]](
		"pagePlans", "List plans, by order type"),
	workflowapi.GetOrderPath: openapi.Describe[openapi.None, OrderDetail](
		"getOrder", "Read an order with its documents", "orderType", "orderNo"),
	workflowapi.PageOrdersPath: openapi.Describe[openapi.None, rowstore.Page[OrderSummary]](
		"pageOrders", "List orders, newest first"),
	workflowapi.PageDocumentsPath: openapi.Describe[openapi.None, rowstore.Page[Document]](
		"pageDocuments", "List documents, newest first"),
}

var numericParameters = map[string]map[string]any{
	"feeStatus": {"type": "integer", "minimum": NotGenerated, "maximum": Failed},
}
