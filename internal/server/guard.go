package server

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/network/loopback"
	"github.com/codegen/codegen/pkg/codegen"
)

// Guard passes a request to next only if a server with this token would serve it.
func Guard(next http.Handler, token string) http.Handler {
	guard := &guard{token: []byte(token)}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := guard.check(r); err != nil {
			send(w, api.Failure(err))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// IsLocal reports whether a server with no token would serve the request: it is
// addressed to loopback, and does not come from another site's page.
func IsLocal(r *http.Request) bool { return new(guard).check(r) == nil }

// guard decides who may use the API.
type guard struct {
	token   []byte
	origins http.CrossOriginProtection
}

func (g *guard) check(r *http.Request) error {
	if g.crossOrigin(r) {
		return codegen.ErrForbidden.Errorf("requests from another site's page are refused")
	}
	if len(g.token) > 0 {
		return g.checkToken(r.Header.Get("Authorization"))
	}
	// A site that points its own name at 127.0.0.1 is same-origin to the
	// browser. Only the Host header gives it away.
	if !loopback.IsHost((&url.URL{Host: r.Host}).Hostname()) {
		return codegen.ErrForbidden.Errorf(
			"the Host header %.100q is not a loopback name; use localhost, or start the server with a token", r.Host)
	}
	return nil
}

// caller is the author recorded for a change. The guard knows only how a request
// got in, not who sent it.
func (g *guard) caller() string {
	if len(g.token) > 0 {
		return "token"
	}
	return "local"
}

func (g *guard) crossOrigin(r *http.Request) bool {
	if r.Method != http.MethodPost {
		// CrossOriginProtection lets every GET through, but no other site has
		// a reason to read from this server either.
		asPost := *r
		asPost.Method = http.MethodPost
		r = &asPost
	}
	return g.origins.Check(r) != nil
}

func (g *guard) checkToken(authorization string) error {
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return codegen.ErrUnauthorized.Errorf("send the server's token in the header Authorization: Bearer TOKEN")
	}
	if subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), g.token) != 1 {
		return codegen.ErrUnauthorized.Errorf("the token in the Authorization header is not the server's")
	}
	return nil
}
