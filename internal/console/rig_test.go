package console

import (
	"cmp"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/servertest"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	tabToken    = "the-tab's-token"
	invoiceRule = `{"ruleName":"Invoice","ruleCode":"INV","seqStrategy":"LOCK","segments":[
		{"type":"DATE","format":"yyyy"},{"type":"SEQUENCE","resetBy":"YEAR","paddingLen":5}]}`
)

var quiet = slog.New(slog.DiscardHandler)

func emptyAPI(t *testing.T) *api.API {
	t.Helper()
	generator, err := codegen.New(memstore.New(), codegen.Options{TimeZone: "UTC"})
	if err != nil {
		t.Fatal(err)
	}
	return api.New(generator, quiet, api.RightGenerate, api.RightManage)
}

func listenOnLoopback(t *testing.T, handler http.Handler) string {
	listening := httptest.NewServer(handler)
	t.Cleanup(listening.Close)
	return listening.URL
}

// visitor makes the requests that the pages would.
type visitor struct {
	*testing.T
	url, token string
}

// visit serves the console as its commands do: a relay on net/http, and a local service
// through [server.ServeAPI].
func visit(t *testing.T, service server.Service, token string) visitor {
	handler := NewHandler(service, token, Config{Auth: AuthToken, Tenant: "acme"}, quiet)
	if _, relayed := service.(Relay); relayed {
		return visitor{t, listenOnLoopback(t, handler), token}
	}
	return visitor{t, servertest.Start(t, handler), token}
}

func relayTo(t *testing.T, endpoint http.Handler, options client.Options) Relay {
	t.Helper()
	options.Attempts = cmp.Or(options.Attempts, 1)
	remote, err := client.New(listenOnLoopback(t, endpoint), options)
	if err != nil {
		t.Fatal(err)
	}
	return Relay{remote}
}

type answer struct {
	*testing.T
	status int
	header http.Header
	body   string
}

// try takes a line such as "GET /", and headers as names and values in turn.
func (v visitor) try(line, body string, headers ...string) (answer, error) {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(v.Context(), method, v.url+path, strings.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	if v.token != "" {
		request.Header.Set("Authorization", "Bearer "+v.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return answer{v.T, response.StatusCode, response.Header, string(content)}, err
}

func (v visitor) ask(line, body string, headers ...string) answer {
	v.Helper()
	got, err := v.try(line, body, headers...)
	if err != nil {
		v.Fatalf("%s: %v", line, err)
	}
	return got
}

func (a answer) is(status int, mentions ...string) answer {
	a.Helper()
	if a.status != status {
		a.Errorf("got %d %.300s, want %d", a.status, a.body, status)
	}
	for _, mention := range mentions {
		if !strings.Contains(a.body, mention) {
			a.Errorf("%q is not in %.300s", mention, a.body)
		}
	}
	return a
}

func (a answer) has(name, value string) answer {
	a.Helper()
	if got := a.header.Get(name); got != value {
		a.Errorf("%s is %q, want %q", name, got, value)
	}
	return a
}

func (a answer) isLockedDown() answer {
	a.Helper()
	const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
		"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
	return a.has("Content-Security-Policy", policy).
		has("Referrer-Policy", "no-referrer").
		has("X-Content-Type-Options", "nosniff")
}
