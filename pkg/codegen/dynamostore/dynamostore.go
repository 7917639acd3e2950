// Package dynamostore is a [driver.Store] on one DynamoDB table, which any
// number of processes may share.
//
// Each Store method sends one request, with the SDK's retries off and a timeout
// of 1 second, or 5 for Query, Counters and Scan. The methods need the IAM
// actions GetItem, PutItem, DeleteItem, UpdateItem, Query and DescribeTable.
// Only a recovery needs Scan.
package dynamostore

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	itemTimeout  = time.Second
	queryTimeout = 5 * time.Second
	// The SDK keeps only 10 idle connections, so more callers than that would keep opening new ones.
	idleConnections = 256
)

// Store is safe for concurrent use.
type Store struct {
	client *dynamodb.Client
	table  string
}

var _ driver.Store = (*Store)(nil)

// New returns a Store on the table. The Store turns the client's retries off
// for its own calls only. For more than 10 concurrent callers, give the client
// [NewHTTPClient]. Package dynamoconfig does both from the default configuration.
func New(client *dynamodb.Client, table string) *Store {
	return &Store{client: client, table: table}
}

// NewHTTPClient returns the SDK's HTTP client, with enough idle connections for
// many concurrent callers.
func NewHTTPClient() *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTransportOptions(func(transport *http.Transport) {
		transport.MaxIdleConns = idleConnections
		transport.MaxIdleConnsPerHost = idleConnections
	})
}

// operation is a method of the DynamoDB client.
type operation[In, Out any] func(context.Context, *In, ...func(*dynamodb.Options)) (*Out, error)

// call sends one request, and reports a failure as [driver.Store] asks.
func (s *Store) call[In, Out any](
	ctx context.Context, timeout time.Duration, send operation[In, Out], input *In,
) (*Out, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	output, err := send(ctx, input, oneAttempt)
	if err != nil {
		return nil, s.classify(err)
	}
	return output, nil
}

// oneAttempt stops the SDK from resending a write whose reply was lost. The second
// copy would fail its condition, and the caller would believe that nothing was written.
func oneAttempt(options *dynamodb.Options) {
	options.Retryer = aws.NopRetryer{}
	options.RetryMaxAttempts = 0
	options.HTTPClient = bodyRequired{options.HTTPClient}
}

// bodyRequired rejects an empty 200 reply. DynamoDB never sends one, but a proxy
// can, and the SDK would read it as "written" or "no such item".
type bodyRequired struct{ dynamodb.HTTPClient }

func (c bodyRequired) Do(request *http.Request) (*http.Response, error) {
	response, err := c.HTTPClient.Do(request)
	if err == nil && response.StatusCode == http.StatusOK && response.Body == http.NoBody {
		return nil, errors.New("the reply is empty")
	}
	return response, err
}
