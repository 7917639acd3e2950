package codegen

import (
	"errors"
	"fmt"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// ErrorCode is the number of a kind of failure, as the API reports it. Each is
// also an error value, for [errors.Is].
type ErrorCode int //nolint:errname // it is read as a code more often than as an error

// Every error that a [Generator] makes matches one of these.
const (
	ErrRuleNotFound     ErrorCode = 9
	ErrRuleExists       ErrorCode = 10
	ErrExhausted        ErrorCode = 11
	ErrCodeTooLong      ErrorCode = 12
	ErrRuleDisabled     ErrorCode = 13
	ErrMayRepeat        ErrorCode = 14
	ErrKeyReused        ErrorCode = 15
	ErrVersionConflict  ErrorCode = 16
	ErrPeriodClosed     ErrorCode = 17
	ErrBadRequest       ErrorCode = 400
	ErrUnauthorized     ErrorCode = 401
	ErrForbidden        ErrorCode = 403
	ErrNotFound         ErrorCode = 404
	ErrMethodNotAllowed ErrorCode = 405
	ErrTooLarge         ErrorCode = 413
	ErrInternal         ErrorCode = 500
	// ErrUnavailable is safe to retry with the same idempotency key.
	ErrUnavailable ErrorCode = 503
)

var errorNames = map[ErrorCode]string{
	ErrRuleNotFound:     "CODE_RULE_NOT_EXISTS",
	ErrRuleExists:       "CODE_RULE_CODE_DUPLICATE",
	ErrExhausted:        "CODE_GEN_SEQ_EXCEED_MAX",
	ErrCodeTooLong:      "CODE_GEN_LENGTH_EXCEED",
	ErrRuleDisabled:     "CODE_RULE_DISABLED",
	ErrMayRepeat:        "CODE_RULE_MAY_REPEAT",
	ErrKeyReused:        "CODE_GEN_KEY_REUSED",
	ErrVersionConflict:  "CODE_RULE_VERSION_CONFLICT",
	ErrPeriodClosed:     "CODE_GEN_PERIOD_CLOSED",
	ErrBadRequest:       "BAD_REQUEST",
	ErrUnauthorized:     "UNAUTHORIZED",
	ErrForbidden:        "FORBIDDEN",
	ErrNotFound:         "NOT_FOUND",
	ErrMethodNotAllowed: "METHOD_NOT_ALLOWED",
	ErrTooLarge:         "TOO_LARGE",
	ErrInternal:         "INTERNAL",
	ErrUnavailable:      "CODE_GEN_UNAVAILABLE",
}

// Name is the code's name in the API, which is also its Lambda errorType.
func (c ErrorCode) Name() string { return errorNames[c] }

func (c ErrorCode) Error() string { return c.Name() }

// Errorf returns an [*Error] with this code.
func (c ErrorCode) Errorf(format string, args ...any) error {
	return &Error{Code: c, Message: fmt.Sprintf(format, args...)}
}

// Error is a failure with a message that is fit to show to the caller.
type Error struct {
	Code    ErrorCode
	Message string
	// Collision comes with ErrMayRepeat.
	Collision *Collision
	// Cause is for logs: it can name tables, files and accounts.
	Cause error
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Message + ": " + e.Cause.Error()
	}
	return e.Message
}

// Is reports whether target is the error's code.
func (e *Error) Is(target error) bool { return target == e.Code }

func (e *Error) Unwrap() error { return e.Cause }

// AsError returns the [*Error] in err's chain. An error of no known kind becomes
// the cause of an ErrInternal.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if mistake, ok := errors.AsType[*validate.Error](err); ok {
		return &Error{Code: ErrBadRequest, Message: mistake.Message}
	}
	if outage, ok := errors.AsType[*storeclient.UnavailableError](err); ok {
		return &Error{
			Code:    ErrUnavailable,
			Message: "the store did not answer in time; retry, with the same idempotency key if there is one",
			Cause:   outage.Cause,
		}
	}
	return &Error{Code: ErrInternal, Message: "internal error; the service's log has the cause", Cause: err}
}

func isUnavailable(err error) bool { return err != nil && AsError(err).Code == ErrUnavailable }
