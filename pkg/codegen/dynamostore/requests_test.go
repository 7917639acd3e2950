package dynamostore_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/dynamostore"
	"github.com/codegen/codegen/pkg/codegen/dynamostore/dynamoconfig"
)

func calls(store codegen.Store) map[string]func(context.Context) error {
	query := driver.Query{Partition: key.Partition}
	return map[string]func(context.Context) error{
		"Get":           func(ctx context.Context) error { _, err := store.Get(ctx, key); return err },
		"Put":           func(ctx context.Context) error { return store.Put(ctx, record) },
		"Delete":        func(ctx context.Context) error { return store.Delete(ctx, key, record.Value) },
		"Query":         func(ctx context.Context) error { _, _, err := store.Query(ctx, query); return err },
		"Counter":       func(ctx context.Context) error { _, err := store.Counter(ctx, key); return err },
		"CreateCounter": func(ctx context.Context) error { return store.CreateCounter(ctx, key, driver.Counter{}) },
		"RaiseCounter":  func(ctx context.Context) error { return store.RaiseCounter(ctx, key, driver.Counter{N: 1}) },
		"Counters":      func(ctx context.Context) error { _, _, err := store.Counters(ctx, query); return err },
		"Scan":          func(ctx context.Context) error { _, err := store.Scan(ctx, driver.Key{}); return err },
		"Add":           func(ctx context.Context) error { _, err := store.Add(ctx, key, addition); return err },
		"Trim":          func(ctx context.Context) error { return store.Trim(ctx, key, driver.Trimming{Entries: 1}) },
	}
}

func readsAPage(method string) bool {
	return method == "Query" || method == "Counters" || method == "Scan"
}

// reply answers with the body, and with headers given as names and values.
func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func refusal(status int, code string) http.HandlerFunc {
	return reply(status, `{"__type":"com.amazonaws.dynamodb.v20120810#`+code+`","message":"refused"}`)
}

// storeOn returns a Store whose client is set to retry, and a count of its requests.
func storeOn(t *testing.T, handler http.HandlerFunc) (*dynamostore.Store, *atomic.Int64) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		body, _ := io.ReadAll(r.Body)
		_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		isRead := operation == "GetItem" || operation == "Query" || operation == "Scan"
		if isRead && !strings.Contains(string(body), `"ConsistentRead":true`) {
			t.Errorf("%s is not strongly consistent: %s", operation, body)
		}
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	options := dynamotest.Client(server.URL).Options()
	client := dynamodb.New(options, func(o *dynamodb.Options) { o.RetryMaxAttempts = 5 })
	return dynamostore.New(client, "table"), &requests
}

func TestTransientFailuresAreTriedOnce(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"throttled":          refusal(400, "ThrottlingException"),
		"over throughput":    refusal(400, "ProvisionedThroughputExceededException"),
		"over account limit": refusal(400, "RequestLimitExceeded"),
		"replica conflict":   refusal(400, "ReplicatedWriteConflictException"),
		"internal error":     refusal(500, "InternalServerError"),
		"proxy error":        reply(502, "<html>Bad Gateway</html>"),
		"proxy limit":        reply(429, ""),
		"connection dropped": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"checksum mismatch":  reply(200, "{}", "X-Amz-Crc32", "1"),
		"body cut":           reply(200, "{}", "Content-Length", "100"),
		"JSON cut":           reply(200, `{"Item":{"pk":`),
		"body empty":         reply(200, ""),
		"refusal cut":        reply(400, `{"__type":"com.amazonaws.dynamodb.v20120810#ConditionalCheckFai`),
		"refusal empty":      reply(400, ""),
		"clock skewed": reply(400, `{"__type":"InvalidSignatureException"}`,
			"Date", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)),
	} {
		for method := range calls(nil) {
			t.Run(name+"/"+method, func(t *testing.T) {
				store, requests := storeOn(t, handler)
				expect(t, calls(store)[method](t.Context()), driver.ErrTransient)
				if got := requests.Load(); got != 1 {
					t.Errorf("got %d requests, want 1", got)
				}
			})
		}
	}
}

func TestPermanentFailuresNameTheirCause(t *testing.T) {
	for message, handler := range map[string]http.HandlerFunc{
		"check the IAM policy":    refusal(400, "AccessDeniedException"),
		"refused the credentials": refusal(400, "UnrecognizedClientException"),
		"as invalid":              refusal(400, "ValidationException"),
		"does not exist":          refusal(400, "ResourceNotFoundException"),
		"StatusCode: 404":         reply(404, "not DynamoDB"),
	} {
		store, _ := storeOn(t, handler)
		for _, call := range calls(store) {
			expectPermanent(t, call(t.Context()), message)
		}
	}
}

func TestCallsTimeOut(t *testing.T) {
	t.Parallel()
	store, _ := storeOn(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	var running sync.WaitGroup
	for method, call := range calls(store) {
		want := time.Second
		if readsAPage(method) {
			want = 5 * time.Second
		}
		running.Go(func() {
			start := time.Now()
			err := call(t.Context())
			took := time.Since(start)
			if !errors.Is(err, driver.ErrTransient) || took < want || took > want+3*time.Second {
				t.Errorf("%s: got %v after %v, want a transient error after %v", method, err, took, want)
			}
		})
	}
	running.Wait()
}

func TestCreateTableWaitsUntilActive(t *testing.T) {
	const keys = `"KeySchema":[{"AttributeName":"pk","KeyType":"HASH"},{"AttributeName":"sk","KeyType":"RANGE"}]`
	script := []http.HandlerFunc{
		refusal(500, "InternalServerError"),
		refusal(400, "ResourceNotFoundException"),
		refusal(400, "ResourceInUseException"),
		reply(200, `{"Table":{"TableStatus":"CREATING",`+keys+`}}`),
		reply(200, `{"Table":{"TableStatus":"ACTIVE",`+keys+`}}`),
	}
	var step atomic.Int64
	store, requests := storeOn(t, func(w http.ResponseWriter, r *http.Request) { script[step.Add(1)-1](w, r) })
	expect(t, store.CreateTable(t.Context()), nil)
	if got := requests.Load(); got != int64(len(script)) {
		t.Errorf("got %d requests, want %d", got, len(script))
	}
}

func TestCreateTableGivesUpOnABrokenServer(t *testing.T) {
	t.Parallel()
	store, _ := storeOn(t, refusal(500, "InternalServerError"))
	err := store.CreateTable(t.Context())
	expect(t, err, driver.ErrTransient)
	if !strings.Contains(err.Error(), "InternalServerError") {
		t.Errorf("got %v, want the server's error", err)
	}
}

func TestConcurrentCallersKeepTheirConnections(t *testing.T) {
	const callers = 64
	var connections sync.Map
	var dialled, arrived atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, known := connections.LoadOrStore(r.RemoteAddr, true); !known {
			dialled.Add(1)
		}
		_, _ = io.Copy(io.Discard, r.Body)
		// Hold each round until all of its callers have a connection.
		roundEnd := (arrived.Add(1) + callers - 1) / callers * callers
		for arrived.Load() < roundEnd && r.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		reply(200, "{}")(w, r)
	}))
	defer server.Close()
	withoutAWSConfig(t)
	store, err := dynamoconfig.Open(t.Context(), "table", server.URL)
	expect(t, err, nil)
	for range 4 {
		var running sync.WaitGroup
		for range callers {
			running.Go(func() {
				if err := store.Put(t.Context(), record); err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()
	}
	if got := dialled.Load(); got > 2*callers {
		t.Errorf("%d callers dialled %d times", callers, got)
	}
}
