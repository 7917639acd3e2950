package workflowtest

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/gatewaytest"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// Caller is who calls the routes.
const Caller = gatewaytest.User

// Ask calls a route as API Gateway would, and returns the reply's data or its
// *codegen.Error. The target is a path with any query. A string body is sent as
// it is, nil sends none, and any other value is sent as JSON.
func Ask[T any](ctx context.Context, f *Function, tenant, target string, body any) (data T, _ error) {
	workflow, method, err := findRoute(target)
	if err != nil {
		return data, err
	}
	request, err := newRequest(ctx, method, target, body)
	if err != nil {
		return data, err
	}
	if tenant != "" {
		request.Header.Set(wire.HeaderTenant, tenant)
	}
	transport, err := f.transport(ctx, workflow)
	if err != nil {
		return data, err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return data, err
	}
	defer response.Body.Close()
	var reply wire.Envelope[T]
	if err = json.UnmarshalRead(response.Body, &reply); err == nil && reply.Failed() {
		err = reply.Code.Errorf("%s", reply.Msg)
	}
	return reply.Data, err
}

// transport sends requests to the function. In a test it also checks each request
// and reply against the OpenAPI document that the function serves.
func (f *Function) transport(ctx context.Context, workflow workflowapi.Workflow) (http.RoundTripper, error) {
	transport := gatewaytest.Transport{Stage: "$default", Generate: f, Rules: f}
	target := apitest.Target{Client: &http.Client{Transport: transport}}
	if f.rig.test == nil {
		return transport, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.checked == nil {
		contract, err := target.ContractAt(ctx, http.MethodGet+" "+workflow.OpenAPIPath())
		if err != nil {
			return nil, err
		}
		f.checked = contract.Enforce(f.rig.test, target).Client.Transport
	}
	return f.checked, nil
}

func findRoute(target string) (workflow workflowapi.Workflow, method string, _ error) {
	path, _, _ := strings.Cut(target, "?")
	for _, workflow := range []workflowapi.Workflow{workflowapi.Billing, workflowapi.OrderPull} {
		routes := workflow.Routes()
		if at := slices.IndexFunc(routes, func(route api.Route) bool { return route.Path == path }); at >= 0 {
			return workflow, routes[at].Method, nil
		}
	}
	return "", "", fmt.Errorf("no workflow has the route %s", path)
}

func newRequest(ctx context.Context, method, target string, body any) (*http.Request, error) {
	text, isText := body.(string)
	if !isText && body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		text = string(encoded)
	}
	return http.NewRequestWithContext(ctx, method, target, strings.NewReader(text))
}
