package logging

import (
	"context"
	"log"
	"log/slog"
	"os"
	"strings"

	"github.com/aws/aws-lambda-go/lambdacontext"
)

// ForLambda returns a function's logger, on standard output. It also takes over
// package log, through which aws-lambda-go writes.
func ForLambda() *slog.Logger {
	logger := New(os.Stdout)
	log.SetFlags(0)
	log.SetOutput(runtimeLog{logger})
	return logger
}

// InvocationID is Lambda's id for the request, or "" outside Lambda.
func InvocationID(ctx context.Context) string {
	if invocation, ok := lambdacontext.FromContext(ctx); ok {
		return invocation.AwsRequestID
	}
	return ""
}

type runtimeLog struct{ logger *slog.Logger }

// Write drops aws-lambda-go's copy of each error that a handler returns: the
// handler has logged it already, without the caller's values that it may quote.
func (r runtimeLog) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	returned := strings.HasPrefix(text, `{"errorMessage":`) && !strings.Contains(text, `"stackTrace":`)
	if !returned {
		r.logger.Error("runtime failure", "error", text)
	}
	return len(line), nil
}
