package client_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestRepliesThatAreNotTheServices(t *testing.T) {
	const json = "application/json"
	for name, test := range map[string]struct {
		status            int
		contentType, body string
		want              codegen.ErrorCode
		mention           string
		attempts          int
	}{
		"no token": {401, json, `{"message":"Unauthorized"}`, codegen.ErrUnauthorized, "token", 1},
		"bad signature": {
			403, json, `{"message":"No match.\nx-amz-security-token:private"}`, codegen.ErrForbidden, `"No match.";`, 1,
		},
		"no route":      {404, json, `{"message":"Not Found"}`, codegen.ErrNotFound, "endpoint", 1},
		"too large":     {413, json, `{"message":"Request Entity Too Large"}`, codegen.ErrTooLarge, "413", 1},
		"throttled":     {429, json, `{"message":"Too Many Requests"}`, codegen.ErrUnavailable, "Too Many Requests", 4},
		"crash":         {500, json, `{"message":"Internal Server Error"}`, codegen.ErrUnavailable, "500", 4},
		"proxy's error": {502, "text/html", `<html>`, codegen.ErrUnavailable, "Bad Gateway", 4},
		"sign-in page":  {200, "text/html", `<html>`, codegen.ErrInternal, "<html>", 1},
		"other JSON":    {200, json, `{"data":{}}`, codegen.ErrInternal, "endpoint", 1},
		"endless":       {200, "text/plain", strings.Repeat("0", 33<<20), codegen.ErrInternal, "32 MiB", 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				attempts := 0
				transport := answering(func(*http.Request) *http.Response {
					attempts++
					return response(test.status, test.contentType, test.body)
				})
				c := must(client.New("https://codes.invalid", client.Options{HTTPClient: transport.client()}))(t)
				errs := []error{errorOf(c.Generate(t.Context(), invoice)), errorOf(c.Rule(t.Context(), 1))}
				for _, err := range errs {
					wantError(t, err, test.want)
					if !strings.Contains(err.Error(), test.mention) {
						t.Errorf("%v does not mention %s", err, test.mention)
					}
				}
				equal(t, attempts, 2*test.attempts)
			})
		})
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	r, elsewhere := start(t), start(t)
	for _, given := range []*http.Client{nil, {}} {
		r.inject(func(_ http.Handler, w http.ResponseWriter, request *http.Request) {
			http.Redirect(w, request, elsewhere.url+request.URL.Path, http.StatusTemporaryRedirect)
		})
		c := must(client.New(r.url, client.Options{Token: token, HTTPClient: given}))(t)
		_, err := c.Generate(t.Context(), invoice)
		equal(t, elsewhere.requests.Load(), 0)
		wantError(t, err, codegen.ErrBadRequest)
		equal(t, strings.Contains(err.Error(), elsewhere.url), true)
	}
}
