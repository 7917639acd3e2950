// Package console serves the web console: its pages, and the little that they
// need beyond the API.
package console

import (
	"encoding/json/v2"
	"log/slog"
	"net/http"
	"strings"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	prefix        = "/console/"
	configPath    = prefix + "config.json"
	recipesPath   = prefix + "recipes.json"
	workflowsPath = prefix + "workflows.json"
	ledgerPath    = prefix + "ledger.csv"

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
		"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

// Auth is how callers authenticate to an endpoint.
type Auth string

// The kinds of Auth.
const (
	AuthNone  Auth = "none"
	AuthToken Auth = "token"
	AuthAWS   Auth = "aws"
)

// Config describes the service to the pages. It holds no secret.
type Config struct {
	// Endpoint is the base URL in snippets. If empty, it is the one that the browser used.
	Endpoint string `json:"endpoint"`
	Auth     Auth   `json:"auth"`
	// Tenant is the one that the pages start in.
	Tenant string `json:"tenant"`
}

// NewHandler serves the API of a service as [server.NewHandler] does, and the
// console at / and under /console/. Only its static files are served without
// the checks of [server.Guard].
func NewHandler(service server.Service, token string, config Config, log *slog.Logger) *server.Handler {
	pages := withPolicy(map[string]http.Handler{
		configPath:    server.Guard(onlyGet(config.serve), token),
		workflowsPath: server.Guard(onlyGet(listWorkflows(service)), token),
		ledgerPath:    server.Guard(onlyGet(ledgerExport{service, log}.serve), token),
	})
	return server.NewHandler(service, token).Mount(isPage, pages)
}

func isPage(path string) bool { return path == "/" || strings.HasPrefix(path, prefix) }

// withPolicy sets the security headers, then calls the handler for the request's path.
// A path with no handler is looked up among the assets.
func withPolicy(paths map[string]http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		if handler, found := paths[r.URL.Path]; found {
			handler.ServeHTTP(w, r)
		} else {
			serveAsset(w, r)
		}
	})
}

func onlyGet(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			server.Send(w, api.WrongMethod(r.Method, http.MethodGet))
			return
		}
		serve(w, r)
	}
}

func (c Config) serve(w http.ResponseWriter, r *http.Request) {
	if c.Endpoint == "" {
		c.Endpoint = "http://" + r.Host
		// A caller who forges this header misleads only themselves.
		if r.Header.Get("X-Forwarded-Proto") == "https" {
			c.Endpoint = "https://" + r.Host
		}
	}
	sendJSON(w, c)
}

func sendJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", jsonType)
	// A failed write means that the caller has gone.
	_ = json.MarshalWrite(w, value)
}

func refuse(w http.ResponseWriter, code codegen.ErrorCode, format string, args ...any) {
	server.Send(w, api.Failure(code.Errorf(format, args...)))
}
