package dynamostore

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// classify turns an SDK error into one of the outcomes of [driver.Store].
func (s *Store) classify(err error) error {
	code := errorCode(err)
	if code == "ConditionalCheckFailedException" {
		return driver.ErrConditionFailed
	}
	if isTransient(err, code) {
		return fmt.Errorf("%w: DynamoDB table %q: %w", driver.ErrTransient, s.table, err)
	}
	switch code {
	case "ResourceNotFoundException":
		return fmt.Errorf("DynamoDB table %q does not exist: create it, or check its name and region: %w", s.table, err)
	case "AccessDeniedException":
		return fmt.Errorf("access to DynamoDB table %q is denied: check the IAM policy: %w", s.table, err)
	case "UnrecognizedClientException", "InvalidSignatureException", "ExpiredTokenException":
		return fmt.Errorf("DynamoDB refused the credentials for table %q: check or renew them: %w", s.table, err)
	case "ValidationException":
		return fmt.Errorf("DynamoDB table %q refused the request as invalid: "+
			"check that its keys are the strings %s and %s: %w", s.table, PartitionKey, SortKey, err)
	default:
		return fmt.Errorf("DynamoDB table %q: %w", s.table, err)
	}
}

func errorCode(err error) string {
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok {
		return apiErr.ErrorCode()
	}
	return ""
}

func isTransient(err error, code string) bool {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return true
	}
	_, throttled := retry.DefaultThrottleErrorCodes[code]
	_, timedOut := retry.DefaultRetryableErrorCodes[code]
	if throttled || timedOut || code == "ReplicatedWriteConflictException" {
		return true
	}
	// The SDK marks two more errors as retryable: a checksum mismatch, and a
	// signature that was refused for clock skew, which it corrects for the next call.
	if (retry.RetryableError{}).IsErrorRetryable(err).Bool() {
		return true
	}
	if _, unsent := errors.AsType[*smithyhttp.RequestSendError](err); unsent {
		return true
	}
	reply, replied := errors.AsType[*smithyhttp.ResponseError](err)
	if !replied {
		return false
	}
	switch status := reply.HTTPStatusCode(); status {
	case http.StatusTooManyRequests, http.StatusRequestTimeout:
		return true
	case http.StatusOK, http.StatusBadRequest:
		// DynamoDB's own errors always have a code, so this reply was cut short or garbled.
		return code == "" || code == "UnknownError"
	default:
		return status >= http.StatusInternalServerError
	}
}
