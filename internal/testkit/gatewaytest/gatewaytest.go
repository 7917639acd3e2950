// Package gatewaytest stands in for an API Gateway HTTP API.
package gatewaytest

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json/v2"
	"io"
	"net/http"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"
)

// Transport turns requests into payload 2.0 events. It uses aws-lambda-go's
// own types, as a check on the hand-written ones in package gateway.
type Transport struct {
	// Stage is "$default" or a name.
	Stage string
	// Generate serves the paths under /api/, and Rules all others.
	Generate, Rules lambda.Handler
	// Identity is whom the gateway has verified. The default is IAM(User).
	Identity *Identity
}

// Identity is an event's requestContext.authorizer.
type Identity = events.APIGatewayV2HTTPRequestContextAuthorizerDescription

// User is the ARN of the default caller.
const User = "arn:aws:iam::123456789012:user/tester"

// RequestID is the gateway's id for every request.
const RequestID = "JKJaXmPLvHcESHA="

// IAM is the identity of a caller who signed as arn.
func IAM(arn string) *Identity {
	return &Identity{IAM: &events.APIGatewayV2HTTPRequestContextAuthorizerIAMDescription{UserARN: arn}}
}

// JWT is the identity of a caller whose token has these claims.
func JWT(claims map[string]string) *Identity {
	return &Identity{JWT: &events.APIGatewayV2HTTPRequestContextAuthorizerJWTDescription{Claims: claims}}
}

// RoundTrip implements [http.RoundTripper].
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	event, err := t.event(request)
	if err != nil {
		return nil, err
	}
	function := t.Rules
	if strings.HasPrefix(request.URL.Path, "/api/") {
		function = t.Generate
	}
	return invoke(request.Context(), function, event)
}

func (t Transport) event(request *http.Request) (event events.APIGatewayV2HTTPRequest, err error) {
	event.Version = "2.0"
	event.RequestContext.Stage = t.Stage
	event.RequestContext.RequestID = RequestID
	event.RequestContext.Authorizer = cmp.Or(t.Identity, IAM(User))
	event.RequestContext.HTTP.Method = request.Method
	event.RawQueryString = request.URL.RawQuery
	event.RawPath = request.URL.EscapedPath()
	if t.Stage != "$default" {
		event.RawPath = "/" + t.Stage + event.RawPath
	}
	event.Headers = map[string]string{}
	for name, values := range request.Header {
		event.Headers[strings.ToLower(name)] = strings.Join(values, ",")
	}
	if request.Body == nil {
		return event, nil
	}
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	event.Body = string(body)
	kind := event.Headers["content-type"]
	if !strings.HasPrefix(kind, "text/") && !strings.HasPrefix(kind, "application/json") {
		event.Body, event.IsBase64Encoded = base64.StdEncoding.EncodeToString(body), true
	}
	return event, err
}

func invoke(
	ctx context.Context, function lambda.Handler, event events.APIGatewayV2HTTPRequest,
) (*http.Response, error) {
	payload, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	if payload, err = function.Invoke(ctx, payload); err != nil {
		return nil, err
	}
	var result events.APIGatewayV2HTTPResponse
	if err := json.Unmarshal(payload, &result); err != nil {
		return nil, err
	}
	response := &http.Response{
		StatusCode: result.StatusCode,
		Header:     http.Header{},
		Body:       io.NopCloser(strings.NewReader(result.Body)),
	}
	for name, value := range result.Headers {
		response.Header.Set(name, value)
	}
	return response, nil
}
