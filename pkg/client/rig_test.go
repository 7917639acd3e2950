package client_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

const token = "s3cret"

// fault stands between the client and the service for one request.
type fault func(service http.Handler, w http.ResponseWriter, r *http.Request)

func loseReply(service http.Handler, _ http.ResponseWriter, r *http.Request) {
	service.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func cutReply(service http.Handler, w http.ResponseWriter, r *http.Request) {
	whole := httptest.NewRecorder()
	service.ServeHTTP(whole, r)
	w.Header().Set("Content-Type", whole.Header().Get("Content-Type"))
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()-1])
	w.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

func gatewayTimeout(service http.Handler, w http.ResponseWriter, r *http.Request) {
	service.ServeHTTP(httptest.NewRecorder(), r)
	refuse(http.StatusGatewayTimeout)(service, w, r)
}

func refuse(status int) fault {
	return func(_ http.Handler, w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, `{"message":"`+http.StatusText(status)+`"}`)
	}
}

// rig is the real server, and a client of it.
type rig struct {
	*client.Client
	url              string
	requests, writes atomic.Int64

	mu     sync.Mutex
	faults []fault
}

func start(t *testing.T) *rig {
	t.Helper()
	r, quiet := &rig{}, slog.New(slog.DiscardHandler)
	store := faultstore.Store{Inner: memstore.New(), Intercept: func(_ context.Context, call faultstore.Call) error {
		if call.Writes() {
			r.writes.Add(1)
		}
		return call.Apply()
	}}
	generator := must(codegen.New(store, codegen.Options{TimeZone: "UTC", Logger: quiet}))(t)
	service := server.NewHandler(api.New(generator, quiet, api.RightGenerate, api.RightManage), token)
	running := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		r.nextFault()(service, w, request)
	}))
	t.Cleanup(running.Close)
	r.url = running.URL
	r.Client = must(client.New(r.url+"/", client.Options{Token: token}))(t)
	return r
}

// startService starts an empty service for the examples, which have no *testing.T.
func startService() *httptest.Server {
	quiet := slog.New(slog.DiscardHandler)
	generator, err := codegen.New(memstore.New(), codegen.Options{TimeZone: "UTC", Logger: quiet})
	if err != nil {
		panic(err)
	}
	return httptest.NewServer(server.NewHandler(api.New(generator, quiet, api.RightGenerate, api.RightManage), token))
}

// inject sets the faults of the next requests, and starts counting anew.
func (r *rig) inject(faults ...fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults = faults
	r.requests.Store(0)
	r.writes.Store(0)
}

func (r *rig) nextFault() (next fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.faults) == 0 {
		return http.Handler.ServeHTTP
	}
	next, r.faults = r.faults[0], r.faults[1:]
	return next
}

func serial(code string, strategy codegen.Strategy) codegen.Rule {
	segments := codegen.Segments{
		codegen.Prefix{Value: code + "-"}, codegen.Sequence{ResetBy: codegen.Global, PaddingLen: 4},
	}
	return codegen.Rule{
		RuleName:    "发票 " + code,
		RuleCode:    code,
		SeqStrategy: strategy,
		LeaseSize:   100,
		Segments:    segments,
	}
}

var invoice = codegen.Request{RuleCode: "INV"}

// answering is a transport that reaches no network.
type answering func(*http.Request) *http.Response

func (a answering) RoundTrip(request *http.Request) (*http.Response, error) { return a(request), nil }

func (a answering) client() *http.Client { return &http.Client{Transport: a} }

func response(status int, contentType, body string) *http.Response {
	return &http.Response{
		StatusCode: status,
		Header:     http.Header{"Content-Type": {contentType}},
		Body:       io.NopCloser(strings.NewReader(body)),
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		wantError(t, err, nil)
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func isUnsettled(err error) bool {
	_, unsettled := errors.AsType[*client.UnsettledError](err)
	return unsettled
}
