package client

import (
	"context"
	"fmt"
	"net/http"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

// Counters returns a page of a rule's counters, newest period first, and how
// many there are: above 1,000, only a lower bound. An empty resetKey selects every
// period. Pages count from 1 and hold at most 200; zeros mean the first page, and 10.
func (c *Client) Counters(ctx context.Context, ruleCode, resetKey string, pageNo, pageSize int) (list []codegen.CounterInfo, total int, err error) {
	query := queryOf("ruleCode", ruleCode, "resetKey", resetKey, "pageNo", unlessZero(pageNo), "pageSize", unlessZero(pageSize))
	page, err := fetch[wire.Page[codegen.CounterInfo]](ctx, c, get(wire.PageCountersPath, query))
	return page.List, page.Total, err
}

// AllCounters returns every page of [Client.Counters]. The server reads only
// about a page for each, however long the list is.
func (c *Client) AllCounters(ctx context.Context, ruleCode, resetKey string) (all []codegen.CounterInfo, err error) {
	for after := ""; ; after = all[len(all)-1].Name() {
		query := queryOf("ruleCode", ruleCode, "resetKey", resetKey, "after", after, "pageSize", unlessZero(wire.MaxPageSize))
		page, err := fetch[wire.Page[codegen.CounterInfo]](ctx, c, get(wire.PageCountersPath, query))
		if err != nil {
			return nil, err
		}
		if all = append(all, page.List...); len(page.List) == 0 || page.Total <= len(page.List) {
			return all, nil
		}
	}
}

// Advance moves a counter forward, and records the numbers passed as skipped.
// After an [*UnsettledError], [Client.Counters] says whether it moved.
func (c *Client) Advance(ctx context.Context, advance codegen.Advance) error {
	// A repeat would be refused as a move backwards once a number has been issued.
	_, err := fetch[bool](ctx, c, call{method: http.MethodPut, path: wire.AdvancePath, body: advance, once: true})
	return err
}

// Void marks a strict number as cancelled. It is safe to repeat.
func (c *Client) Void(ctx context.Context, ruleCode, code, reason string) error {
	body := wire.VoidRequest{RuleCode: ruleCode, Code: code, Reason: reason}
	_, err := fetch[bool](ctx, c, call{method: http.MethodPost, path: wire.VoidPath, body: body, changes: true})
	return err
}

// Ledger returns a page of a period's ledger. Pass its Cursor on for the next,
// until that is empty.
func (c *Client) Ledger(ctx context.Context, q codegen.LedgerQuery) (codegen.LedgerPage, error) {
	query := queryOf("ruleCode", q.RuleCode, "resetKey", q.ResetKey, "counterId", q.CounterID, "cursor", q.Cursor, "limit", unlessZero(q.Limit))
	for name, bound := range map[string]*codegen.Int{"from": q.From, "to": q.To} {
		if bound != nil {
			query.Set(name, fmt.Sprint(*bound))
		}
	}
	return fetch[codegen.LedgerPage](ctx, c, get(wire.LedgerPath, query))
}

// Audit accounts for every number of a counter, or with an empty counterID, of
// all the period's counters.
func (c *Client) Audit(ctx context.Context, ruleCode, resetKey, counterID string) (codegen.Audit, error) {
	return fetch[codegen.Audit](ctx, c, get(wire.AuditPath, queryOf("ruleCode", ruleCode, "resetKey", resetKey, "counterId", counterID)))
}

// Import brings in a rule and its counters from another system. It is safe to
// repeat. After a retry, the result counts only what the last attempt changed.
func (c *Client) Import(ctx context.Context, imported codegen.Import) (codegen.ImportResult, error) {
	return fetch[codegen.ImportResult](ctx, c, call{method: http.MethodPost, path: wire.ImportPath, body: imported, changes: !imported.DryRun})
}

func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}
