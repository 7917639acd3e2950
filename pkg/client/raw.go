package client

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

// RawRequest is a request that is already encoded.
type RawRequest struct {
	Method string
	// Path begins with a slash, and is added to the endpoint.
	Path string
	// Query has no question mark.
	Query string
	// Tenant replaces the Client's, and is empty for the default tenant.
	Tenant         string
	IdempotencyKey string
	Body           []byte
}

// RawReply is a successful reply: JSON, or else a bare code.
type RawReply struct {
	Body   string
	IsJSON bool
	// Voided marks a bare code that is replayed after it was voided.
	Voided bool
}

// Send passes a request on with the Client's credentials, for a program that
// relays the API. Only a GET is sent again after it may have applied.
func (c *Client) Send(ctx context.Context, request RawRequest) (raw RawReply, _ error) {
	query, err := url.ParseQuery(request.Query)
	// A path with no leading slash would be appended to the endpoint's host name,
	// and the credentials would go to another host.
	if err != nil || !strings.HasPrefix(request.Path, "/") {
		return raw, codegen.ErrBadRequest.Errorf("the path must begin with a slash, and the query be percent-encoded")
	}
	scoped := *c
	scoped.tenant = request.Tenant
	relayed := call{
		method: request.Method, path: request.Path, query: query, encoded: request.Body,
		headerKey: request.IdempotencyKey, once: request.Method != http.MethodGet,
	}
	err = scoped.do(ctx, relayed, func(r reply) (err error) {
		if strings.HasPrefix(r.header.Get("Content-Type"), "application/json") {
			raw = RawReply{Body: string(r.body), IsJSON: true}
			return nil
		}
		raw.Voided = r.header.Get(wire.HeaderVoided) == "true"
		raw.Body, err = r.text()
		return err
	})
	return raw, err
}
