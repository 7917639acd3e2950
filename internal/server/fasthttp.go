package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"runtime/debug"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/pkg/codegen"
)

// ServeAPI is [Serve] on fasthttp, which takes far less CPU for a request.
func ServeAPI(ctx context.Context, listener net.Listener, handler *Handler, log *slog.Logger) error {
	fast := fastHandler{handler, log}
	server := &fasthttp.Server{
		Handler:      fast.serve,
		ErrorHandler: fast.refuseUnreadable,
		// A conn times its own writes, so there is no WriteTimeout.
		ReadTimeout: headerTimeout,
		HeaderReceived: func(*fasthttp.RequestHeader) fasthttp.RequestConfig {
			return fasthttp.RequestConfig{ReadTimeout: readTimeout}
		},
		IdleTimeout:    idleTimeout,
		ReadBufferSize: maxHeaderBytes,
		// An idle connection then holds no buffer. fasthttp would keep one for a body
		// that it streams, so it reads each body whole.
		ReduceMemoryUsage:            true,
		MaxRequestBodySize:           int(handler.maxBody),
		DisablePreParseMultipartForm: true,
		CloseOnShutdown:              true,
		NoDefaultServerHeader:        true,
		NoDefaultContentType:         true,
		Logger:                       fastLogger{log},
	}
	conns := newConnListener(listener)
	defer conns.dropAll()
	return run(ctx, log, func() error { return server.Serve(conns) }, func(drain context.Context) error {
		// Shutdown does nothing to a server that has not yet begun to accept.
		<-conns.accepting
		return server.ShutdownWithContext(drain)
	})
}

// fastLogger drops fasthttp's messages about malformed requests. They quote the
// headers, which may hold the token.
type fastLogger struct{ log *slog.Logger }

func (l fastLogger) Printf(format string, args ...any) {
	if !strings.HasPrefix(format, "error when serving connection") {
		l.log.Warn(fmt.Sprintf(format, args...))
	}
}

type fastHandler struct {
	*Handler
	log *slog.Logger
}

func (h fastHandler) serve(exchange *fasthttp.RequestCtx) {
	defer h.survivePanic(exchange)
	c := exchange.Conn().(*conn)
	r, err := copyRequest(&exchange.Request.Header)
	if err != nil {
		h.refuseUnreadable(exchange, err)
		return
	}
	if page := h.pageAt(r.URL.Path); page != nil {
		servePage(exchange, page, r.WithContext(c.ctx))
		return
	}
	body := bytes.NewReader(exchange.Request.Body())
	sendFast(exchange, h.respond(&r, body, func(request api.Request) api.Response {
		c.watchForHangUp()
		defer c.stopWatching()
		return h.serveUnlessFull(c.ctx, request)
	}))
}

// copyRequest returns all but the body, and shares no memory with header,
// which fasthttp reuses. The path is the one that was sent, not a normalized one.
func copyRequest(header *fasthttp.RequestHeader) (http.Request, error) {
	target, err := url.ParseRequestURI(string(header.RequestURI()))
	if err != nil {
		return http.Request{}, err
	}
	r := http.Request{
		Method: string(header.Method()), URL: target, Host: string(header.Host()), ProtoMajor: 1,
		Header: http.Header{}, Body: http.NoBody,
	}
	if header.IsHTTP11() {
		r.ProtoMinor = 1
	}
	// fasthttp has -1 for a chunked body, as net/http does, but -2 for none.
	if length := header.ContentLength(); length >= -1 {
		r.ContentLength = int64(length)
	}
	for name, value := range header.All() {
		r.Header.Add(string(name), string(value))
	}
	return r, nil
}

func sendFast(exchange *fasthttp.RequestCtx, response api.Response) {
	for _, field := range response.Headers {
		exchange.Response.Header.Set(field.Name, field.Values[0])
	}
	exchange.SetStatusCode(response.Status)
	exchange.SetBodyString(response.Body)
}

var (
	errMalformed      = codegen.ErrBadRequest.Errorf("the request is not valid HTTP/1.1")
	errHeadersTooLong = codegen.ErrTooLarge.Errorf(
		"the request's headers are over the limit of %d bytes", maxHeaderBytes)
)

// refuseUnreadable answers a request that did not get as far as the Handler.
func (h fastHandler) refuseUnreadable(exchange *fasthttp.RequestCtx, err error) {
	c := exchange.Conn().(*conn)
	if !c.hasRead {
		// A browser opens connections before it needs them. If we sent an error now,
		// it would read that as the reply to its first request.
		_ = c.Close()
		return
	}
	response := api.Failure(errMalformed)
	if _, tooLong := errors.AsType[*fasthttp.ErrSmallBuffer](err); tooLong {
		response = api.Failure(errHeadersTooLong)
		response.Status = http.StatusRequestHeaderFieldsTooLarge
	} else if errors.Is(err, fasthttp.ErrBodyTooLarge) {
		response = api.Failure(api.TooLarge(int(h.maxBody)))
	} else if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, io.ErrUnexpectedEOF) {
		response = api.Failure(errCutShort)
	}
	c.mayHaveUnread.Store(true)
	exchange.SetConnectionClose()
	sendFast(exchange, response)
}

// survivePanic drops only the connection, as net/http does. fasthttp would end the process.
func (h fastHandler) survivePanic(exchange *fasthttp.RequestCtx) {
	if reason := recover(); reason != nil {
		h.log.Error("request panicked", "error", reason, "stack", string(debug.Stack()))
		_ = exchange.Conn().Close()
	}
}
