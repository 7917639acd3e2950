// Package servertest runs a handler as `codegen serve` does.
package servertest

import (
	"log/slog"
	"net"
	"testing"

	"github.com/codegen/codegen/internal/server"
)

// Start serves on loopback until the test ends, and returns the URL.
func Start(t *testing.T, handler *server.Handler) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.ServeAPI(t.Context(), listener, handler, slog.New(slog.DiscardHandler)) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	return "http://" + listener.Addr().String()
}
