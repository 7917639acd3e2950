// Package wire holds what the API's server and its clients must agree on: paths,
// headers, limits, the types of bodies, and how one page leads to the next. It
// imports no transport.
package wire

// The paths of the routes.
const (
	GeneratePath = "/api/base/code-gen/generate"
	BatchPath    = "/api/base/code-gen/batch"
	LookupPath   = "/api/base/code-gen/lookup"
	ParsePath    = "/api/base/code-gen/parse"

	CreateRulePath  = "/base/code-rule/create"
	UpdateRulePath  = "/base/code-rule/update"
	DeleteRulePath  = "/base/code-rule/delete"
	GetRulePath     = "/base/code-rule/get"
	PageRulesPath   = "/base/code-rule/page"
	ListRulesPath   = "/base/code-rule/simple-list"
	RuleHistoryPath = "/base/code-rule/history"
	PreviewPath     = "/base/code-rule/preview"
	ImportPath      = "/base/code-rule/import"

	PageCountersPath = "/base/code-sequence/page"
	AdvancePath      = "/base/code-sequence/advance"
	VoidPath         = "/base/code-sequence/void"
	LedgerPath       = "/base/code-sequence/ledger"
	AuditPath        = "/base/code-sequence/audit"

	OpenAPIPath = "/base/openapi.json"
)
