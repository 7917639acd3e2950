package api

import (
	"net/http"
	"slices"

	"github.com/codegen/codegen/internal/api/wire"
)

// Right is what a caller must be allowed to do to use a route.
type Right string

// Routes under /api/ need RightGenerate, and those under /base/ RightManage.
const (
	RightGenerate Right = "generate"
	RightManage   Right = "manage"
)

// Route is one operation of the API.
type Route struct {
	Method string
	Path   string
	Right  Right
	// Query names the query parameters it takes; any other is refused.
	Query []string
	// MaxBody, unless it is 0, takes the place of [wire.MaxBody].
	MaxBody int

	handle func(call) (Response, error)
}

func route(method, path string, right Right, handle func(call) (Response, error), query ...string) Route {
	return Route{Method: method, Path: path, Right: right, Query: query, handle: handle}
}

var routes = []Route{
	route(http.MethodPost, wire.GeneratePath, RightGenerate, generate),
	route(http.MethodPost, wire.BatchPath, RightGenerate, generateBatch),
	route(http.MethodPost, wire.LookupPath, RightGenerate, lookup),
	route(http.MethodPost, wire.ParsePath, RightGenerate, parseCode),

	route(http.MethodPost, wire.CreateRulePath, RightManage, createRule),
	route(http.MethodPut, wire.UpdateRulePath, RightManage, updateRule),
	route(http.MethodDelete, wire.DeleteRulePath, RightManage, deleteRule, "id"),
	route(http.MethodGet, wire.GetRulePath, RightManage, getRule, "id", "ruleCode"),
	route(http.MethodGet, wire.PageRulesPath, RightManage, pageRules,
		"ruleName", "ruleCode", "status", "pageNo", "pageSize"),
	route(http.MethodGet, wire.ListRulesPath, RightManage, listEnabledRules),
	route(http.MethodGet, wire.RuleHistoryPath, RightManage, ruleHistory, "id"),
	route(http.MethodPost, wire.PreviewPath, RightManage, previewCode),
	route(http.MethodPost, wire.ImportPath, RightManage, importRule),

	route(http.MethodGet, wire.PageCountersPath, RightManage, pageCounters,
		"ruleCode", "resetKey", "after", "pageNo", "pageSize"),
	route(http.MethodPut, wire.AdvancePath, RightManage, advanceCounter),
	route(http.MethodPost, wire.VoidPath, RightManage, voidCode),
	route(http.MethodGet, wire.LedgerPath, RightManage, readLedger,
		"ruleCode", "resetKey", "counterId", "from", "to", "cursor", "limit"),
	route(http.MethodGet, wire.AuditPath, RightManage, auditPeriod, "ruleCode", "resetKey", "counterId"),

	route(http.MethodGet, wire.OpenAPIPath, RightManage, serveDocument),
}

// Routes lists every route of the API.
func Routes() []Route { return slices.Clone(routes) }
