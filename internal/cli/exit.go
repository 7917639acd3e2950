package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/codegen/codegen/pkg/codegen"
)

const (
	exitOK = iota
	exitFailed
	exitAnswerNo
	exitRefused
	exitDenied
	exitUnavailable
	exitInterrupted = 130
)

const exitHelp = `Exit status:
  0    done
  1    bad arguments, a bad file, or any failure not listed here
  2    the answer is no: an invalid code, an unused key, an unaccounted number,
       a damaged store, a shop's failed test or action
  3    the service refused the request
  4    the credentials are missing or not enough
  5    the service is unavailable; repeat the command, with the same --key
  130  interrupted`

// answerNoError means that a command ran, and its answer is no, as for an invalid code.
type answerNoError struct{ error }

func answerNo(format string, args ...any) error {
	return answerNoError{fmt.Errorf(format, args...)}
}

func exitStatus(err error) int {
	_, isNo := errors.AsType[answerNoError](err)
	failure, fromService := errors.AsType[*codegen.Error](err)
	switch {
	case err == nil:
		return exitOK
	case isNo:
		return exitAnswerNo
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case !fromService || failure.Code == codegen.ErrInternal:
		return exitFailed
	case failure.Code == codegen.ErrUnauthorized || failure.Code == codegen.ErrForbidden:
		return exitDenied
	case failure.Code == codegen.ErrUnavailable:
		return exitUnavailable
	default:
		return exitRefused
	}
}

// describeError adds the name that the API gives the error, for scripts and searches.
func describeError(err error) string {
	if errors.Is(err, context.Canceled) {
		return "interrupted"
	}
	if failure, ok := errors.AsType[*codegen.Error](err); ok {
		return fmt.Sprintf("%v (%d %s)", err, int(failure.Code), failure.Code.Name())
	}
	return err.Error()
}
