//go:build extra

package dynamotest

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// motoLauncher ends moto when standard input closes, however the parent ends.
const motoLauncher = `moto_server -H 127.0.0.1 -p 0 </dev/null & exec 2>&-; read -r _; kill $!; wait`

var motoAddress = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)`)

// Moto starts the moto_server on PATH for this test, and returns the URL of a
// proxy that passes it one request at a time, since moto is not atomic. It
// fails the test if moto is not installed.
func Moto(tb testing.TB) string {
	tb.Helper()
	moto := startMoto(tb)
	var turn sync.Mutex
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		turn.Lock()
		defer turn.Unlock()
		// moto carries on when a caller gives up, so keep the lock until moto has answered.
		forward := r.Clone(tb.Context())
		forward.URL.Scheme, forward.URL.Host, forward.RequestURI = moto.Scheme, moto.Host, ""
		response, err := http.DefaultTransport.RoundTrip(forward)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer response.Body.Close()
		w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
		// An upload in parts needs it.
		w.Header()["Etag"] = response.Header["Etag"]
		w.WriteHeader(response.StatusCode)
		_, _ = io.Copy(w, response.Body)
	}))
	tb.Cleanup(proxy.Close)
	// moto loads a service on first use, which can outlast a Store's timeout.
	if _, err := Client(proxy.URL).ListTables(tb.Context(), nil); err != nil {
		tb.Fatalf("moto does not serve DynamoDB: %v", err)
	}
	return proxy.URL
}

func startMoto(tb testing.TB) *url.URL {
	tb.Helper()
	check := func(err error) {
		tb.Helper()
		if err != nil {
			tb.Fatalf("start moto, which `make test-extra` installs: %v", err)
		}
	}
	_, err := exec.LookPath("moto_server")
	check(err)
	shell := exec.Command("sh", "-c", motoLauncher)
	shell.Env = append(shell.Environ(), Env()...)
	stdin, err := shell.StdinPipe()
	check(err)
	stderr, err := shell.StderrPipe()
	check(err)
	check(shell.Start())
	stop := sync.OnceFunc(func() {
		_ = stdin.Close()
		_ = shell.Wait()
	})
	tb.Cleanup(stop)
	defer time.AfterFunc(startTimeout, stop).Stop()

	var log strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if match := motoAddress.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			address, err := url.Parse(match[1] + "/")
			check(err)
			return address
		}
		log.WriteString(lines.Text() + "\n")
	}
	tb.Fatalf("moto did not start:\n%s", &log)
	return nil
}
