// Package dynamotest gives tests and benchmarks a local DynamoDB: the pinned
// dynalite, or the server named by DYNAMODB_ENDPOINT. It never reads the user's
// AWS configuration.
package dynamotest

import (
	"context"
	"crypto/rand"
	"net/http"
	"sync"
	"testing"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/pkg/codegen/dynamostore"
)

const (
	region   = "us-east-1"
	dummyKey = "local"
)

// shared is the server of this test binary, and ends with it.
var shared struct {
	once     sync.Once
	endpoint string
	// stop keeps the server's pipe from being collected, which would end it.
	stop func()
	err  error
}

// Endpoint returns the URL of the server that all tests in this binary share.
// It fails the test if dynalite is needed and not installed.
func Endpoint(tb testing.TB) string {
	tb.Helper()
	shared.once.Do(func() { shared.endpoint, shared.stop, shared.err = Start() })
	if shared.err != nil {
		tb.Fatal(shared.err)
	}
	return shared.endpoint
}

// NewTable creates an empty table, which is deleted when the test ends.
func NewTable(tb testing.TB) (endpoint, table string) {
	tb.Helper()
	endpoint = Endpoint(tb)
	table = TableName(tb, endpoint)
	if err := Open(tb, endpoint, table).CreateTable(tb.Context()); err != nil {
		tb.Fatal(err)
	}
	return endpoint, table
}

// TableName returns an unused name. If the test creates a table with it, that
// table is deleted when the test ends.
func TableName(tb testing.TB, endpoint string) string {
	tb.Helper()
	table := "codegen-test-" + rand.Text()
	tb.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		// The table may never have been created, and a leftover harms no other test.
		_, _ = Client(endpoint).DeleteTable(ctx, &dynamodb.DeleteTableInput{TableName: &table})
	})
	return table
}

// Open returns a Store with connections of its own, as another process would
// have. The endpoint may be a proxy in front of the server.
func Open(tb testing.TB, endpoint, table string) *dynamostore.Store {
	tb.Helper()
	return dynamostore.New(Client(endpoint), table)
}

// Client returns an SDK client for the endpoint, with the keys and region of [Env].
func Client(endpoint string) *dynamodb.Client {
	return dynamodb.New(dynamodb.Options{
		BaseEndpoint: &endpoint,
		Region:       region,
		Credentials:  credentials.NewStaticCredentialsProvider(dummyKey, dummyKey, ""),
		HTTPClient: awshttp.NewBuildableClient().WithTransportOptions(func(transport *http.Transport) {
			transport.MaxIdleConnsPerHost = transport.MaxIdleConns
		}),
	})
}

// Env returns the variables, as NAME=value, that keep a child process away from
// real credentials and the metadata service. Append them to os.Environ().
func Env() []string {
	return []string{
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=" + dummyKey,
		"AWS_SECRET_ACCESS_KEY=" + dummyKey,
		"AWS_SESSION_TOKEN=",
		"AWS_REGION=" + region,
	}
}
