package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json/v2"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second
)

// call is one request to the API.
type call struct {
	method, path string
	query        url.Values
	body         any
	// encoded is a body that is already JSON. It is sent if body is nil.
	encoded []byte
	// headerKey is sent as the Idempotency-Key.
	headerKey string
	// once marks a change that is not sent again after it may have applied.
	once bool
	// changes marks a change that is safe to send again.
	changes bool
	// key is the idempotency or retry key of a call that generates, for its UnsettledError.
	key string
}

func get(path string, query wire.Query) call {
	return call{method: http.MethodGet, path: path, query: query.Values()}
}

// failure is an attempt that did not succeed.
type failure struct {
	err *codegen.Error
	// transient means that another attempt may fare better.
	transient bool
	// mayHaveApplied is false only if the service surely changed nothing.
	mayHaveApplied bool
	retryAfter     time.Duration
}

func causedBy(cause error, code codegen.ErrorCode, message string) *codegen.Error {
	return &codegen.Error{Code: code, Message: message, Cause: cause}
}

// fetch makes a call, and returns the data in its reply's envelope.
func (c *Client) fetch[T any](ctx context.Context, call call) (T, error) {
	var data T
	if err := c.do(ctx, call, func(r reply) error { return r.decode(&data) }); err != nil {
		return *new(T), err
	}
	return data, nil
}

// do makes a call, and gives accept the reply that has the status 200.
func (c *Client) do(ctx context.Context, call call, accept func(reply) error) error {
	body, err := call.encode()
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return causedBy(err, codegen.ErrUnavailable, "the request was not sent")
	}
	unsettled := false
	for attempt := 1; ; attempt++ {
		failed := c.attempt(ctx, call, body, accept)
		if failed == nil {
			return nil
		}
		// A later refusal does not undo an earlier attempt whose reply was lost.
		unsettled = unsettled || failed.mayHaveApplied && (call.once || call.changes)
		if failed.transient && attempt < c.attempts && (!call.once || !unsettled) {
			err := pause(ctx, attempt, failed.retryAfter)
			if err == nil {
				continue
			}
			failed.err = causedBy(err, failed.err.Code, failed.err.Message)
		}
		if unsettled {
			return &UnsettledError{Key: call.key, Err: failed.err}
		}
		return failed.err
	}
}

func (c call) encode() ([]byte, error) {
	if c.body == nil {
		return c.encoded, nil
	}
	body, err := json.Marshal(c.body)
	if err != nil {
		return nil, codegen.ErrBadRequest.Errorf("the request cannot be written as JSON: %v", err)
	}
	return body, nil
}

func (c *Client) attempt(ctx context.Context, call call, body []byte, accept func(reply) error) *failure {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	request, err := c.newRequest(ctx, call, body)
	if err != nil {
		return &failure{err: causedBy(err, codegen.ErrBadRequest, "the request cannot be built")}
	}
	if err := c.authorize(request, body); err != nil {
		const message = "the request cannot be signed; check your AWS credentials"
		return &failure{err: causedBy(err, codegen.ErrUnauthorized, message)}
	}
	response, err := c.http.Do(request)
	if err != nil {
		return c.unanswered(err)
	}
	defer response.Body.Close()
	got, err := readReply(response)
	if err == nil && got.status != http.StatusOK {
		return got.failure()
	}
	if err == nil {
		err = accept(got)
	}
	switch {
	case errors.Is(err, errForeignReply):
		return &failure{mayHaveApplied: true, err: causedBy(err, codegen.ErrInternal, "check the endpoint "+c.endpoint)}
	case err != nil:
		return c.unanswered(err)
	}
	return nil
}

func (c *Client) newRequest(ctx context.Context, call call, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, call.method, c.endpoint+call.path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = call.query.Encode()
	if len(body) > 0 {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.tenant != "" {
		request.Header.Set(wire.HeaderTenant, c.tenant)
	}
	if call.headerKey != "" {
		request.Header.Set(wire.HeaderIdempotencyKey, call.headerKey)
	}
	return request, nil
}

func (c *Client) unanswered(err error) *failure {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	unsent := untrusted || isNetwork && network.Op == "dial"
	return &failure{
		err:            causedBy(err, codegen.ErrUnavailable, "no reply from "+c.endpoint),
		transient:      !untrusted,
		mayHaveApplied: !unsent,
	}
}

// pause doubles with each attempt, and is random so that callers spread out.
func pause(ctx context.Context, attempt int, atLeast time.Duration) error {
	ceiling := min(firstPause<<min(attempt-1, 10), longestPause)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(min(atLeast, longestPause) + ceiling/2 + rand.N(ceiling/2)):
		return nil
	}
}
