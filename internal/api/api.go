// Package api is the HTTP API without a transport. Package server carries it
// over HTTP, and package gateway over Lambda events.
package api

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/pkg/codegen"
)

// Request is a call that its transport has already authorized.
type Request struct {
	Method string
	Path   string
	// Query is the raw query string, without the question mark.
	Query string
	// Caller is who the transport has verified, recorded as a change's author.
	Caller         string
	Tenant         string
	IdempotencyKey string
	// Body is JSON whatever the content type says, so that `curl -d` works. It
	// is not kept after the call.
	Body []byte
}

// API serves the routes and actions of some rights. It is safe for concurrent use.
type API struct {
	generator *codegen.Generator
	log       *slog.Logger
	actions   []Route
	byPath    map[string][]Route
}

// New returns an API that knows only the routes and actions of the given rights.
func New(generator *codegen.Generator, log *slog.Logger, rights ...Right) *API {
	byPath := map[string][]Route{}
	for _, route := range routes {
		if slices.Contains(rights, route.Right) {
			byPath[route.Path] = append(byPath[route.Path], route)
		}
	}
	byPath[OpenAPIAlias] = byPath[wire.OpenAPIPath]
	allowed := slices.DeleteFunc(slices.Clone(actions), func(action Route) bool {
		return !slices.Contains(rights, action.Right)
	})
	return &API{generator: generator, log: log, actions: allowed, byPath: byPath}
}

// Serve answers a request. Errors and panics become error replies.
func (a *API) Serve(ctx context.Context, request Request) Response {
	candidates := a.byPath[request.Path]
	for i := range candidates {
		if candidates[i].Method == request.Method {
			return a.answer(ctx, &candidates[i], &request)
		}
	}
	return noRoute(&request, candidates)
}

// noRoute answers 404, or 405 if some candidates have the request's path.
func noRoute(request *Request, candidates []Route) Response {
	if len(candidates) == 0 {
		return Failure(codegen.ErrNotFound.Errorf("no route has the path %.100q", request.Path))
	}
	methods := make([]string, len(candidates))
	for i, route := range candidates {
		methods[i] = route.Method
	}
	return WrongMethod(request.Method, strings.Join(methods, ", "))
}

func (a *API) answer(ctx context.Context, route *Route, request *Request) Response {
	response, err := a.run(ctx, route, request)
	outcome := response.Outcome
	outcome.Operation, outcome.Tenant = route.Path, request.Tenant
	if err != nil {
		return a.fail(ctx, outcome, err)
	}
	response.Outcome = outcome
	return response
}

func (a *API) run(ctx context.Context, route *Route, request *Request) (_ Response, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("panic: %v\n%s", reason, debug.Stack())
		}
	}()

	query, err := route.admit(request)
	if err != nil {
		return Response{}, err
	}
	generator, err := a.generatorFor(route, request)
	if err != nil {
		return Response{}, err
	}
	return route.handle(call{
		ctx: ctx, generator: generator, tenant: request.Tenant, caller: request.Caller,
		query: query, headerKey: request.IdempotencyKey, body: request.Body,
	})
}

// generatorFor scopes the generator to the request's tenant and caller. An API from
// [Mount] has no generator, so there it only checks the tenant and returns nil.
func (a *API) generatorFor(route *Route, request *Request) (*codegen.Generator, error) {
	if a.generator == nil {
		return nil, codegen.CheckTenant(request.Tenant)
	}
	generator, err := a.generator.ForTenant(request.Tenant)
	// Issuing a code records no author, so skip the allocation that As makes.
	if err != nil || route.Right == RightGenerate {
		return generator, err
	}
	return generator.As(request.Caller), nil
}

// admit checks the size of a request's body, and reads its query.
func (r *Route) admit(request *Request) (query, error) {
	if limit := cmp.Or(r.MaxBody, wire.MaxBody); len(request.Body) > limit {
		return nil, TooLarge(limit)
	}
	return parseQuery(request.Query, r.Query)
}

// TooLarge is the error for a body over a limit.
func TooLarge(limit int) error {
	return codegen.ErrTooLarge.Errorf("the request body is over the limit of %d bytes", limit)
}

// fail turns an error into a reply. It logs a 5xx under an id that the reply
// gives too. It logs no 4xx, since the message may quote the caller's data.
func (a *API) fail(ctx context.Context, outcome Outcome, err error) Response {
	response := Failure(err)
	if failure := response.Err; response.Status >= 500 {
		ctx, id := logging.Identify(ctx)
		a.log.ErrorContext(ctx, "request failed",
			"operation", outcome.Operation, "tenant", outcome.Tenant,
			"ruleCode", fmt.Sprintf("%.64s", outcome.RuleCode),
			"result", failure.Code.Name(), "error", err.Error())
		response = Failure(failure.Code.Errorf("%s (request id %s)", failure.Message, id)).
			withHeader(wire.HeaderRequestID, id)
	}
	outcome.Issued, outcome.Err = 0, response.Err
	response.Outcome = outcome
	return response
}

// call is what a route's handler works from.
type call struct {
	ctx context.Context
	// generator is scoped to the caller's tenant.
	generator *codegen.Generator
	tenant    string
	caller    string
	query     query
	headerKey string
	body      []byte
}

func (c call) decode(into any) error {
	if err := strictjson.Decode(c.body, into); err != nil {
		return codegen.ErrBadRequest.Errorf("request body: %v", err)
	}
	return nil
}
