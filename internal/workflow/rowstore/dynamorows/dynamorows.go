// Package dynamorows is a [rowstore.Table] on DynamoDB. Every call is safe to
// repeat, so the SDK's retries stay on. It needs the IAM actions GetItem,
// PutItem, DeleteItem and Query.
package dynamorows

import (
	"context"
	"errors"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/store/dynamoitem"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// Table is one DynamoDB table, as [Definition] describes it.
type Table struct {
	Client *dynamodb.Client
	Name   string
}

// Get implements [rowstore.Table].
func (t Table) Get(ctx context.Context, key rowstore.Key) (rowstore.Item, error) {
	output, err := t.Client.GetItem(ctx, &dynamodb.GetItemInput{
		TableName:      &t.Name,
		Key:            encodeKey(key),
		ConsistentRead: new(true),
	})
	if err != nil || len(output.Item) == 0 {
		return rowstore.Item{}, classify(err)
	}
	return decodeItem(output.Item)
}

// Put implements [rowstore.Table].
func (t Table) Put(ctx context.Context, item rowstore.Item, oldTag string) error {
	encoded, err := encodeItem(item)
	if err != nil {
		return err
	}
	// Accepting the item's own tag lets the SDK resend a write whose reply was lost.
	condition := "attribute_not_exists(pk) OR tag = :own"
	values := dynamoitem.Item{":own": dynamoitem.String(item.Tag)}
	if oldTag != "" {
		condition = "tag = :old OR tag = :own"
		values[":old"] = dynamoitem.String(oldTag)
	}
	_, err = t.Client.PutItem(ctx, &dynamodb.PutItemInput{
		TableName:                 &t.Name,
		Item:                      encoded,
		ConditionExpression:       &condition,
		ExpressionAttributeValues: values,
	})
	return classify(err)
}

// Delete implements [rowstore.Table].
func (t Table) Delete(ctx context.Context, key rowstore.Key) error {
	_, err := t.Client.DeleteItem(ctx, &dynamodb.DeleteItemInput{TableName: &t.Name, Key: encodeKey(key)})
	return classify(err)
}

// Partition implements [rowstore.Table].
func (t Table) Partition(ctx context.Context, partition, after string, limit int) ([]rowstore.Item, bool, error) {
	input := &dynamodb.QueryInput{
		TableName:                 &t.Name,
		ConsistentRead:            new(true),
		KeyConditionExpression:    new("pk = :pk"),
		ExpressionAttributeValues: dynamoitem.Item{":pk": dynamoitem.String(partition)},
		Limit:                     new(int32(limit)),
	}
	if after != "" {
		input.ExclusiveStartKey = encodeKey(rowstore.Key{Partition: partition, Sort: after})
	}
	return t.query(ctx, input, decodeItem)
}

// Entries implements [rowstore.Table].
func (t Table) Entries(ctx context.Context, within rowstore.Range) ([]rowstore.Entry, bool, error) {
	name, rank := IndexKeys(within.Index)
	input := &dynamodb.QueryInput{
		TableName:              &t.Name,
		IndexName:              new(string(within.Index)),
		KeyConditionExpression: new(name + " = :name AND " + rank + " BETWEEN :low AND :high"),
		ExpressionAttributeValues: dynamoitem.Item{
			":name": dynamoitem.String(within.Name),
			":low":  dynamoitem.String(within.From),
			":high": dynamoitem.String(within.To),
		},
		ScanIndexForward: new(!within.Backward),
		Limit:            new(int32(within.Limit)),
	}
	return t.query(ctx, input, func(item dynamoitem.Item) (rowstore.Entry, error) { return decodeEntry(item, rank) })
}

// query reads one page.
func (t Table) query[T any](
	ctx context.Context, input *dynamodb.QueryInput, decode func(dynamoitem.Item) (T, error),
) (items []T, more bool, err error) {
	output, err := t.Client.Query(ctx, input)
	if err != nil {
		return nil, false, classify(err)
	}
	items = make([]T, len(output.Items))
	for i, item := range output.Items {
		if items[i], err = decode(item); err != nil {
			return nil, false, err
		}
	}
	return items, len(output.LastEvaluatedKey) > 0, nil
}

// classify turns an SDK error into one that tells a task whether to try again.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if _, changed := errors.AsType[*types.ConditionalCheckFailedException](err); changed {
		return rowstore.ErrConflict
	}
	if retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool() {
		return &failure.Error{
			Class:  failure.Throttled,
			Cause:  failure.RateLimit,
			Reason: "the workflows' table is throttled",
			Detail: err,
		}
	}
	// Any other 400, such as for a missing table or a denied action, would come again.
	reply, replied := errors.AsType[*smithyhttp.ResponseError](err)
	if replied && reply.HTTPStatusCode() == http.StatusBadRequest {
		return err
	}
	return &failure.Error{
		Class:  failure.Transient,
		Cause:  failure.Service,
		Reason: "the workflows' table is unavailable",
		Detail: err,
	}
}
