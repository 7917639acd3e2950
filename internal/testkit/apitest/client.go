package apitest

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/codegen/codegen/pkg/codegen"
)

// The routes are spelled out, not taken from package api, so that the tests
// notice when a route changes.
const (
	Generate     = "POST /api/base/code-gen/generate"
	Batch        = "POST /api/base/code-gen/batch"
	Parse        = "POST /api/base/code-gen/parse"
	Preview      = "POST /base/code-rule/preview"
	RuleHistory  = "GET /base/code-rule/history"
	CreateRule   = "POST /base/code-rule/create"
	UpdateRule   = "PUT /base/code-rule/update"
	DeleteRule   = "DELETE /base/code-rule/delete"
	GetRule      = "GET /base/code-rule/get"
	PageRules    = "GET /base/code-rule/page"
	ListRules    = "GET /base/code-rule/simple-list"
	Lookup       = "POST /api/base/code-gen/lookup"
	Import       = "POST /base/code-rule/import"
	PageCounters = "GET /base/code-sequence/page"
	Advance      = "PUT /base/code-sequence/advance"
	Void         = "POST /base/code-sequence/void"
	Ledger       = "GET /base/code-sequence/ledger"
	Audit        = "GET /base/code-sequence/audit"
	OpenAPI      = "GET /base/openapi.json"
)

// Target is a running service.
type Target struct {
	// URL has no trailing slash.
	URL    string
	Client *http.Client
}

// Send makes a request such as "GET /path?a=b", with headers given as
// "Name: value". Like `curl -d`, it labels a body as a form by default.
func (target Target) Send(ctx context.Context, route, body string, headers ...string) (Reply, error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, target.URL+path, strings.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	if body != "" {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := target.Client.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: string(content)}, err
}

// Do is Send for a request that must get a reply.
func (target Target) Do(t *testing.T, route, body string, headers ...string) Reply {
	t.Helper()
	reply, err := target.Send(t.Context(), route, body, headers...)
	if err != nil {
		t.Fatalf("%s: %v", route, err)
	}
	return reply
}

// Reply is what a service answered.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

type envelope struct {
	Code *int           `json:"code"`
	Msg  *string        `json:"msg"`
	Data jsontext.Value `json:"data"`
}

func (r Reply) envelope(t *testing.T) envelope {
	t.Helper()
	var e envelope
	err := json.Unmarshal([]byte(r.Body), &e, json.RejectUnknownMembers(true))
	if err != nil || e.Code == nil || e.Msg == nil || e.Data == nil {
		t.Fatalf("got %d %q, want code, msg and data in JSON (%v)", r.Status, r.Body, err)
	}
	r.WantHeader(t, "Content-Type", "application/json")
	return e
}

// Data returns the data of a reply that must be a success.
func (r Reply) Data[T any](t *testing.T) (data T) {
	t.Helper()
	e := r.envelope(t)
	if r.Status != http.StatusOK || *e.Code != 0 || *e.Msg != "" {
		t.Fatalf("got %d %s, want success", r.Status, r.Body)
	}
	if err := json.Unmarshal(e.Data, &data); err != nil {
		t.Fatalf("data of %s: %v", r.Body, err)
	}
	return data
}

// WantText checks for a success with exactly this body.
func (r Reply) WantText(t *testing.T, want string) {
	t.Helper()
	if r.Status != http.StatusOK || r.Body != want {
		t.Fatalf("got %d %q, want 200 %q", r.Status, r.Body, want)
	}
	r.WantHeader(t, "Content-Type", "text/plain; charset=utf-8")
}

// WantError checks for an error whose message holds each of the mentions.
func (r Reply) WantError(t *testing.T, status int, code codegen.ErrorCode, mentions ...string) {
	t.Helper()
	e := r.envelope(t)
	if r.Status != status || *e.Code != int(code) {
		t.Fatalf("got %d %s, want %d with code %d", r.Status, r.Body, status, code)
	}
	for _, mention := range mentions {
		if !strings.Contains(*e.Msg, mention) {
			t.Errorf("the message %q does not mention %q", *e.Msg, mention)
		}
	}
}

// WantHeader checks one header.
func (r Reply) WantHeader(t *testing.T, name, want string) {
	t.Helper()
	if got := r.Header.Get(name); got != want {
		t.Errorf("header %s is %q, want %q", name, got, want)
	}
}
