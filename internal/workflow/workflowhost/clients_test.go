package workflowhost

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	serviceError  = "X-Amzn-Errortype"
	functionError = "X-Amz-Function-Error"
)

type reply struct {
	status              int
	header, value, body string
}

// serve returns the settings for a service on loopback, and its count of calls.
func (r reply) serve(t *testing.T) (aws.Config, *atomic.Int64) {
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		calls.Add(1)
		_, _ = io.Copy(io.Discard, request.Body)
		if r.header != "" {
			w.Header().Set(r.header, r.value)
		}
		w.WriteHeader(r.status)
		fmt.Fprint(w, r.body)
	}))
	t.Cleanup(server.Close)
	return aws.Config{
		BaseEndpoint:     &server.URL,
		Region:           "us-east-1",
		Credentials:      aws.AnonymousCredentials{},
		RetryMaxAttempts: 1,
	}, &calls
}

func TestLambdasRepliesAreClassified(t *testing.T) {
	issue := func(r reply) (string, error) {
		settings, _ := r.serve(t)
		return invoker(lambda.NewFromConfig(settings), "generate").Issue(t.Context(), "", codegen.Request{})
	}
	if number, err := issue(reply{status: 200, body: `{"codes":["A1"]}`}); number != "A1" || err != nil {
		t.Errorf("got %q, %v", number, err)
	}
	exhausted := `{"errorType":"` + codegen.ErrExhausted.Name() + `","errorMessage":"used up"}`
	for given, want := range map[reply]failure.Class{
		{200, functionError, "Unhandled", exhausted}:                          failure.Permanent,
		{200, functionError, "Unhandled", `{"errorType":"Sandbox.Timedout"}`}: failure.Transient,
		{200, functionError, "Unhandled", `cut`}:                              failure.Transient,
		{429, serviceError, "TooManyRequestsException", `{}`}:                 failure.Throttled,
		{500, serviceError, "ServiceException", `{}`}:                         failure.Transient,
	} {
		_, err := issue(given)
		if failed := failure.Of(err); failed.Class != want || failed.Cause == failure.Internal {
			t.Errorf("%v gave %#v", given, failed)
		}
	}
}

func TestASecretThatAwaitsDeletionIsNoOutage(t *testing.T) {
	settings, _ := reply{400, serviceError, "InvalidRequestException", `{}`}.serve(t)
	_, err := newSecretCache(secretsmanager.NewFromConfig(settings)).fetch(t.Context(), "name")
	if failed := failure.Of(err); failed.Class != failure.Permanent || !strings.Contains(failed.Reason, "deletion") {
		t.Errorf("got %#v", failed)
	}
}

func TestOnlyASecretThatWasFoundIsCached(t *testing.T) {
	for given, want := range map[reply]struct {
		value  string
		failed bool
		calls  int64
	}{
		{status: 200, body: `{"SecretString":"s"}`}:                              {"s", false, 1},
		{400, serviceError, "ResourceNotFoundException", `{}`}:                   {"", false, 2},
		{400, serviceError, "AccessDeniedException", `{"message":"account 42"}`}: {"", true, 2},
	} {
		settings, calls := given.serve(t)
		cache := newSecretCache(secretsmanager.NewFromConfig(settings))
		for range 2 {
			value, err := cache.fetch(t.Context(), "name")
			if value != want.value || (err != nil) != want.failed || strings.Contains(fmt.Sprint(err), "42") {
				t.Errorf("%v gave %q, %v", given, value, err)
			}
		}
		if calls.Load() != want.calls {
			t.Errorf("%v was asked for %d times, want %d", given, calls.Load(), want.calls)
		}
	}
}
