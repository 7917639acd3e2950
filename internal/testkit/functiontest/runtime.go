// Package functiontest stands in for Lambda, so that tests and benchmarks can
// run a function's real binary.
package functiontest

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"time"
)

const invocationTimeout = 30 * time.Second

// Runtime is Lambda's Runtime API for one process, which takes one invocation
// at a time. It is a lambda.Handler to its callers.
type Runtime struct {
	server  *httptest.Server
	turn    sync.Mutex
	events  chan []byte
	results chan result
}

type result struct {
	payload []byte
	err     error
}

// NewRuntime returns a Runtime that listens on loopback.
func NewRuntime() *Runtime {
	r := &Runtime{events: make(chan []byte), results: make(chan result, 1)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /2018-06-01/runtime/invocation/next", r.next)
	mux.HandleFunc("POST /2018-06-01/runtime/invocation/{id}/{outcome}", r.finish)
	r.server = httptest.NewServer(mux)
	return r
}

// Env is the variable, as NAME=value, that points a process at the Runtime.
func (r *Runtime) Env() string { return "AWS_LAMBDA_RUNTIME_API=" + r.server.Listener.Addr().String() }

// Close waits for the process's connections, so the process must end first.
func (r *Runtime) Close() { r.server.Close() }

func (r *Runtime) next(w http.ResponseWriter, request *http.Request) {
	select {
	case event := <-r.events:
		w.Header().Set("Lambda-Runtime-Aws-Request-Id", "invocation-1")
		deadline := time.Now().Add(invocationTimeout)
		w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(deadline.UnixMilli(), 10))
		_, _ = w.Write(event)
	case <-request.Context().Done():
	}
}

func (r *Runtime) finish(w http.ResponseWriter, request *http.Request) {
	payload, err := io.ReadAll(request.Body)
	if request.PathValue("outcome") == "error" {
		err = errors.New(string(payload))
	}
	r.results <- result{payload, err}
	w.WriteHeader(http.StatusAccepted)
}

// Invoke hands the process an event, and returns its reply.
func (r *Runtime) Invoke(ctx context.Context, event []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, invocationTimeout)
	defer cancel()
	r.turn.Lock()
	defer r.turn.Unlock()
	select {
	case r.events <- event:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case outcome := <-r.results:
		return outcome.payload, outcome.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
