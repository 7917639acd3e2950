// Package gateway carries the API over Lambda: the events of an API Gateway
// HTTP API in payload format 2.0, and direct invocations.
package gateway

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"

	"github.com/aws/aws-lambda-go/lambda/messages"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/internal/observe/metrics"
	"github.com/codegen/codegen/pkg/codegen"
)

// Options are the settings of a [Handler]. Package envname explains the strings.
type Options struct {
	Stage       string
	TenantClaim string
	RoleTenants string
	// Log gets one line for each invocation, with its metrics. It may be nil.
	Log io.Writer
}

// Handler is a lambda.Handler. It works on raw bytes, since decoding a whole
// event would cost more than issuing a leased code.
type Handler struct {
	api     *api.API
	tenancy tenancy
	log     requestLog
}

// New returns the Handler for an API. It fails if RoleTenants is malformed.
func New(service *api.API, options Options) (*Handler, error) {
	roles, err := parseRoleTenants(options.RoleTenants)
	if err != nil {
		return nil, err
	}
	return &Handler{
		api:     service,
		tenancy: tenancy{claim: options.TenantClaim, roles: roles},
		log:     requestLog{out: options.Log, metrics: metrics.NewFormat(options.Stage)},
	}, nil
}

// Invoke answers one event. To the gateway an error is an HTTP reply; a direct
// invocation fails, with the error's name as its errorType.
func (h *Handler) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	var e event
	// The gateway never repeats a JSON member's name, and checking for that is costly.
	err := json.Unmarshal(payload, &e, jsontext.AllowDuplicateNames(true))
	ids := logging.IDs{Request: logging.InvocationID(ctx)}

	// Tell an event from a direct invocation only by the payload's top-level members,
	// which an HTTP caller cannot set.
	var response api.Response
	switch {
	case e.RequestContext == nil:
		response = h.api.Invoke(logging.WithIDs(ctx, ids), payload)
	case err != nil || !e.wellFormed():
		response = api.Failure(codegen.ErrBadRequest.Errorf(
			"the payload has a requestContext, but is not an API Gateway HTTP API event in payload format 2.0"))
	default:
		ids.Gateway = e.RequestContext.RequestID
		response = h.serve(logging.WithIDs(ctx, ids), &e)
		h.log.write(ids, &response.Outcome)
		return encode(&response)
	}

	h.log.write(ids, &response.Outcome)
	if failure := response.Err; failure != nil {
		// Lambda takes the errorType from this type only when it is a value.
		return nil, messages.InvokeResponse_Error{Type: failure.Code.Name(), Message: failure.Message}
	}
	return []byte(response.Body), nil
}

func (h *Handler) serve(ctx context.Context, e *event) api.Response {
	caller, tenant, err := h.tenancy.identify(&e.RequestContext.Authorizer, e.Headers.Tenant)
	if err != nil {
		return api.Failure(err)
	}
	body, err := e.body()
	if err != nil {
		return api.Failure(codegen.ErrBadRequest.Errorf("the event's body is marked as base64, but is not"))
	}
	return h.api.Serve(ctx, api.Request{
		Method:         e.RequestContext.HTTP.Method,
		Path:           e.path(),
		Query:          e.RawQueryString,
		Caller:         caller,
		Tenant:         tenant,
		IdempotencyKey: e.Headers.IdempotencyKey,
		Body:           body,
	})
}
