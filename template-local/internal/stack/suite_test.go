package stack_test

import (
	"context"
	"net/http"
	"slices"
	"testing"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/gatewaytest"
)

// runSuite returns once the whole of the API's suite has run.
func (r *rig) runSuite(t *testing.T, transport http.RoundTripper) {
	lambda := apitest.Target{URL: r.URL, Client: &http.Client{Transport: transport}}
	bypass := gatewaytest.Transport{
		Stage: "$default", Generate: invoker{lambda, generate}, Rules: invoker{lambda, rules},
	}
	client := &http.Client{Transport: gatewayBypass{transport, bypass}, Timeout: r.Client.Timeout}
	t.Run("API", func(t *testing.T) { apitest.Run(t, apitest.Target{URL: r.URL, Client: client}) })
}

// gatewayBypass sends a request for an unknown route straight to the function. The
// gateway would answer it with a 404 of its own, as TestGateway checks.
type gatewayBypass struct{ gateway, bypass http.RoundTripper }

func (g gatewayBypass) RoundTrip(request *http.Request) (*http.Response, error) {
	matches := func(route api.Route) bool { return route.Method == request.Method && route.Path == request.URL.Path }
	if slices.ContainsFunc(api.Routes(), matches) {
		return g.gateway.RoundTrip(request)
	}
	return g.bypass.RoundTrip(request)
}

type invoker struct {
	lambda   apitest.Target
	function string
}

func (i invoker) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	reply, err := i.lambda.Send(ctx, invoke(i.function), string(payload))
	return []byte(reply.Body), err
}
