// Package caller sends requests to the local stack's routes.
package caller

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"net/url"
	"slices"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/client"
)

var routes = slices.Concat(api.Routes(), workflowapi.Billing.Routes(), workflowapi.OrderPull.Routes())

// Send calls the route at a path with a body, and returns the reply's data.
func Send[T any](ctx context.Context, service *client.Client, path string, body any) (data T, _ error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return data, err
	}
	return call[T](ctx, service, client.RawRequest{Path: path, Body: encoded})
}

// Ask calls a route that takes no body. The query alternates names and values.
func Ask[T any](ctx context.Context, service *client.Client, path string, query ...string) (T, error) {
	values := url.Values{}
	for pair := range slices.Chunk(query, 2) {
		values.Set(pair[0], pair[1])
	}
	return call[T](ctx, service, client.RawRequest{Path: path, Query: values.Encode()})
}

func call[T any](ctx context.Context, service *client.Client, request client.RawRequest) (T, error) {
	var envelope wire.Envelope[T]
	found := slices.IndexFunc(routes, func(route api.Route) bool { return route.Path == request.Path })
	if found < 0 {
		return envelope.Data, fmt.Errorf("no route has the path %s", request.Path)
	}
	request.Method = routes[found].Method
	reply, err := service.Send(ctx, request)
	if err == nil {
		err = json.Unmarshal([]byte(reply.Body), &envelope)
	}
	if err != nil {
		err = fmt.Errorf("%s %s: %w", request.Method, request.Path, err)
	}
	return envelope.Data, err
}
