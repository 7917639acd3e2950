// Package server carries the API over HTTP: on fasthttp for `codegen serve`, and
// on net/http for the tools that only pass requests on.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/codegen/codegen/internal/network/loopback"
)

const (
	// DefaultAddress is reachable only from this machine.
	DefaultAddress = "127.0.0.1:8080"

	headerTimeout  = 5 * time.Second
	readTimeout    = 15 * time.Second
	writeTimeout   = 30 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 32 << 10
	// drainTimeout outlasts the slowest upload, and ends within the 30 s that
	// Kubernetes and ECS allow before they kill.
	drainTimeout = 25 * time.Second
)

// ErrTokenRequired means that an address is open to other machines.
var ErrTokenRequired = errors.New("other machines can reach this address, so it needs a token")

// Resolve returns the address to listen on. Without a token it refuses all but
// loopback. A name is judged by what it resolves to.
func Resolve(hostPort, token string) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", hostPort)
	if err != nil {
		return nil, err
	}
	if token == "" && !loopback.IsHost(address.IP.String()) {
		return nil, ErrTokenRequired
	}
	return address, nil
}

// Serve answers requests until ctx is done. It then closes the listener, and
// returns once the requests under way have been answered.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	return run(ctx, log, func() error { return server.Serve(listener) }, server.Shutdown)
}

// run serves until ctx is done, and then drains.
func run(ctx context.Context, log *slog.Logger, serve func() error, shutdown func(context.Context) error) error {
	stopped := make(chan error, 1)
	go func() { stopped <- serve() }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}

	log.Info("stopping once the requests under way are answered")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := shutdown(drain); err != nil {
		return fmt.Errorf("draining requests for up to %v: %w", drainTimeout, err)
	}
	return nil
}
