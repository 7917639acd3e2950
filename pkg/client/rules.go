package client

import (
	"context"
	"fmt"
	"net/http"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

// CreateRule stores a new rule, and returns it with its id and defaults. After
// an [*UnsettledError], [Client.RuleByCode] says whether it was saved.
func (c *Client) CreateRule(ctx context.Context, rule codegen.Rule) (codegen.Rule, error) {
	request := call{method: http.MethodPost, path: wire.CreateRulePath, body: rule, once: true}
	id, err := c.fetch[codegen.Int](ctx, request)
	if err != nil {
		return codegen.Rule{}, err
	}
	created, err := c.Rule(ctx, id)
	if err != nil {
		return codegen.Rule{}, &UnsettledError{Err: fmt.Errorf("reading back the new rule %d: %w", id, err)}
	}
	return created, nil
}

// UpdateRule replaces the rule that has rule's ID. It fails with
// ErrVersionConflict unless rule's Version is the current one.
func (c *Client) UpdateRule(ctx context.Context, rule codegen.Rule) error {
	_, err := c.fetch[bool](ctx, call{method: http.MethodPut, path: wire.UpdateRulePath, body: rule, once: true})
	return err
}

// DeleteRule stops a rule from issuing codes. Its counters and history stay.
func (c *Client) DeleteRule(ctx context.Context, id codegen.Int) error {
	request := call{method: http.MethodDelete, path: wire.DeleteRulePath, query: byID(id).Values(), once: true}
	_, err := c.fetch[bool](ctx, request)
	return err
}

// Rule returns the rule with an id, or ErrRuleNotFound.
func (c *Client) Rule(ctx context.Context, id codegen.Int) (codegen.Rule, error) {
	return c.fetch[codegen.Rule](ctx, get(wire.GetRulePath, byID(id)))
}

// RuleByCode returns the rule with a code, in any letter case, or ErrRuleNotFound.
func (c *Client) RuleByCode(ctx context.Context, code string) (codegen.Rule, error) {
	return c.fetch[codegen.Rule](ctx, get(wire.GetRulePath, wire.Query{"ruleCode": code}))
}

// RuleHistory returns every version of a rule, deleted or not, oldest first.
func (c *Client) RuleHistory(ctx context.Context, id codegen.Int) ([]codegen.Revision, error) {
	return c.fetch[[]codegen.Revision](ctx, get(wire.RuleHistoryPath, byID(id)))
}

// Rules returns the rules that match, newest first. It reads them 200 at a time,
// so a delete by another caller meanwhile can make it miss one.
func (c *Client) Rules(ctx context.Context, filter codegen.RuleFilter) ([]codegen.Rule, error) {
	query := wire.Query{
		"ruleName": filter.RuleName,
		"ruleCode": filter.RuleCode,
		"pageSize": fmt.Sprint(wire.MaxPageSize),
	}
	if filter.Status != nil {
		query["status"] = fmt.Sprint(int(*filter.Status))
	}
	pages := wire.Pages(func(pagesRead int) ([]codegen.Rule, int, error) {
		pageNo := pagesRead + 1
		query["pageNo"] = fmt.Sprint(pageNo)
		page, err := c.fetch[wire.Page[codegen.Rule]](ctx, get(wire.PageRulesPath, query))
		if len(page.List) == 0 || pageNo*wire.MaxPageSize >= page.Total {
			return page.List, 0, err
		}
		return page.List, pageNo, err
	})
	rules, seen := []codegen.Rule{}, map[codegen.Int]bool{}
	for list, err := range pages {
		if err != nil {
			return nil, err
		}
		for _, rule := range list {
			// A rule created meanwhile pushes one that was read onto the next page.
			if !seen[rule.ID] {
				seen[rule.ID] = true
				rules = append(rules, rule)
			}
		}
	}
	return rules, nil
}

func byID(id codegen.Int) wire.Query { return wire.Query{"id": fmt.Sprint(id)} }
