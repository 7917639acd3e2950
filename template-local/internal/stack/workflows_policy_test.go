//go:build extra

package stack_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/rowstore/dynamorows"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/template-local/internal/caller"
)

func TestWorkflowPoliciesMatchTheCalls(t *testing.T) {
	var rec recorder
	w := startWorkflows(t, rec.observe)
	for _, proxy := range w.proxies {
		proxy.Inject(loseFirstReplies())
	}
	w.runSchedules(t)
	w.useBilling(t)
	w.useOrderPull(t)
	for _, workflow := range []workflowapi.Workflow{workflowapi.Billing, workflowapi.OrderPull} {
		must(w.Service.Send(t.Context(), client.RawRequest{Method: http.MethodGet, Path: workflow.OpenAPIPath()}))(t)
	}

	for _, route := range slices.Concat(workflowapi.Billing.Routes(), workflowapi.OrderPull.Routes()) {
		if _, visited := w.visited.Load(route.Path); !visited {
			t.Errorf("the calls of %s are not checked; use it in this test", route.Path)
		}
	}
	rec.check(t, w.template, generate)
	for _, function := range []string{billingFunction, pullFunction} {
		for _, grant := range rec.check(t, w.template, function) {
			t.Errorf("%s never used %s; remove it from infra/cdk/workflow_access.go, or reach it in this test",
				function, grant)
		}
	}
}

func (w *workflowRig) useBilling(t *testing.T) {
	rule := w.savePlan(t, "sale")
	w.await(t, rule.Code, workflowapi.GetPlanPath, "orderType", "sale")
	w.await(t, rule.Code, workflowapi.PagePlansPath)
	w.send(t, workflowapi.SubmitOrderPath, `{"orderType":"sale","orderNo":"good","data":{"total":1}}`)
	w.send(t, workflowapi.SubmitOrdersPath, `{"orders":[{"orderType":"sale","orderNo":"bad","data":{}}]}`)
	w.await(t, `"good"`, workflowapi.PageOrdersPath, "feeStatus", "3")
	w.await(t, rule.Code+"0002", workflowapi.GetOrderPath, "orderType", "sale", "orderNo", "good")
	w.await(t, rule.Code+"0002", workflowapi.PageDocumentsPath)
	w.retryAndClose(t, workflowapi.Billing, "bill/sale/bad")
	w.await(t, "true", workflowapi.DeletePlanPath, "orderType", "sale")
}

func (w *workflowRig) useOrderPull(t *testing.T) {
	const name = "tea"
	fees := w.savePlan(t, "web")
	shop, order, rule := w.saveShop(t, name, `,"billing":{"orderType":"web","statuses":["paid"]}`)
	w.await(t, "taobao", workflowapi.GetPresetPath, "name", shop.Preset)
	w.await(t, name, workflowapi.PageShopsPath)
	w.await(t, `"mode":"full"`, workflowapi.GetShopPath, "shop", name)
	w.await(t, rule.Code+"0001", workflowapi.PagePulledOrdersPath, "shop", name)
	w.await(t, rule.Code+"0001", workflowapi.GetPulledOrderPath, "shop", name, "orderId", order.ID)
	w.await(t, fees.Code+"0002", workflowapi.PageDocumentsPath, "status", "succeeded")
	w.addOldOrder(t, name)
	w.await(t, `"pulled":{"orders":2}`, workflowapi.ShopCountsPath, "shop", name)

	// The token's row is written when it is renewed. An order that comes again is read again.
	shop.ExpireToken()
	backfill := orderpull.Backfill{Shop: name, OrderIDs: []string{order.ID, "404"}}
	queued := must(caller.Send[orderpull.Queued](t.Context(), w.Service, workflowapi.BackfillPath, backfill))(t)
	w.await(t, `"state":"done"`, workflowapi.OrderPull.GetTaskPath(), "id", queued.TaskIDs[0])
	w.retryAndClose(t, workflowapi.OrderPull, queued.TaskIDs[1])

	w.send(t, workflowapi.SubmitShipmentPath,
		`{"shop":%q,"orderId":%q,"internalOrder":"1","carrier":"SF","parcels":[{"trackingNo":"A"}]}`, name, order.ID)
	w.await(t, `"state":"sent"`, workflowapi.GetShipmentPath, "shop", name, "orderId", order.ID)
	w.send(t, workflowapi.SubmitActionPath, `{"shop":%q,"action":"changeTracking","key":"k",
		"input":{"orderId":%q,"carrier":"SF","trackingNo":"A","newTrackingNo":"B"}}`, name, order.ID)
	w.await(t, `"state":"done"`, workflowapi.GetActionPath, "shop", name, "key", "k")

	// A second container finds the rate limit's row, and has to read it.
	w.stack.Kill(pullFunction)
	if trial := w.send(t, workflowapi.TestShopPath, `{"shop":%q}`, name); !strings.Contains(trial, `"problems":[]`) {
		t.Errorf("the trial gave %s", trial)
	}
}

// oldOrder stands for one that a shop had pulled long ago. Only those are tallied.
type oldOrder struct{ Shop string }

func (o oldOrder) Place() rowstore.Place {
	return rowstore.Place{List: "pulled##" + o.Shop, Created: 1, Label: "orders"}
}

func (w *workflowRig) addOldOrder(t *testing.T, shop string) {
	t.Helper()
	table := dynamorows.Table{Client: dynamotest.Client(dynamotest.Endpoint(t)), Name: w.template.WorkflowTableName}
	row := rowstore.New[oldOrder](table, rowstore.KeyOf("pulled", "", shop, "orders", "old"))
	row.Value.Shop = shop
	if err := row.Save(t.Context()); err != nil {
		t.Fatal(err)
	}
}

// retryAndClose takes a task that can only be parked.
func (w *workflowRig) retryAndClose(t *testing.T, workflow workflowapi.Workflow, id string) {
	t.Helper()
	w.await(t, id, workflow.PageTasksPath(), "state", "parked")
	w.send(t, workflow.RetryTaskPath(), `{"id":%q}`, id)
	w.await(t, `"state":"parked"`, workflow.GetTaskPath(), "id", id)
	w.send(t, workflow.CloseTaskPath(), `{"id":%q,"reason":"a test"}`, id)
}
