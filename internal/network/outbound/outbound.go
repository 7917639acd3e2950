// Package outbound calls addresses that users configure. A reply is untrusted:
// its size and time are bounded, and no redirect is followed. An address may
// hold a credential, so no error quotes one.
package outbound

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/network/loopback"
)

const (
	// Timeout bounds a call, with the reading of its reply.
	Timeout = 10 * time.Second

	maxHeaderBytes = 64 << 10
	longestWait    = time.Hour
)

// transport is used without a Client, which would follow redirects and put the
// URL in its errors.
var transport = &http.Transport{
	Proxy:                  http.ProxyFromEnvironment,
	MaxResponseHeaderBytes: maxHeaderBytes,
	MaxIdleConnsPerHost:    16,
	// Below the 5 s after which many servers hang up, since a request that meets
	// a closing connection spends an attempt.
	IdleConnTimeout: 4 * time.Second,
}

// ParseURL accepts HTTPS, and with local also plain HTTP to a loopback host.
func ParseURL(text string, local bool) (*url.URL, error) {
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Hostname() == "":
		return nil, errors.New("must be a URL that starts with https://")
	case address.Scheme == "https", local && address.Scheme == "http" && loopback.IsHost(address.Hostname()):
		return address, nil
	case local:
		return nil, errors.New("must start with https://, unless its host is loopback")
	default:
		return nil, errors.New("must start with https://")
	}
}

// Reply is an answer of any status.
type Reply struct {
	Status int
	Header http.Header
	// Body is cut at the caller's limit, and Cut says so.
	Body []byte
	Cut  bool
}

// Do makes one attempt. Its error is a [*failure.Error].
func Do(request *http.Request, maxBytes int) (Reply, error) {
	ctx, cancel := context.WithTimeout(request.Context(), Timeout)
	defer cancel()
	request = request.Clone(ctx)
	// Without this, net/http may resend a request on a connection that died.
	request.GetBody = nil
	if password, given := request.URL.User.Password(); given {
		request.SetBasicAuth(request.URL.User.Username(), password)
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return Reply{}, unanswered(ctx, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(maxBytes)+1))
	if err != nil {
		return Reply{}, unanswered(ctx, err)
	}
	return Reply{response.StatusCode, response.Header, body[:min(len(body), maxBytes)], len(body) > maxBytes}, nil
}

// unanswered describes a call that got no reply. It does not quote err, since the
// errors of net/http can hold the host or parts of the request.
func unanswered(ctx context.Context, err error) error {
	network, isNetwork := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	system, isSystem := errors.AsType[*os.SyscallError](err)
	failed := failure.Transient.Errorf(failure.Network, "gave no valid HTTP reply")
	switch {
	case ctx.Err() != nil:
		failed.Reason, failed.Detail = "did not answer in time", ctx.Err()
	case untrusted:
		failed.Reason = "has a certificate that is expired, for another host, or from an unknown authority"
	case unresolved:
		failed.Reason = "cannot be reached: its host name does not resolve"
	case isSystem:
		failed.Reason = "cannot be reached: " + system.Err.Error()
	case isNetwork:
		failed.Reason = "cannot be reached"
	}
	failed.InDoubt = !untrusted && (!isNetwork || network.Op != "dial")
	return failed
}

// Failure judges a reply by its status alone. It is nil for 2xx.
func (r Reply) Failure() *failure.Error {
	failed := failure.Permanent.Errorf(failure.Refused, "answered HTTP %d", r.Status)
	switch {
	case r.Status/100 == 2:
		return nil
	case r.Status/100 == 3:
		failed.Cause = failure.Settings
		failed.Reason += ", a redirect, which is never followed; configure the final address"
	case r.Status == http.StatusTooManyRequests:
		failed.Class, failed.Cause, failed.Wait = failure.Throttled, failure.RateLimit, r.RetryAfter()
	case r.Status >= 500, r.Status == http.StatusRequestTimeout:
		failed.Class, failed.Cause = failure.Transient, failure.Service
		failed.Wait, failed.InDoubt = r.RetryAfter(), true
	case r.Status == http.StatusUnauthorized, r.Status == http.StatusForbidden:
		failed.Cause = failure.Credentials
	case r.Status == http.StatusNotFound:
		failed.Cause = failure.NotFound
	}
	return failed
}

// RetryAfter is the pause that the reply asks for, up to an hour, or else 0.
func (r Reply) RetryAfter() time.Duration {
	text := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 31); err == nil {
		return min(time.Duration(seconds)*time.Second, longestWait)
	}
	at, _ := http.ParseTime(text)
	return min(max(time.Until(at), 0), longestWait)
}
