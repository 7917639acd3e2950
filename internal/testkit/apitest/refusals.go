package apitest

import (
	"strings"
	"testing"

	"github.com/codegen/codegen/pkg/codegen"
)

func testBadRequests(t *testing.T, target Target) {
	rule := target.NewRule(t, 4, Strict)
	unsaved := uniqueCode()
	for name, test := range map[string]struct{ route, body, mention string }{
		"no body":             {Generate, "", "body"},
		"a form":              {Generate, "ruleCode=" + rule.Code, "JSON"},
		"cut short":           {Generate, `{"ruleCode":"`, "JSON"},
		"two values":          {Generate, rule.Request() + rule.Request(), "JSON"},
		"an array":            {Generate, `[]`, "object"},
		"no rule code":        {Generate, `{}`, "ruleCode"},
		"unknown field":       {Generate, rule.Request(`"idempotency_key":"k"`), "idempotency_key"},
		"repeated field":      {Generate, rule.Request(`"ruleCode":"B"`), "ruleCode"},
		"wrong type":          {Generate, `{"ruleCode":7}`, "ruleCode"},
		"not UTF-8":           {Generate, "{\"ruleCode\":\"\xb6\xa9\"}", "UTF-8"},
		"no such day":         {Generate, rule.Request(`"bizDate":"2026-02-30"`), "bizDate"},
		"count on generate":   {Generate, rule.Request(`"count":2`), "count"},
		"key in the query":    {Generate + "?idempotencyKey=k", rule.Request(), "idempotencyKey"},
		"no count":            {Batch, rule.Request(), "count"},
		"count too large":     {Batch, rule.Request(`"count":10001`), "count"},
		"count overflows":     {Batch, rule.Request(`"count":99999999999999999999`), "count"},
		"count is a fraction": {Batch, rule.Request(`"count":1.5`), "count"},
		"misspelled segment":  {CreateRule, ruleBody(unsaved, `[{"type":"SEQUENCE","padding":4}]`), "padding"},
		"no sequence":         {CreateRule, ruleBody(unsaved, `[{"type":"PREFIX","value":"A"}]`), "SEQUENCE"},
		"unknown status":      {CreateRule, ruleBody(unsaved, serial(unsaved, 4), `"status":2`), "status"},
		"update without id":   {UpdateRule, rule.Request(), "id"},
		"update wrong type":   {UpdateRule, rule.update(`"remark":1`), "remark"},
		"delete without id":   {DeleteRule, "", "id"},
		"id is no number":     {GetRule + "?id=abc", "", "id"},
		"id is repeated":      {DeleteRule + rule.byID() + "&id=1", "", "id is repeated"},
		"get with neither":    {GetRule, "", "ruleCode"},
		"get with both":       {GetRule + rule.byID() + "&ruleCode=" + rule.Code, "", "ruleCode"},
		"unknown parameter":   {PageRules + "?page=2", "", `"page"`},
		"broken escape":       {PageRules + "?ruleName=%zz", "", "ruleName"},
		"filter is not UTF-8": {PageRules + "?ruleName=%b6%a9", "", "ruleName"},
		"page 0":              {PageRules + "?pageNo=0", "", "pageNo"},
		"page overflows":      {PageRules + "?pageNo=9223372036854775807", "", "pageNo"},
		"page size 0":         {PageRules + "?pageSize=0", "", "pageSize"},
		"page size too large": {PageRules + "?pageSize=201", "", "pageSize"},
		"status filter":       {PageRules + "?status=2", "", "status"},
	} {
		t.Run(name, func(t *testing.T) {
			target.Do(t, test.route, test.body).WantError(t, 400, codegen.ErrBadRequest, test.mention)
		})
	}
	// None of them took a number.
	target.Do(t, Generate, rule.Request()).WantText(t, rule.Code+"0001")
}

func testBodyLimit(t *testing.T, target Target) {
	rule := target.NewRule(t, 4, Strict)
	largest := rule.Request() + strings.Repeat(" ", 65536-len(rule.Request()))
	target.Do(t, Generate, largest+" ").WantError(t, 413, codegen.ErrTooLarge, "65536")
	target.Do(t, Generate, largest).WantText(t, rule.Code+"0001")
}

func testUnknownRoutes(t *testing.T, target Target) {
	missing := target.Do(t, "GET /base/code-rule/nothing", "")
	missing.WantError(t, 404, codegen.ErrNotFound, "/base/code-rule/nothing")
	missing.WantHeader(t, "X-Content-Type-Options", "nosniff")
	missing.WantHeader(t, "Cache-Control", "no-store")

	for route, allowed := range map[string]string{
		"GET /api/base/code-gen/generate": "POST",
		"GET /base/code-rule/delete?id=1": "DELETE",
	} {
		reply := target.Do(t, route, "")
		reply.WantError(t, 405, codegen.ErrMethodNotAllowed, allowed)
		reply.WantHeader(t, "Allow", allowed)
	}
}
