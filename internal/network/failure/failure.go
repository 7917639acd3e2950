// Package failure says what a workflow does about an error: try again, wait, or
// ask a person.
package failure

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Class chooses what becomes of a task that failed.
type Class int

// The classes of failure.
const (
	// Permanent parks the task at once.
	Permanent Class = iota
	// Transient spends an attempt, and retries with backoff.
	Transient
	// Throttled waits, and spends no attempt.
	Throttled
)

// Cause is a word that failures are counted by.
type Cause string

// The causes.
const (
	// Network means that no whole reply came.
	Network Cause = "network"
	// Service means that the other side reported a fault of its own.
	Service   Cause = "service"
	RateLimit Cause = "rate-limit"
	// Credentials means a secret that is missing or refused.
	Credentials Cause = "credentials"
	// Refused means that the other side understood the request, and declined it.
	Refused  Cause = "refused"
	NotFound Cause = "not-found"
	// Malformed means an order or a reply that cannot be used.
	Malformed Cause = "malformed"
	// Settings means a plan, shop or connector that does not fit the work.
	Settings  Cause = "settings"
	Numbering Cause = "numbering"
	// Crash means that workers kept dying with the task in hand.
	Crash    Cause = "crash"
	Internal Cause = "internal"
)

// Error is a failure whose Reason may be stored, logged and shown. It never
// quotes a credential, an address, or a value from an order or a reply.
type Error struct {
	Class  Class
	Cause  Cause
	Reason string
	// Wait is the pause that the other side asked for, if any.
	Wait time.Duration
	// InDoubt means that the request may have taken effect.
	InDoubt bool
	// Detail is for the log alone: it can name tables and accounts.
	Detail error
}

func (e *Error) Error() string { return e.Reason }

func (e *Error) Unwrap() error { return e.Detail }

// Errorf returns a failure of this class.
func (c Class) Errorf(cause Cause, format string, args ...any) *Error {
	return &Error{Class: c, Cause: cause, Reason: fmt.Sprintf(format, args...)}
}

// Within returns a copy whose Reason begins with where the failure happened.
func (e *Error) Within(place string) *Error {
	placed := *e
	placed.Reason = place + ": " + e.Reason
	return &placed
}

// Of returns the [*Error] in err's chain. The text of any other error is kept
// out of the Reason, since it may quote a credential or an order.
func Of(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return &Error{Class: Transient, Cause: Network, Reason: "the attempt ran out of time", InDoubt: true}
	}
	return &Error{
		Cause:   Internal,
		Reason:  "internal error; the function's log has the cause",
		InDoubt: true,
		Detail:  err,
	}
}
