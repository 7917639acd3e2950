package server_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestRequestIsAsSentAndOutlivesTheNext(t *testing.T) {
	kept := make(chan api.Request, 2)
	client := dial(t, targetOf(t, server.NewHandler(serviceFunc(func(_ context.Context, r api.Request) api.Response {
		r.Body = nil
		kept <- r
		return api.Text("kept")
	}), "")))
	const request = "GET //a/../%41@?q=%42@ HTTP/1.1\r\nHost: localhost\r\n" +
		"tenant-id: @\r\nTenant-ID: t\r\nIdempotency-Key: key@\r\n\r\n"
	marks := []string{"1", "2"}
	for _, mark := range marks {
		client.send(strings.ReplaceAll(request, "@", mark)).reply().WantText(t, "kept")
	}
	for _, mark := range marks {
		want := api.Request{
			Method:         "GET",
			Path:           "//a/../A" + mark,
			Query:          "q=%42" + mark,
			Caller:         "local",
			Tenant:         mark + ",t",
			IdempotencyKey: "key" + mark,
		}
		if got := <-kept; !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestUnreadableRequestsGetTheEnvelope(t *testing.T) {
	target := start(t, "")
	padded := func(size int) string {
		return "GET /healthz HTTP/1.1\r\nHost: localhost\r\nCookie: " + strings.Repeat("c", size) + "\r\n\r\n"
	}
	dial(t, target).send(padded(32<<10-100)).reply().WantText(t, "ok\n")
	dial(t, target).send(padded(32<<10)).reply().WantError(t, 431, codegen.ErrTooLarge, "32768")
	for _, request := range []string{
		"nonsense\r\n\r\n",
		"GET /%zz HTTP/1.1\r\nHost: localhost\r\n\r\n",
		"GET /healthz HTTP/1.1\r\n\r\n",
		post + "Host: other.example\r\n\r\n",
		post + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n{}",
	} {
		client := dial(t, target).send(request)
		client.reply().WantError(t, 400, codegen.ErrBadRequest, "not valid HTTP")
		client.wantClosed()
	}
}

func TestMalformedRequestIsNotLogged(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	var logged strings.Builder
	log := slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelWarn}))
	ctx, stop := context.WithCancel(t.Context())
	handler, stopped := newHandler(t, "secret"), make(chan error, 1)
	go func() { stopped <- server.ServeAPI(ctx, listener, handler, log) }()

	client := dial(t, apitest.Target{URL: listener.Addr().String()}).
		send(post + "Authorization: Bearer secret\x00\r\n\r\n")
	client.reply().WantError(t, 400, codegen.ErrBadRequest)
	client.wantClosed()
	stop()
	check(t, <-stopped)
	if logged.Len() > 0 {
		t.Errorf("logged %s", &logged)
	}
}

func TestHostInTheRequestLineIsGuarded(t *testing.T) {
	request := "GET http://other.example" + wire.ListRulesPath + " HTTP/1.1\r\nHost: localhost\r\n\r\n"
	dial(t, start(t, "")).send(request).reply().WantError(t, 403, codegen.ErrForbidden, "other.example")
}

func TestOnlyWholeBodiesTakeANumber(t *testing.T) {
	target := start(t, "")
	rule := target.NewRule(t, 4, apitest.Strict)
	chunk := func(text string) string { return fmt.Sprintf("%x\r\n%s\r\n", len(text), text) }
	chunked := post + "Transfer-Encoding: chunked\r\n\r\n" + chunk(rule.Request())
	for _, whole := range []string{
		post + withBody(rule.Request()+" "),
		post + withBody(rule.Request()+strings.Repeat(" ", 20000)),
		chunked + chunk(" "),
	} {
		client := dial(t, target).send(whole[:len(whole)-1])
		check(t, client.Conn.(*net.TCPConn).CloseWrite())
		client.reply().WantError(t, 400, codegen.ErrBadRequest, "cut short")
	}
	dial(t, target).send(chunked+chunk(strings.Repeat(" ", wire.MaxBody))+chunk("")).reply().
		WantError(t, 413, codegen.ErrTooLarge)
	target.Do(t, apitest.Generate, rule.Request()+strings.Repeat(" ", 8<<20)).WantError(t, 413, codegen.ErrTooLarge)

	dial(t, target).send(chunked+chunk("")).reply().WantText(t, rule.Code+"0001")
	target.Do(t, apitest.Generate, rule.Request(), "Content-Type: multipart/form-data; boundary=b").
		WantText(t, rule.Code+"0002")
}

func TestUnreadBodyIsNotTakenForARequest(t *testing.T) {
	target := targetOf(t, withPage(newHandler(t, "secret"), func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "page")
	}))
	for path, status := range map[string]int{"/page": 200, wire.GeneratePath: 401} {
		for _, repeats := range []int{1, 500} {
			body := strings.Repeat("GET /inner HTTP/1.1\r\nHost: localhost\r\n\r\n", repeats)
			client := dial(t, target).
				send("POST " + path + " HTTP/1.1\r\nHost: localhost\r\n" + withBody(body) + health)
			if got := client.reply(); got.Status != status {
				t.Errorf("%s got %+v, want %d", path, got, status)
			}
			client.reply().WantText(t, "ok\n")
		}
	}
}

func TestPageDoesNotWaitForAHugeBody(t *testing.T) {
	target := targetOf(t, withPage(newHandler(t, ""), func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusMethodNotAllowed)
	}))
	client := dial(t, target).
		send("POST /page HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000000\r\n\r\n" +
			strings.Repeat(" ", 10000))
	client.reply().WantError(t, 413, codegen.ErrTooLarge, "65536")
	client.wantClosed()
}
