package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

// Generate returns the next code of a rule. A request with no key gets a random
// RetryKey, so that retries leave no gap under a strict rule. If the call fails
// after it may have taken a number, the error is an [*UnsettledError].
//
// A replayed code may have been voided since, which [Client.GenerateBatch] shows.
func (c *Client) Generate(ctx context.Context, request codegen.Request) (code string, err error) {
	key := ensureKey(&request)
	generate := call{method: http.MethodPost, path: wire.GeneratePath, body: request, changes: true, key: key}
	err = c.do(ctx, generate, func(r reply) (err error) {
		code, err = r.text()
		return err
	})
	return code, err
}

// GenerateBatch returns count codes, 1 to [codegen.MaxBatch], or none at all. It
// retries as [Client.Generate] does.
func (c *Client) GenerateBatch(ctx context.Context, request codegen.Request, count int) (codegen.Batch, error) {
	key := ensureKey(&request)
	body := wire.BatchRequest{Request: request, Count: count}
	generate := call{method: http.MethodPost, path: wire.BatchPath, body: body, changes: true, key: key}
	return c.fetch[codegen.Batch](ctx, generate)
}

func ensureKey(request *codegen.Request) string {
	if request.IdempotencyKey == "" && request.RetryKey == "" {
		request.RetryKey = rand.Text()
	}
	return cmp.Or(request.IdempotencyKey, request.RetryKey)
}

// Lookup returns the codes that a key was given, or nil. It takes no number.
func (c *Client) Lookup(ctx context.Context, ruleCode, idempotencyKey string) (*codegen.Batch, error) {
	body := wire.LookupRequest{RuleCode: ruleCode, IdempotencyKey: idempotencyKey}
	return c.fetch[*codegen.Batch](ctx, call{method: http.MethodPost, path: wire.LookupPath, body: body})
}

// Parse reads a code back into its parts. A code that is not valid is no error.
func (c *Client) Parse(ctx context.Context, ruleCode, code string) (codegen.Parsed, error) {
	body := wire.ParseRequest{RuleCode: ruleCode, Code: code}
	return c.fetch[codegen.Parsed](ctx, call{method: http.MethodPost, path: wire.ParsePath, body: body})
}

// Preview returns the next code of a saved rule, and takes no number.
func (c *Client) Preview(ctx context.Context, request codegen.Request) (codegen.Preview, error) {
	return c.preview(ctx, wire.PreviewRequest{
		RuleCode:  request.RuleCode,
		BizParams: request.BizParams,
		BizDate:   request.BizDate,
	})
}

// PreviewRule is [Client.Preview] for an unsaved rule. It fails as saving would.
func (c *Client) PreviewRule(ctx context.Context, rule codegen.Rule, request codegen.Request) (codegen.Preview, error) {
	return c.preview(ctx, wire.PreviewRequest{Rule: &rule, BizParams: request.BizParams, BizDate: request.BizDate})
}

func (c *Client) preview(ctx context.Context, body wire.PreviewRequest) (codegen.Preview, error) {
	return c.fetch[codegen.Preview](ctx, call{method: http.MethodPost, path: wire.PreviewPath, body: body})
}
