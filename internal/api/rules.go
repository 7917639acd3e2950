package api

import (
	"math"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

func createRule(c call) (Response, error) {
	var rule codegen.Rule
	if err := c.decode(&rule); err != nil {
		return Response{}, err
	}
	created, err := c.generator.CreateRule(c.ctx, rule)
	if err != nil {
		return Response{}, err
	}
	return success(created.ID)
}

func updateRule(c call) (Response, error) {
	var sent codegen.Rule
	if err := c.decode(&sent); err != nil {
		return Response{}, err
	}
	if sent.ID < 1 {
		return Response{}, codegen.ErrBadRequest.Errorf("id is required: the positive number that create returned")
	}
	// Decoding over the current rule keeps the fields that the body leaves out.
	overlay := func(current *codegen.Rule) error { return c.decode(current) }
	if _, err := c.generator.UpdateRule(c.ctx, sent.ID, overlay); err != nil {
		return Response{}, err
	}
	return success(true)
}

func deleteRule(c call) (Response, error) {
	id, err := c.query.id()
	if err != nil {
		return Response{}, err
	}
	if err := c.generator.DeleteRule(c.ctx, id); err != nil {
		return Response{}, err
	}
	return success(true)
}

func getRule(c call) (Response, error) {
	return reply(c.queriedRule())
}

func ruleHistory(c call) (Response, error) {
	id, err := c.query.id()
	if err != nil {
		return Response{}, err
	}
	return reply(c.generator.RuleHistory(c.ctx, id))
}

func (c call) queriedRule() (codegen.Rule, error) {
	if c.query.has("id") == c.query.has("ruleCode") {
		return codegen.Rule{}, codegen.ErrBadRequest.Errorf("give exactly one of the query parameters id and ruleCode")
	}
	if c.query.has("ruleCode") {
		return c.generator.RuleByCode(c.ctx, c.query["ruleCode"])
	}
	id, err := c.query.id()
	if err != nil {
		return codegen.Rule{}, err
	}
	return c.generator.Rule(c.ctx, id)
}

func pageRules(c call) (Response, error) {
	skip, size, err := c.query.page()
	if err != nil {
		return Response{}, err
	}
	filter := codegen.RuleFilter{RuleName: c.query["ruleName"], RuleCode: c.query["ruleCode"]}
	if c.query.has("status") {
		status, err := c.query.integer("status", int64(codegen.Enabled), int64(codegen.Disabled))
		if err != nil {
			return Response{}, err
		}
		filter.Status = new(codegen.Status(status))
	}
	rules, total, err := c.generator.RulePage(c.ctx, filter, int(min(skip, math.MaxInt32)), size)
	return reply(wire.Page[codegen.Rule]{List: rules, Total: total}, err)
}

func listEnabledRules(c call) (Response, error) {
	return reply(c.generator.RuleSummaries(c.ctx, codegen.RuleFilter{Status: new(codegen.Enabled)}))
}
