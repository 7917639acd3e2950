// Package client calls a codegen service over HTTP: `codegen serve`, or the API
// deployed on AWS.
//
// Its methods mirror those of [codegen.Generator]. Every error holds a
// [*codegen.Error], so errors.Is(err, codegen.ErrExhausted) works. A call is
// retried only where a repeat cannot apply twice.
package client

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/codegen/codegen/pkg/codegen"
)

const (
	defaultAttempts = 4
	// API Gateway gives up after 30 s, and its reply says more than a timeout does.
	defaultTimeout  = 35 * time.Second
	idleConnections = 64
)

// Options are the settings of a [Client]. Set at most one of Token and AWS.
type Options struct {
	// Token is sent as a bearer token: the server's own, or a JWT.
	Token string
	// AWS signs each request with its credentials (SigV4). The region is the one
	// in an execute-api host name, or else the config's.
	AWS *aws.Config
	// Tenant is empty for the default tenant.
	Tenant string
	// HTTPClient is copied, and the copy follows no redirect.
	HTTPClient *http.Client
	// Attempts is the most times that a request is sent. The default is 4.
	Attempts int
	// Timeout bounds each attempt, and defaults to 35 s. The context bounds the call.
	Timeout time.Duration
}

// Client calls one service as one tenant. It is safe for concurrent use.
type Client struct {
	endpoint  string
	tenant    string
	authorize authorizer
	http      http.Client
	attempts  int
	timeout   time.Duration
}

// New returns a Client for an endpoint such as http://127.0.0.1:8080, which may
// end in a path. It makes no request. Credentials need HTTPS, or a loopback host.
func New(endpoint string, options Options) (*Client, error) {
	address, err := parseEndpoint(endpoint)
	if err != nil {
		return nil, err
	}
	if strings.ContainsFunc(options.Token+options.Tenant, unicode.IsControl) {
		return nil, codegen.ErrBadRequest.Errorf(
			"the token or the tenant holds a line break or another control character; remove it")
	}
	if options.Attempts < 0 || options.Timeout < 0 {
		return nil, codegen.ErrBadRequest.Errorf("the options Attempts and Timeout must not be negative")
	}
	authorize, err := newAuthorizer(address, options)
	if err != nil {
		return nil, err
	}
	return &Client{
		endpoint:  strings.TrimRight(address.String(), "/"),
		tenant:    options.Tenant,
		authorize: authorize,
		http:      withoutRedirects(options.HTTPClient),
		attempts:  cmp.Or(options.Attempts, defaultAttempts),
		timeout:   cmp.Or(options.Timeout, defaultTimeout),
	}, nil
}

// parseEndpoint never quotes the endpoint, which may hold a secret by mistake.
func parseEndpoint(endpoint string) (*url.URL, error) {
	address, err := url.Parse(endpoint)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil, codegen.ErrBadRequest.Errorf(
			"the endpoint must be a URL such as http://127.0.0.1:8080 or https://codes.example.com")
	}
	if address.User != nil || strings.ContainsAny(endpoint, "?#") {
		return nil, codegen.ErrBadRequest.Errorf("the endpoint must have no user name, password, query or fragment")
	}
	return address, nil
}

// A redirect would carry the credentials and the body to an unchecked address.
func withoutRedirects(given *http.Client) (copied http.Client) {
	if given != nil {
		copied = *given
	} else if standard, ok := http.DefaultTransport.(*http.Transport); ok {
		// With the default of two, concurrent callers would keep reconnecting.
		transport := standard.Clone()
		transport.MaxIdleConnsPerHost = idleConnections
		copied.Transport = transport
	}
	copied.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return copied
}
