package client

import (
	"context"
	"net/http"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

// Counters returns a page of a rule's counters, newest period first, and how
// many there are: above 1,000, only a lower bound. An empty resetKey selects every
// period. Pages count from 1 and hold at most 200; zeros mean the first page, and 10.
func (c *Client) Counters(
	ctx context.Context, ruleCode, resetKey string, pageNo, pageSize int,
) (list []codegen.CounterInfo, total int, err error) {
	query := wire.Query{
		"ruleCode": ruleCode,
		"resetKey": resetKey,
		"pageNo":   wire.Optional(pageNo),
		"pageSize": wire.Optional(pageSize),
	}
	page, err := c.fetch[wire.Page[codegen.CounterInfo]](ctx, get(wire.PageCountersPath, query))
	return page.List, page.Total, err
}

// AllCounters returns every page of [Client.Counters]. The server reads only
// about a page for each, however long the list is.
func (c *Client) AllCounters(ctx context.Context, ruleCode, resetKey string) ([]codegen.CounterInfo, error) {
	read := func(query wire.Query) (wire.Page[codegen.CounterInfo], error) {
		return c.fetch[wire.Page[codegen.CounterInfo]](ctx, get(wire.PageCountersPath, query))
	}
	return wire.Collect(wire.CounterPages(ruleCode, resetKey, read))
}

// Advance moves a counter forward, and records the numbers passed as skipped.
// After an [*UnsettledError], [Client.Counters] says whether it moved.
func (c *Client) Advance(ctx context.Context, advance codegen.Advance) error {
	// A repeat would be refused as a move backwards once a number has been issued.
	_, err := c.fetch[bool](ctx, call{method: http.MethodPut, path: wire.AdvancePath, body: advance, once: true})
	return err
}

// Void marks a strict number as cancelled. It is safe to repeat.
func (c *Client) Void(ctx context.Context, ruleCode, code, reason string) error {
	body := wire.VoidRequest{RuleCode: ruleCode, Code: code, Reason: reason}
	_, err := c.fetch[bool](ctx, call{method: http.MethodPost, path: wire.VoidPath, body: body, changes: true})
	return err
}

// Ledger returns a page of a period's ledger. Pass its Cursor on for the next,
// until that is empty.
func (c *Client) Ledger(ctx context.Context, q codegen.LedgerQuery) (codegen.LedgerPage, error) {
	return c.fetch[codegen.LedgerPage](ctx, get(wire.LedgerPath, wire.LedgerQuery(q)))
}

// Audit accounts for every number of a counter, or with an empty counterID, of
// all the period's counters.
func (c *Client) Audit(ctx context.Context, ruleCode, resetKey, counterID string) (codegen.Audit, error) {
	query := wire.Query{"ruleCode": ruleCode, "resetKey": resetKey, "counterId": counterID}
	return c.fetch[codegen.Audit](ctx, get(wire.AuditPath, query))
}

// Import brings in a rule and its counters from another system. It is safe to
// repeat. After a retry, the result counts only what the last attempt changed.
func (c *Client) Import(ctx context.Context, imported codegen.Import) (codegen.ImportResult, error) {
	request := call{method: http.MethodPost, path: wire.ImportPath, body: imported, changes: !imported.DryRun}
	return c.fetch[codegen.ImportResult](ctx, request)
}
