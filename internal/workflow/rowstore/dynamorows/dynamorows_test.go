package dynamorows_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/testkit/rowstest"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/rowstore/dynamorows"
)

func newTable(t *testing.T) dynamorows.Table {
	endpoint := dynamotest.Endpoint(t)
	table, err := dynamotest.CreateRows(t.Context(), endpoint, dynamotest.TableName(t, endpoint))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// faulty returns a table whose next calls meet the faults, with the SDK's retries but not its pauses.
func faulty(t *testing.T, faults ...dynamoproxy.Fault) (dynamorows.Table, *dynamoproxy.Proxy) {
	table := newTable(t)
	proxy, err := dynamoproxy.Start(dynamotest.Endpoint(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	proxy.Inject(func(dynamoproxy.Call) (fate dynamoproxy.Fate) {
		if len(faults) > 0 {
			fate.Fault, faults = faults[0], faults[1:]
		}
		return fate
	})
	table.Client = dynamodb.New(dynamotest.Client(proxy.URL).Options(), func(o *dynamodb.Options) {
		o.Retryer = retry.AddWithMaxBackoffDelay(retry.NewStandard(), time.Millisecond)
	})
	return table, proxy
}

func TestConformance(t *testing.T) {
	rowstest.Run(t, func(t *testing.T) rowstore.Table { return newTable(t) })
}

func TestAWriteThatTheSDKResendsIsNoConflict(t *testing.T) {
	table, proxy := faulty(t, dynamoproxy.ServerError, dynamoproxy.None, dynamoproxy.Disconnect)
	row := rowstore.New[int](table, rowstore.KeyOf("n"))
	if err := errors.Join(row.Save(t.Context()), row.Save(t.Context())); err != nil || proxy.Counts().Writes != 4 {
		t.Errorf("got %v after %d writes, want two that were each sent twice", err, proxy.Counts().Writes)
	}
}

func TestFailuresAreClassified(t *testing.T) {
	for fault, want := range map[dynamoproxy.Fault]failure.Class{
		dynamoproxy.Throttle:    failure.Throttled,
		dynamoproxy.ServerError: failure.Transient,
	} {
		table, _ := faulty(t, fault, fault, fault)
		_, err := table.Get(t.Context(), rowstore.KeyOf("n"))
		if err == nil || failure.Of(err).Class != want || strings.Contains(err.Error(), table.Name) {
			t.Errorf("%s gave %v, want the class %d", fault, err, want)
		}
	}
	absent := dynamorows.Table{Client: dynamotest.Client(dynamotest.Endpoint(t)), Name: "absent"}
	_, err := absent.Get(t.Context(), rowstore.KeyOf("n"))
	if err == nil || failure.Of(err).Cause != failure.Internal {
		t.Errorf("an absent table gave %v", err)
	}
}
