package api

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"
)

// mountedBudget ends a request before API Gateway's 30 s do.
const mountedBudget = 25 * time.Second

// Handler serves a route or an action of an optional part. Its result is the
// reply's data, or else a whole [Response].
type Handler func(context.Context, Call) (any, error)

// Call is what a [Handler] works from.
type Call struct{ call }

// Tenant has passed codegen.CheckTenant.
func (c Call) Tenant() string { return c.tenant }

// Caller is who the transport has verified.
func (c Call) Caller() string { return c.caller }

// Query returns a parameter, or "" if it is absent.
func (c Call) Query(name string) string { return c.query[name] }

// Integer returns a parameter within bounds, or fallback if it is absent.
func (c Call) Integer(name string, least, most, fallback int) (int, error) {
	n, err := c.query.integerOr(name, int64(least), int64(most), int64(fallback))
	return int(n), err
}

// Decode reads the body strictly.
func (c Call) Decode(into any) error { return c.decode(into) }

// Mount returns an API with only the given routes, whose handlers are found by
// path, and the given actions for direct invocations.
func Mount(log *slog.Logger, routes []Route, handlers, actions map[string]Handler) (*API, error) {
	a := &API{log: log, byPath: map[string][]Route{}}
	for _, route := range routes {
		handle := handlers[route.Path]
		if handle == nil {
			return nil, errors.New("no handler serves " + route.Path)
		}
		route.handle = func(c call) (Response, error) {
			ctx, cancel := context.WithTimeout(c.ctx, mountedBudget)
			defer cancel()
			result, err := handle(ctx, Call{c})
			if whole, isWhole := result.(Response); isWhole {
				return whole, err
			}
			return reply(result, err)
		}
		a.byPath[route.Path] = append(a.byPath[route.Path], route)
	}
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		a.actions = append(a.actions, Route{Path: name, handle: func(c call) (Response, error) {
			result, err := actions[name](c.ctx, Call{c})
			if err != nil {
				return Response{}, err
			}
			return bareJSON(result)
		}})
	}
	return a, nil
}
