package server

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

const healthPath = "/healthz"

// Service answers requests that have passed the guard: an [*api.API], or a relay to one.
type Service interface {
	Serve(context.Context, api.Request) api.Response
}

// LargeBodyService is a Service with routes that take more than [wire.MaxBody].
type LargeBodyService interface {
	Service
	// MaxBody is the largest body that any of its routes takes.
	MaxBody() int
}

// Handler serves the API, GET /healthz, and the pages that are mounted on it.
// [ServeAPI] and [Serve] both carry it.
type Handler struct {
	api    Service
	guard  *guard
	mounts []mount
	// maxBody is the largest body that any of the service's routes takes.
	maxBody int64

	inFlight atomic.Int64
}

// NewHandler returns a Handler with no pages. With a token, every API request
// must carry it; without one, requests must be addressed to loopback.
func NewHandler(service Service, token string) *Handler {
	h := &Handler{api: service, guard: &guard{token: []byte(token)}, maxBody: wire.MaxBody}
	if large, ok := service.(LargeBodyService); ok {
		h.maxBody = int64(large.MaxBody())
	}
	return h
}

var (
	bodyBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	errCutShort = codegen.ErrBadRequest.Errorf("the request was cut short or came too slowly")
)

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if page := h.pageAt(r.URL.Path); page != nil {
		page.ServeHTTP(w, r)
		return
	}
	send(w, h.respond(r, r.Body, func(request api.Request) api.Response {
		return h.serveUnlessFull(r.Context(), request)
	}))
}

func send(w http.ResponseWriter, response api.Response) {
	header := w.Header()
	for _, field := range response.Headers {
		header[field.Name] = field.Values
	}
	w.WriteHeader(response.Status)
	// A failed write means that the caller has gone, and there is no one to tell.
	_, _ = io.WriteString(w, response.Body)
}

// respond calls serve once the request has passed the guard and been read whole.
func (h *Handler) respond(r *http.Request, content io.Reader, serve func(api.Request) api.Response) api.Response {
	if r.URL.Path == healthPath {
		return health(r.Method)
	}
	if err := h.guard.check(r); err != nil {
		return api.Failure(err)
	}

	body := bodyBuffers.Get().(*bytes.Buffer)
	defer bodyBuffers.Put(body)
	body.Reset()
	// One byte over the limit is enough for the API to refuse the body.
	limit := h.maxBody + 1
	// fasthttp ends a body that is cut short with no error.
	if size, err := body.ReadFrom(io.LimitReader(content, limit)); err != nil || size < min(r.ContentLength, limit) {
		return api.Failure(errCutShort)
	}
	return serve(api.Request{
		Method: r.Method,
		Path:   r.URL.Path,
		Query:  r.URL.RawQuery,
		Caller: h.guard.caller(),
		// Repeated headers are joined as API Gateway joins them.
		Tenant:         strings.Join(r.Header[wire.HeaderTenant], ","),
		IdempotencyKey: strings.Join(r.Header[wire.HeaderIdempotencyKey], ","),
		Body:           body.Bytes(),
	})
}

func health(method string) api.Response {
	if method != http.MethodGet && method != http.MethodHead {
		return api.WrongMethod(method, "GET, HEAD")
	}
	return api.Text("ok\n")
}
