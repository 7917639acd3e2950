package openapi

import (
	"reflect"
	"slices"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

// Operation describes a route: its name, its summary and the types of its bodies.
type Operation struct {
	id, summary string
	body, data  reflect.Type
	// required names members of the body, or with no body, query parameters.
	required []string
	// keyed operations read the idempotency key from a header too.
	keyed bool
	// bare is the response of an operation that has no envelope.
	bare object
}

// None is the Body of an operation that takes none.
type None struct{}

// Describe returns an Operation. The required names are members of its body or,
// if it takes none, query parameters.
func Describe[Body, Data any](id, summary string, required ...string) Operation {
	described := Operation{id: id, summary: summary, required: required, data: reflect.TypeFor[Data]()}
	if body := reflect.TypeFor[Body](); body != reflect.TypeFor[None]() {
		described.body = body
	}
	return described
}

// Itself is the operation that returns the document.
var Itself = Operation{
	id:      "openAPI",
	summary: "Read this document",
	bare:    object{"description": "The document", "content": content("application/json", typed("object"))},
}

var (
	rule = reflect.TypeFor[codegen.Rule]()
	done = reflect.TypeFor[bool]()
)

var operations = map[string]Operation{
	wire.GeneratePath: {
		id:       "generate",
		summary:  "Issue one code",
		body:     reflect.TypeFor[codegen.Request](),
		required: []string{"ruleCode"},
		keyed:    true,
		bare: object{"description": "The code", "content": content("text/plain", typed("string")), "headers": object{
			wire.HeaderVoided: object{
				"description": "Set when a key replays a code that has been voided",
				"schema":      typed("boolean"),
			},
		}},
	},
	wire.BatchPath: {
		id:       "generateBatch",
		summary:  "Issue count codes, or none",
		body:     reflect.TypeFor[wire.BatchRequest](),
		required: []string{"ruleCode", "count"},
		keyed:    true,
		data:     reflect.TypeFor[codegen.Batch](),
	},
	wire.LookupPath: {
		id:       "lookup",
		summary:  "Find the codes that a key was given, taking no number",
		body:     reflect.TypeFor[wire.LookupRequest](),
		required: []string{"ruleCode"},
		keyed:    true,
		data:     reflect.TypeFor[*codegen.Batch](),
	},
	wire.ParsePath: {
		id:       "parse",
		summary:  "Read a code back into its parts",
		body:     reflect.TypeFor[wire.ParseRequest](),
		required: []string{"ruleCode", "code"},
		data:     reflect.TypeFor[codegen.Parsed](),
	},
	wire.CreateRulePath: {
		id:       "createRule",
		summary:  "Create a rule, and return its id",
		body:     rule,
		required: []string{"ruleName", "ruleCode", "segments"},
		data:     reflect.TypeFor[codegen.Int](),
	},
	wire.UpdateRulePath: {
		id:       "updateRule",
		summary:  "Change the given fields of a rule",
		body:     rule,
		required: []string{"id"},
		data:     done,
	},
	wire.DeleteRulePath: {
		id:       "deleteRule",
		summary:  "Delete a rule, keeping its counters and history",
		required: []string{"id"},
		data:     done,
	},
	wire.GetRulePath: {id: "getRule", summary: "Read a rule, by either id or ruleCode", data: rule},
	wire.PageRulesPath: {
		id:      "pageRules",
		summary: "List rules, newest first; ruleName and ruleCode are substrings",
		data:    reflect.TypeFor[wire.Page[codegen.Rule]](),
	},
	wire.ListRulesPath: {
		id:      "listEnabledRules",
		summary: "List the enabled rules",
		data:    reflect.TypeFor[[]codegen.RuleSummary](),
	},
	wire.RuleHistoryPath: {
		id:       "ruleHistory",
		summary:  "List a rule's versions, oldest first",
		required: []string{"id"},
		data:     reflect.TypeFor[[]codegen.Revision](),
	},
	wire.PreviewPath: {
		id:      "preview",
		summary: "Show the next code of either ruleCode or an unsaved rule, taking no number",
		body:    reflect.TypeFor[wire.PreviewRequest](),
		data:    reflect.TypeFor[codegen.Preview](),
	},
	wire.ImportPath: {
		id:       "importRule",
		summary:  "Bring in a rule and its counters from another system",
		body:     reflect.TypeFor[codegen.Import](),
		required: []string{"rule"},
		data:     reflect.TypeFor[codegen.ImportResult](),
	},
	wire.PageCountersPath: {
		id:       "pageCounters",
		summary:  "List a rule's counters, newest period first",
		required: []string{"ruleCode"},
		data:     reflect.TypeFor[wire.Page[codegen.CounterInfo]](),
	},
	wire.AdvancePath: {
		id:       "advance",
		summary:  "Move a counter forward, recording the numbers passed as skipped",
		body:     reflect.TypeFor[codegen.Advance](),
		required: []string{"ruleCode", "next", "reason"},
		data:     done,
	},
	wire.VoidPath: {
		id:       "void",
		summary:  "Mark a strict number as cancelled",
		body:     reflect.TypeFor[wire.VoidRequest](),
		required: []string{"ruleCode", "code", "reason"},
		data:     done,
	},
	wire.LedgerPath: {
		id:       "ledger",
		summary:  "Read a page of a period's ledger",
		required: []string{"ruleCode", "resetKey"},
		data:     reflect.TypeFor[codegen.LedgerPage](),
	},
	wire.AuditPath: {
		id:       "audit",
		summary:  "Account for every number of a period",
		required: []string{"ruleCode", "resetKey"},
		data:     reflect.TypeFor[codegen.Audit](),
	},
	wire.OpenAPIPath: Itself,
}

var numericParameters = map[string]object{
	"id":       {"type": "integer", "format": "int64", "minimum": 1},
	"status":   {"type": "integer", "enum": enums[reflect.TypeFor[codegen.Status]()]},
	"pageNo":   {"type": "integer", "minimum": 1, "default": 1},
	"pageSize": {"type": "integer", "minimum": 1, "maximum": wire.MaxPageSize, "default": wire.DefaultPageSize},
	"from":     {"type": "integer", "format": "int64", "minimum": 0},
	"to":       {"type": "integer", "format": "int64", "minimum": 0},
	"limit":    {"type": "integer", "minimum": 1, "maximum": codegen.MaxLedgerPage},
}

func (o Operation) parameters(route api.Route, numbers map[string]object) []object {
	header := func(name, description string) object {
		return object{"name": name, "in": "header", "description": description, "schema": typed("string")}
	}
	parameters := []object{header(wire.HeaderTenant, "Left out for the default tenant")}
	if o.keyed {
		parameters = append(parameters, header(wire.HeaderIdempotencyKey, "In place of the body's idempotencyKey"))
	}
	for _, name := range route.Query {
		schema, numeric := numbers[name]
		if !numeric {
			schema = typed("string")
		}
		parameters = append(parameters, object{
			"name":     name,
			"in":       "query",
			"required": slices.Contains(o.required, name),
			"schema":   schema,
		})
	}
	return parameters
}
