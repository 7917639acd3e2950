package server_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/pkg/codegen"
)

func start(t *testing.T, token string) apitest.Target {
	t.Helper()
	return targetOf(t, newHandler(t, token))
}

func TestAPI(t *testing.T) {
	apitest.Run(t, start(t, ""))
}

func TestAPIOnNetHTTP(t *testing.T) {
	running := httptest.NewServer(newHandler(t, ""))
	t.Cleanup(running.Close)
	apitest.Run(t, apitest.Target{URL: running.URL, Client: running.Client()})
}

// bearer adds the token "secret" to every request.
type bearer struct{ http.RoundTripper }

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer secret")
	return b.RoundTripper.RoundTrip(r)
}

func TestAuthorSaysHowTheCallerGotIn(t *testing.T) {
	for token, want := range map[string]string{"": "local", "secret": "token"} {
		target := start(t, token)
		target.Client = &http.Client{Transport: bearer{target.Client.Transport}}
		if creator, updater := target.Authors(t, target.NewRule(t, 4)); creator != want || updater != want {
			t.Errorf("got %q and %q, want %q", creator, updater, want)
		}
	}
}

func TestHealthIsOpen(t *testing.T) {
	for _, token := range []string{"", "secret"} {
		target := start(t, token)
		target.Do(t, "GET /healthz", "", "Host: balancer.example").WantText(t, "ok\n")
		target.Do(t, "POST /healthz", "").WantError(t, 405, codegen.ErrMethodNotAllowed, "GET")
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	target := start(t, "")
	rule := target.NewRule(t, 4, apitest.Strict)
	for name, headers := range map[string][]string{
		"a form on another site": {
			"Sec-Fetch-Site: cross-site",
			"Origin: https://other.example",
			"Content-Type: text/plain",
		},
		"an image on another site":  {"Sec-Fetch-Site: cross-site"},
		"another port of this host": {"Sec-Fetch-Site: same-site", "Origin: http://127.0.0.1:3000"},
		"an old browser":            {"Origin: https://other.example"},
		"a sandboxed frame":         {"Origin: null"},
	} {
		t.Run(name, func(t *testing.T) {
			routes := []string{
				apitest.Generate, apitest.PageRules, apitest.UpdateRule, "OPTIONS /base/code-rule/update",
			}
			for _, route := range routes {
				reply := target.Do(t, route, rule.Request(), headers...)
				reply.WantError(t, 403, codegen.ErrForbidden, "another site")
				reply.WantHeader(t, "Access-Control-Allow-Origin", "")
			}
		})
	}
	target.Do(t, apitest.Generate, rule.Request(), "Sec-Fetch-Site: same-origin", "Origin: "+target.URL).
		WantText(t, rule.Code+"0001")
	target.Do(t, apitest.Generate, rule.Request(), "Origin: "+target.URL).WantText(t, rule.Code+"0002")
	addressBar := target.Do(t, apitest.ListRules, "", "Sec-Fetch-Site: none")
	addressBar.Data[[]any](t)
}

func TestRebindingIsRefused(t *testing.T) {
	target := start(t, "")
	foreign := []string{
		"other.example:8080", "other.example", "localhost.other.example",
		"127.0.0.1.other.example", "0.0.0.0:8080", "192.0.2.1",
	}
	for _, host := range foreign {
		reply := target.Do(t, apitest.ListRules, "",
			"Host: "+host, "Origin: http://"+host, "Sec-Fetch-Site: same-origin")
		reply.WantError(t, 403, codegen.ErrForbidden, "Host", host)
	}
	for _, host := range []string{"localhost", "LOCALHOST:8080", "127.0.0.1:8080", "127.0.0.2", "[::1]", "[::1]:8080"} {
		target.Do(t, apitest.ListRules, "", "Host: "+host).Data[[]any](t)
	}
}

func TestTokenIsDemanded(t *testing.T) {
	target := start(t, "secret")
	refused := []string{
		"", "Bearer", "Bearer wrong!", "Bearer secre", "Bearer secret2", "Bearer SECRET", "Basic secret", "secret",
	}
	for _, authorization := range refused {
		for _, route := range api.Routes() {
			reply := target.Do(t, route.Method+" "+route.Path, "", "Authorization: "+authorization)
			reply.WantError(t, 401, codegen.ErrUnauthorized, "Authorization")
			reply.WantHeader(t, "WWW-Authenticate", "Bearer")
		}
	}
	for _, authorization := range []string{"Bearer secret", "bearer  secret"} {
		reply := target.Do(t, apitest.ListRules, "", "Authorization: "+authorization, "Host: codes.example")
		reply.Data[[]any](t)
	}
}
