package loopback_test

import (
	"net"
	"net/http"
	"net/url"
	"testing"

	"github.com/codegen/codegen/internal/network/loopback"
	"github.com/codegen/codegen/internal/network/outbound"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/pkg/client"
)

var hosts = []struct {
	host      string
	is, mayBe bool
}{
	{"localhost", true, true},
	{"LocalHost", true, true},
	{"127.0.0.1", true, true},
	{"127.255.0.2", true, true},
	{"::1", true, true},
	{"::1%lo", true, true},
	{"::ffff:127.0.0.1", true, true},

	{"0.0.0.0", false, true},
	{"::", false, true},
	{"localhost.", false, true},
	{"app.localhost", false, true},
	{"App.LOCALHOST.", false, true},

	{"", false, false},
	{"notlocalhost", false, false},
	{"localhost..", false, false},
	{"localhost.invalid", false, false},
	{"127.0.0.1.invalid", false, false},
	{"127.0.0.1.", false, false},
	{"127.1", false, false},
	{"0177.0.0.1", false, false},
	{"2130706433", false, false},
	{"192.0.2.1", false, false},
	{"::ffff:192.0.2.1", false, false},
	{"2001:db8::1", false, false},
}

func TestHosts(t *testing.T) {
	for _, c := range hosts {
		is, mayBe := loopback.IsHost(c.host), loopback.MayBeHost(c.host)
		if is != c.is || mayBe != c.mayBe {
			t.Errorf("%q: IsHost is %t and MayBeHost is %t, want %t and %t", c.host, is, mayBe, c.is, c.mayBe)
		}
	}
}

// These checks only read an address. None of them resolves it or connects to it.
func TestCallersThatGrantSomethingUseTheNarrowCheck(t *testing.T) {
	callers := map[string]func(address *url.URL) bool{
		"the client sends a token over HTTP": func(address *url.URL) bool {
			_, err := client.New(address.String(), client.Options{Token: "secret"})
			return err == nil
		},
		"a webhook may use HTTP": func(address *url.URL) bool {
			_, err := outbound.ParseURL(address.String(), true)
			return err == nil
		},
		"a server with no token answers": func(address *url.URL) bool {
			return server.IsLocal(&http.Request{Method: http.MethodGet, Host: address.Host})
		},
	}
	for name, accepts := range callers {
		for _, c := range hosts {
			address := &url.URL{Scheme: "http", Host: net.JoinHostPort(c.host, "8080")}
			if got := accepts(address); got != c.is {
				t.Errorf("%s: got %t for %s, want %t", name, got, address, c.is)
			}
		}
	}
}
