package server_test

import (
	"errors"
	"testing"

	"github.com/codegen/codegen/internal/server"
)

func TestOnlyLoopbackGoesWithoutAToken(t *testing.T) {
	for address, loopback := range map[string]bool{
		server.DefaultAddress: true, "127.0.0.2:0": true, "[::1]:0": true, "localhost:0": true,
		"[::ffff:127.0.0.1]:0": true,
		"":                     false, ":8080": false, "0.0.0.0:8080": false, "[::]:8080": false,
		"192.0.2.1:8080": false, "[2001:db8::1]:8080": false,
	} {
		_, err := server.Resolve(address, "")
		if loopback && err != nil || !loopback && !errors.Is(err, server.ErrTokenRequired) {
			t.Errorf("%q without a token: %v", address, err)
		}
		if _, err := server.Resolve(address, "secret"); err != nil {
			t.Errorf("%q with a token: %v", address, err)
		}
	}
}
