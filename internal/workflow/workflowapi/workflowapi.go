// Package workflowapi declares the routes of the optional workflows. It holds
// none of their logic, so the command and the CDK can import it cheaply.
package workflowapi

import (
	"net/http"
	"strings"

	"github.com/codegen/codegen/internal/api"
)

// Workflow is a workflow's name, as it appears in paths.
type Workflow string

// The workflows.
const (
	Billing   Workflow = "billing"
	OrderPull Workflow = "order-pull"
)

// The actions that a state machine asks of its workflow's function.
const (
	ScanAction = "scan"
	WorkAction = "work"
)

// MaxOrderBody is the most bytes in a request that brings orders or a shipment.
const MaxOrderBody = 1 << 20

// The paths of billing.
const (
	SubmitOrderPath   = "/api/billing/order/submit"
	SubmitOrdersPath  = "/api/billing/order/batch"
	SavePlanPath      = "/base/billing/plan/save"
	DeletePlanPath    = "/base/billing/plan/delete"
	GetPlanPath       = "/base/billing/plan/get"
	PagePlansPath     = "/base/billing/plan/page"
	GetOrderPath      = "/base/billing/order/get"
	PageOrdersPath    = "/base/billing/order/page"
	PageDocumentsPath = "/base/billing/document/page"
)

// The paths of order pull.
const (
	SubmitShipmentPath   = "/api/order-pull/shipment/submit"
	GetShipmentPath      = "/base/order-pull/shipment/get"
	SaveShopPath         = "/base/order-pull/shop/save"
	GetShopPath          = "/base/order-pull/shop/get"
	PageShopsPath        = "/base/order-pull/shop/page"
	TestShopPath         = "/base/order-pull/shop/test"
	ShopCountsPath       = "/base/order-pull/shop/counts"
	BackfillPath         = "/base/order-pull/backfill"
	GetPresetPath        = "/base/order-pull/connector/get"
	GetPulledOrderPath   = "/base/order-pull/order/get"
	PagePulledOrdersPath = "/base/order-pull/order/page"
	SubmitActionPath     = "/base/order-pull/action/submit"
	GetActionPath        = "/base/order-pull/action/get"
)

// PageTasksPath lists the workflow's tasks.
func (w Workflow) PageTasksPath() string { return w.taskPath("page") }

// GetTaskPath reads a task.
func (w Workflow) GetTaskPath() string { return w.taskPath("get") }

// RetryTaskPath restarts a task that is parked or closed.
func (w Workflow) RetryTaskPath() string { return w.taskPath("retry") }

// CloseTaskPath gives up on a parked task.
func (w Workflow) CloseTaskPath() string { return w.taskPath("close") }

// OpenAPIPath serves the workflow's OpenAPI document.
func (w Workflow) OpenAPIPath() string { return "/base/" + string(w) + "/openapi.json" }

func (w Workflow) taskPath(verb string) string { return "/base/" + string(w) + "/task/" + verb }

// Routes lists the workflow's routes.
func (w Workflow) Routes() []api.Route {
	shared := []api.Route{
		route(http.MethodGet, w.OpenAPIPath()),
		paged(w.PageTasksPath(), "state", "group"),
		route(http.MethodGet, w.GetTaskPath(), "id"),
		route(http.MethodPost, w.RetryTaskPath()),
		route(http.MethodPost, w.CloseTaskPath()),
	}
	if w == Billing {
		return append(shared,
			route(http.MethodPost, SubmitOrderPath),
			route(http.MethodPost, SubmitOrdersPath),
			route(http.MethodPut, SavePlanPath),
			route(http.MethodDelete, DeletePlanPath, "orderType"),
			route(http.MethodGet, GetPlanPath, "orderType"),
			paged(PagePlansPath),
			route(http.MethodGet, GetOrderPath, "orderType", "orderNo"),
			paged(PageOrdersPath, "feeStatus", "orderType", "data"),
			paged(PageDocumentsPath, "status", "feeType"))
	}
	return append(shared,
		route(http.MethodPost, SubmitShipmentPath),
		route(http.MethodGet, GetShipmentPath, "shop", "orderId"),
		route(http.MethodPut, SaveShopPath),
		route(http.MethodGet, GetShopPath, "shop"),
		paged(PageShopsPath),
		route(http.MethodPost, TestShopPath),
		route(http.MethodGet, ShopCountsPath, "shop"),
		route(http.MethodPost, BackfillPath),
		route(http.MethodGet, GetPresetPath, "name"),
		route(http.MethodGet, GetPulledOrderPath, "shop", "type", "orderId"),
		paged(PagePulledOrdersPath, "shop", "type"),
		route(http.MethodPost, SubmitActionPath),
		route(http.MethodGet, GetActionPath, "shop", "key"))
}

func route(method, path string, query ...string) api.Route {
	if strings.HasPrefix(path, "/api/") {
		return api.Route{Method: method, Path: path, Right: api.RightGenerate, Query: query, MaxBody: MaxOrderBody}
	}
	return api.Route{Method: method, Path: path, Right: api.RightManage, Query: query}
}

func paged(path string, filters ...string) api.Route {
	return route(http.MethodGet, path, append(filters, "cursor", "limit")...)
}
