package stack

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/testkit/gatewaytest"
	"github.com/codegen/codegen/template-local/internal/assembly"
)

const (
	// maxPayload is Lambda's limit on a synchronous call.
	maxPayload = 6 << 20
	// localCaller is every caller's name, since the local stack verifies no one.
	localCaller = "local"
)

// serveRoute answers as an HTTP API does, its own refusals included.
func (s *Stack) serveRoute(w http.ResponseWriter, r *http.Request) {
	route, found := s.routes[r.Method+" "+r.URL.Path]
	if !found {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxPayload)
	r.Header.Set("Host", r.Host)
	f := s.functions[route.Function]
	target := integration{route.Key, f}
	transport := gatewaytest.Transport{
		Stage: s.stage, Generate: target, Rules: target, Identity: identity(route, f, r),
	}
	response, err := transport.RoundTrip(r)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, "Request Entity Too Large")
		return
	}
	if err != nil {
		s.log.Printf("gateway: %s: %v", route.Key, err)
		refuse(w, http.StatusInternalServerError, "Internal Server Error")
		return
	}
	defer response.Body.Close()
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, _ = io.Copy(w, response.Body)
}

// identity is what the route's authorizer would report of a caller whom it let in.
func identity(route assembly.Route, f *function, r *http.Request) *gatewaytest.Identity {
	switch route.Authorization {
	case "AWS_IAM":
		return gatewaytest.IAM("arn:aws:iam::" + assembly.Account + ":user/" + localCaller)
	case "JWT":
		claims := map[string]string{"sub": localCaller, "scope": strings.Join(route.Scopes, " ")}
		if claim := f.Environment[envname.TenantClaim]; claim != "" {
			claims[claim] = cmp.Or(r.Header.Get(wire.HeaderTenant), localCaller)
		}
		return gatewaytest.JWT(claims)
	default:
		return &gatewaytest.Identity{}
	}
}

// integration adds the route's key and the request's details to an event, and calls the function.
type integration struct {
	routeKey string
	function *function
}

func (i integration) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	var event events.APIGatewayV2HTTPRequest
	if err := json.Unmarshal(payload, &event); err != nil {
		return nil, err
	}
	event.RouteKey = i.routeKey
	request := &event.RequestContext
	request.RouteKey = i.routeKey
	request.AccountID = assembly.Account
	request.DomainName = event.Headers["host"]
	request.RequestID = rand.Text()[:16]
	request.TimeEpoch = time.Now().UnixMilli()
	request.HTTP.Path = event.RawPath
	request.HTTP.SourceIP = "127.0.0.1"
	request.HTTP.UserAgent = event.Headers["user-agent"]
	payload, err := json.Marshal(event, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	return i.function.pool.Invoke(ctx, payload)
}

// refuse writes an error in the shape of API Gateway's and Lambda's own.
func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]string{"message": message})
}

func reply(w http.ResponseWriter, status int, body any) {
	// Every body is made of strings, which always encode once invalid UTF-8 is replaced.
	text, _ := json.Marshal(body, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(text)
}
