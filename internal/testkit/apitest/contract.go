package apitest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	// This lets a service inside a test's process serve the document too.
	_ "github.com/codegen/codegen/internal/api/openapi"
)

// Contract is an OpenAPI document that exchanges can be checked against.
type Contract struct{ document *openapi3.T }

// contracts is keyed by a document's text, since reading one takes longer than most tests.
var contracts sync.Map

// Contract fetches the service's document, which must be valid.
func (target Target) Contract(t *testing.T) Contract {
	t.Helper()
	contract, err := target.ContractAt(t.Context(), OpenAPI)
	if err != nil {
		t.Fatal(err)
	}
	return contract
}

// ContractAt fetches the document of a route such as [OpenAPI].
func (target Target) ContractAt(ctx context.Context, route string) (Contract, error) {
	reply, err := target.Send(ctx, route, "")
	if err != nil {
		return Contract{}, err
	}
	if known, found := contracts.Load(reply.Body); found {
		return known.(Contract), nil
	}
	document, err := openapi3.NewLoader().LoadFromData([]byte(reply.Body))
	if err == nil {
		err = document.Validate(ctx)
	}
	if err != nil {
		return Contract{}, fmt.Errorf("the OpenAPI document (status %d) is not valid: %w", reply.Status, err)
	}
	// The document allows extra members, so that replies can grow. Forbid them here, to catch undocumented ones.
	for _, schema := range document.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	contracts.Store(reply.Body, Contract{document})
	return Contract{document}, nil
}

// Check returns how an exchange departs from the document. A request that was
// refused as malformed is exempt, though its reply is not.
func (c Contract) Check(request *http.Request, body string, reply Reply) error {
	path := c.document.Paths.Value(request.URL.Path)
	if path == nil || path.GetOperation(request.Method) == nil {
		if reply.Status == http.StatusNotFound || reply.Status == http.StatusMethodNotAllowed {
			return nil
		}
		return fmt.Errorf("the route is not in the document, yet answered %d", reply.Status)
	}
	route := &routers.Route{
		Spec:      c.document,
		Path:      request.URL.Path,
		PathItem:  path,
		Method:    request.Method,
		Operation: path.GetOperation(request.Method),
	}
	options := &openapi3filter.Options{
		IncludeResponseStatus: true,
		SkipSettingDefaults:   true,
		AuthenticationFunc:    openapi3filter.NoopAuthenticationFunc,
	}
	asked := &openapi3filter.RequestValidationInput{Request: asJSON(request, body), Route: route, Options: options}
	if reply.Status != http.StatusBadRequest && reply.Status != http.StatusRequestEntityTooLarge {
		if err := openapi3filter.ValidateRequest(request.Context(), asked); err != nil {
			return err
		}
		for name := range request.URL.Query() {
			if route.Operation.Parameters.GetByInAndName("query", name) == nil {
				return fmt.Errorf("the query parameter %s is not in the document", name)
			}
		}
	}
	return openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: asked,
		Status:                 reply.Status,
		Header:                 reply.Header,
		Body:                   io.NopCloser(strings.NewReader(reply.Body)),
		Options:                options,
	})
}

// asJSON removes from a request what the service accepts but OpenAPI cannot
// describe: any content type, a byte order mark, and blank query parameters.
func asJSON(request *http.Request, body string) *http.Request {
	request = request.Clone(request.Context())
	request.Header.Set("Content-Type", "application/json")
	request.Body, request.GetBody = io.NopCloser(strings.NewReader(strings.TrimPrefix(body, "\uFEFF"))), nil
	query := request.URL.Query()
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	request.URL.RawQuery = query.Encode()
	return request
}

// Enforce returns a target whose exchanges fail the test if they break the contract.
func (c Contract) Enforce(t testing.TB, target Target) Target {
	client := *target.Client
	client.Transport = enforcer{t, c, cmp.Or(client.Transport, http.DefaultTransport)}
	return Target{URL: target.URL, Client: &client}
}

type enforcer struct {
	t        testing.TB
	contract Contract
	next     http.RoundTripper
}

func (e enforcer) RoundTrip(request *http.Request) (*http.Response, error) {
	copied, err := request.GetBody()
	if err != nil {
		return nil, err
	}
	sent, err := io.ReadAll(copied)
	if err != nil {
		return nil, err
	}
	response, err := e.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	received, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	reply := Reply{response.StatusCode, response.Header, string(received)}
	if err := e.contract.Check(request, string(sent), reply); err != nil {
		e.t.Errorf("%s %s %.300s breaks the OpenAPI document: %.1000v",
			request.Method, request.URL.RequestURI(), sent, err)
	}
	response.Body = io.NopCloser(bytes.NewReader(received))
	return response, nil
}
