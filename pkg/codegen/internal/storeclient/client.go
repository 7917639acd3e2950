// Package storeclient is how the library calls a [driver.Store]. A driver makes
// one attempt at each call. This package repeats the calls that are safe to
// repeat, reads long results page by page, and notices when the store behind
// the driver has been replaced.
package storeclient

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"time"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	// RequestTimeout bounds a request's work on the store.
	RequestTimeout = 8 * time.Second
	// OptionalTimeout bounds a call that a request can do without. It outlasts
	// one DynamoDB timeout, since connections die while a Lambda is frozen.
	OptionalTimeout = 2 * time.Second
	// MaxFailures in a row end a request early, so that a store that refuses
	// connections gives a 503 within about a second.
	MaxFailures = 14

	firstBackoff = 2 * time.Millisecond
	maxBackoff   = 200 * time.Millisecond
)

// Client is safe for concurrent use, once its fields are set.
type Client struct {
	// Driver is for calls that need their own handling of failures.
	Driver driver.Store
	// Now and Random are the library's only sources of time and chance, so that
	// a test can replace them.
	Now    func() time.Time
	Random io.Reader
	// OnReplaced is called when the store turns out to have another identity
	// than before. All that was read from the earlier store must be dropped.
	OnReplaced func()

	identity knownIdentity
}

// New returns a Client with a secure source of randomness.
func New(store driver.Store, now func() time.Time) *Client {
	return &Client{Driver: store, Now: now, Random: rand.Reader, OnReplaced: func() {}}
}

// UnavailableError means that the store did not answer in time. A write may
// have been applied, or may still be.
type UnavailableError struct {
	Cause error
}

func (e *UnavailableError) Error() string {
	return "the store did not answer in time: " + e.Cause.Error()
}

func (e *UnavailableError) Unwrap() error { return e.Cause }

// Unavailable returns an [*UnavailableError].
func Unavailable(cause error) error { return &UnavailableError{cause} }

// Retry repeats a call while it fails with [driver.ErrTransient]. The call must
// be safe to repeat.
func (c *Client) Retry(ctx context.Context, call func() error) error {
	for failures := 1; ; failures++ {
		err := call()
		switch {
		case err == nil, errors.Is(err, driver.ErrNoItem), errors.Is(err, driver.ErrConditionFailed):
			c.identity.noteAnswer(c.Now())
			return err
		case !errors.Is(err, driver.ErrTransient):
			c.DoubtIdentity() // The table may be gone, and a restored one may take its name.
			return err
		case failures == MaxFailures || c.Backoff(ctx, failures) != nil:
			return Unavailable(err)
		}
	}
}

// fetch is [Client.Retry] for a call that returns a value.
func (c *Client) fetch[T any](ctx context.Context, call func() (T, error)) (value T, err error) {
	err = c.Retry(ctx, func() (err error) {
		value, err = call()
		return err
	})
	return value, err
}

// Backoff waits for a random time, whose limit doubles with each failure so far.
// It fails once ctx has ended.
func (c *Client) Backoff(ctx context.Context, failures int) error {
	ceiling := min(firstBackoff<<min(failures, 10), maxBackoff)
	timer := time.NewTimer(ceiling * time.Duration(1+int(c.RandomBytes(1)[0])) / 256)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return Unavailable(ctx.Err())
	}
}

// RandomBytes returns so many bytes from [Client.Random].
func (c *Client) RandomBytes(count int) []byte {
	data := make([]byte, count)
	if _, err := io.ReadFull(c.Random, data); err != nil {
		panic(err) // crypto/rand never fails
	}
	return data
}

// Ignoring returns nil in place of a harmless error.
func Ignoring(harmless, err error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
