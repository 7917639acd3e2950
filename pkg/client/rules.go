package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

// CreateRule stores a new rule, and returns it with its id and defaults. After
// an [*UnsettledError], [Client.RuleByCode] says whether it was saved.
func (c *Client) CreateRule(ctx context.Context, rule codegen.Rule) (codegen.Rule, error) {
	id, err := fetch[codegen.Int](ctx, c, call{method: http.MethodPost, path: wire.CreateRulePath, body: rule, once: true})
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
	_, err := fetch[bool](ctx, c, call{method: http.MethodPut, path: wire.UpdateRulePath, body: rule, once: true})
	return err
}

// DeleteRule stops a rule from issuing codes. Its counters and history stay.
func (c *Client) DeleteRule(ctx context.Context, id codegen.Int) error {
	_, err := fetch[bool](ctx, c, call{method: http.MethodDelete, path: wire.DeleteRulePath, query: byID(id), once: true})
	return err
}

// Rule returns the rule with an id, or ErrRuleNotFound.
func (c *Client) Rule(ctx context.Context, id codegen.Int) (codegen.Rule, error) {
	return fetch[codegen.Rule](ctx, c, get(wire.GetRulePath, byID(id)))
}

// RuleByCode returns the rule with a code, in any letter case, or ErrRuleNotFound.
func (c *Client) RuleByCode(ctx context.Context, code string) (codegen.Rule, error) {
	return fetch[codegen.Rule](ctx, c, get(wire.GetRulePath, queryOf("ruleCode", code)))
}

// RuleHistory returns every version of a rule, deleted or not, oldest first.
func (c *Client) RuleHistory(ctx context.Context, id codegen.Int) ([]codegen.Revision, error) {
	return fetch[[]codegen.Revision](ctx, c, get(wire.RuleHistoryPath, byID(id)))
}

// Rules returns the rules that match, newest first. It reads them 200 at a time,
// so a delete by another caller meanwhile can make it miss one.
func (c *Client) Rules(ctx context.Context, filter codegen.RuleFilter) ([]codegen.Rule, error) {
	query := queryOf("ruleName", filter.RuleName, "ruleCode", filter.RuleCode, "pageSize", fmt.Sprint(wire.MaxPageSize))
	if filter.Status != nil {
		query.Set("status", fmt.Sprint(int(*filter.Status)))
	}
	rules, seen := []codegen.Rule{}, map[codegen.Int]bool{}
	for pageNo := 1; ; pageNo++ {
		query.Set("pageNo", fmt.Sprint(pageNo))
		page, err := fetch[wire.Page[codegen.Rule]](ctx, c, get(wire.PageRulesPath, query))
		if err != nil {
			return nil, err
		}
		for _, rule := range page.List {
			// A rule created meanwhile pushes one that was read onto the next page.
			if !seen[rule.ID] {
				rules, seen[rule.ID] = append(rules, rule), true
			}
		}
		if len(page.List) == 0 || pageNo*wire.MaxPageSize >= page.Total {
			return rules, nil
		}
	}
}

func get(path string, query url.Values) call {
	return call{method: http.MethodGet, path: path, query: query}
}

func byID(id codegen.Int) url.Values { return queryOf("id", fmt.Sprint(id)) }

// queryOf takes names and values in turn, and leaves out the empty values.
func queryOf(pairs ...string) url.Values {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return query
}
