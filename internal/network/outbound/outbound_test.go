package outbound

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func post(t *testing.T, address string, maxBytes int) (Reply, error) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader("body"))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Idempotency-Key", "k")
	return Do(request, maxBytes)
}

// dialWith keeps a test's calls off the network.
func dialWith(t *testing.T, dial func() (net.Conn, error)) {
	usual := transport
	t.Cleanup(func() { transport = usual })
	transport = usual.Clone()
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return dial() }
}

func TestParseURL(t *testing.T) {
	for text, want := range map[string]struct{ deployed, local bool }{
		"https://shop.example/a?b=c":    {true, true},
		"HTTPS://shop.example":          {true, true},
		"http://127.0.0.1:8080/a":       {false, true},
		"http://[::1]/":                 {false, true},
		"http://LocalHost":              {false, true},
		"http://shop.example":           {},
		"http://localhost.shop.example": {},
		"http://localhost@shop.example": {},
		"ftp://localhost/example":       {},
		"https:///example":              {},
		"shop.example":                  {},
		"https://shop.example/%zz":      {},
		"":                              {},
	} {
		for local, accepted := range map[bool]bool{false: want.deployed, true: want.local} {
			_, err := ParseURL(text, local)
			if (err == nil) != accepted || err != nil && strings.Contains(err.Error(), "example") {
				t.Errorf("%q with local %v: got %v", text, local, err)
			}
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	for _, status := range []int{301, 302, 303, 307, 308} {
		redirect := func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere, status) }
		reply, err := post(t, serve(t, redirect), 100)
		failed := reply.Failure()
		if err != nil || failed.Class != failure.Permanent || !strings.Contains(failed.Reason, "redirect") {
			t.Errorf("%d gave %+v, %v", status, failed, err)
		}
	}
}

func TestAReplyIsCutAtTheLimit(t *testing.T) {
	endless := func(w io.Writer) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 4096))
		}
	}
	for name, handle := range map[string]http.HandlerFunc{
		"exact":   func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("x", 100)) },
		"endless": func(w http.ResponseWriter, _ *http.Request) { endless(w) },
		"compressed": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			endless(gzip.NewWriter(w))
		},
	} {
		reply, err := post(t, serve(t, handle), 100)
		if err != nil || len(reply.Body) != 100 || reply.Cut != (name != "exact") {
			t.Errorf("%s: got %d bytes, cut %v, %v", name, len(reply.Body), reply.Cut, err)
		}
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	for _, sent := range []string{"", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"} {
		synctest.Test(t, func(t *testing.T) {
			dialWith(t, func() (net.Conn, error) {
				client, server := net.Pipe()
				go func() {
					_, _ = server.Read(make([]byte, 4096))
					go fmt.Fprint(server, sent)
					_, _ = io.Copy(io.Discard, server)
				}()
				return client, nil
			})
			began := time.Now()
			_, err := post(t, "http://localhost/", 100)
			failed := failure.Of(err)
			if time.Since(began) != Timeout || failed.Class != failure.Transient || !failed.InDoubt ||
				!strings.Contains(failed.Reason, "in time") {
				t.Errorf("got %+v after %v", failed, time.Since(began))
			}
		})
	}
}

func TestNoErrorQuotesTheAddress(t *testing.T) {
	check := func(address, reason string, inDoubt bool) {
		t.Helper()
		_, err := post(t, strings.Replace(address, "://", "://ann:hunter2@", 1)+"/hunter2?token=hunter2", 100)
		failed := failure.Of(err)
		text := fmt.Sprint(failed.Reason, failed.Detail)
		if strings.Contains(text, "hunter2") || strings.Contains(text, "127.0.0.1") ||
			!strings.Contains(text, reason) || failed.Class != failure.Transient || failed.InDoubt != inDoubt {
			t.Errorf("got %#v, want %q", failed, reason)
		}
	}
	check(serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		conn, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprintf(conn, "%s\r\n\r\n", r.URL)
		conn.Close()
	}), "no valid HTTP reply", true)
	check(serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Large", strings.Repeat("x", 2*maxHeaderBytes))
	}), "no valid HTTP reply", true)

	selfSigned := httptest.NewUnstartedServer(nil)
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	check(selfSigned.URL, "certificate", false)
	selfSigned.Close()
	check(selfSigned.URL, "refused", false)

	dialWith(t, func() (net.Conn, error) { return nil, &net.OpError{Op: "dial", Err: &net.DNSError{Name: "hunter2"}} })
	check("http://localhost", "does not resolve", false)
}

func TestARequestIsSentOnce(t *testing.T) {
	var requests atomic.Int64
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ann" || password != "pw" {
			t.Errorf("got the credentials %q and %q", user, password)
		}
		if requests.Add(1) > 1 {
			panic(http.ErrAbortHandler)
		}
	})
	address = strings.Replace(address, "://", "://ann:pw@", 1)
	_, first := post(t, address, 100)
	if _, second := post(t, address, 100); first != nil || second == nil || requests.Load() != 2 {
		t.Errorf("got %v, then %v, in %d requests", first, second, requests.Load())
	}
}

func TestStatusesAreClassified(t *testing.T) {
	for status, want := range map[int]failure.Error{
		400: {Class: failure.Permanent, Cause: failure.Refused},
		401: {Class: failure.Permanent, Cause: failure.Credentials},
		404: {Class: failure.Permanent, Cause: failure.NotFound},
		408: {Class: failure.Transient, Cause: failure.Service, Wait: 7 * time.Second, InDoubt: true},
		429: {Class: failure.Throttled, Cause: failure.RateLimit, Wait: 7 * time.Second},
		503: {Class: failure.Transient, Cause: failure.Service, Wait: 7 * time.Second, InDoubt: true},
	} {
		want.Reason = fmt.Sprint("answered HTTP ", status)
		if got := (Reply{Status: status, Header: http.Header{"Retry-After": {"7"}}}).Failure(); *got != want {
			t.Errorf("got %#v, want %#v", *got, want)
		}
	}
	if failed := (Reply{Status: 204}).Failure(); failed != nil {
		t.Errorf("204 gave %v", failed)
	}
}

func TestRetryAfterIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		date := func(from time.Duration) string { return time.Now().Add(from).UTC().Format(http.TimeFormat) }
		for text, want := range map[string]time.Duration{
			"": 0, "soon": 0, "-1": 0, "90": 90 * time.Second, "999999": time.Hour,
			date(time.Minute): time.Minute, date(-time.Minute): 0, date(48 * time.Hour): time.Hour,
		} {
			if got := (Reply{Header: http.Header{"Retry-After": {text}}}).RetryAfter(); got != want {
				t.Errorf("%q gave %v, want %v", text, got, want)
			}
		}
	})
}
