// Package loopback tells whether a host is this machine. Its callers use the
// answer to decide where credentials may go, and who needs none. It judges the
// text alone, and never resolves a name.
package loopback

import (
	"net/netip"
	"strings"
)

// IsHost reports whether host is "localhost" or a loopback address. The host has
// no port and no brackets. Use it where a yes grants something, such as sending
// a token over plain HTTP.
func IsHost(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// MayBeHost is wider than [IsHost]. It also accepts 0.0.0.0 and ::, which a
// server prints as its address, and names such as "localhost." and
// "app.localhost", which most resolvers keep on this machine. Use it only where a
// yes withholds something, such as AWS credentials.
func MayBeHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	name := strings.ToLower(strings.TrimSuffix(host, "."))
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}
