package server_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/servertest"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	post   = "POST " + wire.GeneratePath + " HTTP/1.1\r\nHost: localhost\r\n"
	health = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
)

var quiet = slog.New(slog.DiscardHandler)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHandler(t *testing.T, token string) *server.Handler {
	t.Helper()
	generator, err := codegen.New(memstore.New(), codegen.Options{TimeZone: "UTC", Logger: quiet})
	check(t, err)
	return server.NewHandler(api.New(generator, quiet, api.RightGenerate, api.RightManage), token)
}

type serviceFunc func(context.Context, api.Request) api.Response

func (f serviceFunc) Serve(ctx context.Context, r api.Request) api.Response { return f(ctx, r) }

// withPage mounts page at /page.
func withPage(handler *server.Handler, page http.HandlerFunc) *server.Handler {
	return handler.Mount(func(path string) bool { return path == "/page" }, page)
}

func targetOf(t *testing.T, handler *server.Handler) apitest.Target {
	t.Helper()
	client := &http.Client{Transport: &http.Transport{}}
	target := apitest.Target{URL: servertest.Start(t, handler), Client: client}
	t.Cleanup(client.CloseIdleConnections)
	return target
}

// carrier is ServeAPI or Serve.
type carrier func(context.Context, net.Listener, *server.Handler, *slog.Logger) error

// onBothCarriers runs a test on synctest's clock, once for each carrier.
func onBothCarriers(t *testing.T, test func(*testing.T, carrier)) {
	// The first header starts fasthttp's clock for Date, which no bubble could wait out.
	_ = new(fasthttp.ResponseHeader).String()
	for name, serve := range map[string]carrier{
		"fasthttp": server.ServeAPI,
		"nethttp": func(ctx context.Context, listener net.Listener, handler *server.Handler, log *slog.Logger) error {
			return server.Serve(ctx, listener, handler, log)
		},
	} {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, serve) }) })
	}
}

// pipeListener accepts in-memory connections, which synctest's clock can time out.
type pipeListener struct {
	pending chan net.Conn
	// failure is the result of the first Accept, if it is set.
	failure error
	once    sync.Once
}

func (l *pipeListener) Accept() (_ net.Conn, err error) {
	err, l.failure = l.failure, nil
	if err != nil {
		return nil, err
	}
	if conn, open := <-l.pending; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.pending) })
	return nil
}

func (*pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

// piped is a server on a pipeListener.
type piped struct {
	listener *pipeListener
	stop     context.CancelFunc
	stopped  chan error
}

func (serve carrier) start(t *testing.T, handler *server.Handler, acceptFailure error) piped {
	ctx, stop := context.WithCancel(t.Context())
	p := piped{&pipeListener{pending: make(chan net.Conn, 1), failure: acceptFailure}, stop, make(chan error, 1)}
	go func() {
		p.stopped <- serve(ctx, p.listener, handler, quiet)
		close(p.stopped)
	}()
	t.Cleanup(func() {
		check(t, <-p.stopped)
		// fasthttp's cleaner of idle workers sleeps before it notices the end.
		time.Sleep(time.Minute)
	})
	return p
}

func (p piped) connect(t *testing.T) rawConn {
	client, accepted := net.Pipe()
	p.listener.pending <- accepted
	return newRawConn(t, client)
}

func (serve carrier) connect(t *testing.T, handler *server.Handler) rawConn {
	return serve.start(t, handler, nil).connect(t)
}

func dial(t *testing.T, target apitest.Target) rawConn {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(target.URL, "http://"))
	check(t, err)
	check(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return newRawConn(t, conn)
}

// rawConn is a client that sends exactly what it is given.
type rawConn struct {
	net.Conn
	t       *testing.T
	replies *bufio.Reader
}

func newRawConn(t *testing.T, conn net.Conn) rawConn {
	t.Cleanup(func() { _ = conn.Close() })
	return rawConn{conn, t, bufio.NewReader(conn)}
}

func (w rawConn) send(text string) rawConn {
	w.t.Helper()
	_, err := io.WriteString(w, text)
	check(w.t, err)
	return w
}

func (w rawConn) reply() apitest.Reply {
	w.t.Helper()
	response, err := http.ReadResponse(w.replies, nil)
	check(w.t, err)
	body, err := io.ReadAll(response.Body)
	check(w.t, errors.Join(err, response.Body.Close()))
	return apitest.Reply{Status: response.StatusCode, Header: response.Header, Body: string(body)}
}

func (w rawConn) wantClosed() {
	w.t.Helper()
	if rest, err := io.ReadAll(w.replies); err != nil || len(rest) > 0 {
		w.t.Errorf("got %q, %v; want a closed connection", rest, err)
	}
}

// withBody ends a request's headers.
func withBody(body string) string {
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
}
