package outbound

import (
	"context"
	"errors"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestASilentServerTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := net.Pipe()
		defer server.Close()
		defer func(original *http.Transport) { transport = original }(transport)
		transport = &http.Transport{
			DialContext: func(context.Context, string, string) (net.Conn, error) { return client, nil },
		}

		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost/hook", nil)
		if err != nil {
			t.Fatal(err)
		}
		start := time.Now()
		if _, err := Do(request, 1); !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != 10*time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}
