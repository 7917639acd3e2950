// Package dynamorows is a [rowstore.Table] on DynamoDB. Every call is safe to
// repeat, so the SDK's retries stay on. It needs the IAM actions GetItem,
// PutItem, DeleteItem and Query.
package dynamorows

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

type attributes = map[string]types.AttributeValue

// Table is one DynamoDB table, as [Definition] describes it.
type Table struct {
	Client *dynamodb.Client
	Name   string
}

// Get implements [rowstore.Table].
func (t Table) Get(ctx context.Context, key rowstore.Key) (rowstore.Item, error) {
	output, err := t.Client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &t.Name, Key: keyAttributes(key), ConsistentRead: new(true)})
	if err != nil || len(output.Item) == 0 {
		return rowstore.Item{}, classify(err)
	}
	return decode(output.Item)
}

// Put implements [rowstore.Table].
func (t Table) Put(ctx context.Context, item rowstore.Item, oldTag string) error {
	condition, values := "attribute_not_exists("+PartitionKey+")", attributes{":own": text(item.Tag)}
	if oldTag != "" {
		condition, values[":old"] = tagAttribute+" = :old", text(oldTag)
	}
	_, err := t.Client.PutItem(ctx, &dynamodb.PutItemInput{
		TableName:                 &t.Name,
		Item:                      encode(item),
		ConditionExpression:       new(condition + " OR " + tagAttribute + " = :own"),
		ExpressionAttributeValues: values,
	})
	return classify(err)
}

// Delete implements [rowstore.Table].
func (t Table) Delete(ctx context.Context, key rowstore.Key) error {
	_, err := t.Client.DeleteItem(ctx, &dynamodb.DeleteItemInput{TableName: &t.Name, Key: keyAttributes(key)})
	return classify(err)
}

// Partition implements [rowstore.Table].
func (t Table) Partition(ctx context.Context, partition, after string, limit int) ([]rowstore.Item, bool, error) {
	input := &dynamodb.QueryInput{
		TableName:                 &t.Name,
		ConsistentRead:            new(true),
		KeyConditionExpression:    new(PartitionKey + " = :pk"),
		ExpressionAttributeValues: attributes{":pk": text(partition)},
		Limit:                     new(int32(limit)),
	}
	if after != "" {
		input.ExclusiveStartKey = keyAttributes(rowstore.Key{Partition: partition, Sort: after})
	}
	return query(ctx, t, input, decode)
}

// Entries implements [rowstore.Table].
func (t Table) Entries(ctx context.Context, within rowstore.Range) ([]rowstore.Entry, bool, error) {
	name, rank := IndexKeys(within.Index)
	return query(ctx, t, &dynamodb.QueryInput{
		TableName:                 &t.Name,
		IndexName:                 new(string(within.Index)),
		KeyConditionExpression:    new(name + " = :name AND " + rank + " BETWEEN :low AND :high"),
		ExpressionAttributeValues: attributes{":name": text(within.Name), ":low": text(within.From), ":high": text(within.To)},
		ScanIndexForward:          new(!within.Backward),
		Limit:                     new(int32(within.Limit)),
	}, func(item attributes) (rowstore.Entry, error) {
		return rowstore.Entry{Key: keyOf(item), Rank: textOf(item[rank]), Label: textOf(item[LabelAttribute])}, nil
	})
}

func query[T any](ctx context.Context, t Table, input *dynamodb.QueryInput, read func(attributes) (T, error)) ([]T, bool, error) {
	output, err := t.Client.Query(ctx, input)
	if err != nil {
		return nil, false, classify(err)
	}
	items := make([]T, len(output.Items))
	for i, item := range output.Items {
		if items[i], err = read(item); err != nil {
			return nil, false, err
		}
	}
	return items, len(output.LastEvaluatedKey) > 0, nil
}

func encode(item rowstore.Item) attributes {
	encoded := keyAttributes(item.Key)
	encoded[formatAttribute] = number(driver.FormatVersion)
	encoded[tagAttribute], encoded[valueAttribute] = text(item.Tag), text(string(item.Value))
	for index, spot := range item.Spots {
		name, rank := IndexKeys(index)
		encoded[name], encoded[rank] = text(spot.Name), text(spot.Rank)
	}
	if item.Label != "" {
		encoded[LabelAttribute] = text(item.Label)
	}
	if !item.Expires.IsZero() {
		encoded[ExpiresAttribute] = number(item.Expires.Unix())
	}
	return encoded
}

func decode(item attributes) (rowstore.Item, error) {
	format, known := item[formatAttribute].(*types.AttributeValueMemberN)
	if !known {
		return rowstore.Item{}, errors.New("an item in the workflows' table has no format version")
	}
	version, err := strconv.ParseInt(format.Value, 10, 64)
	if err == nil {
		err = storerules.CheckFormat(version)
	}
	return rowstore.Item{Key: keyOf(item), Tag: textOf(item[tagAttribute]), Value: []byte(textOf(item[valueAttribute]))}, err
}

func keyAttributes(key rowstore.Key) attributes {
	return attributes{PartitionKey: text(key.Partition), SortKey: text(key.Sort)}
}

func keyOf(item attributes) rowstore.Key {
	return rowstore.Key{Partition: textOf(item[PartitionKey]), Sort: textOf(item[SortKey])}
}

func text(value string) types.AttributeValue { return &types.AttributeValueMemberS{Value: value} }

func number(value int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(value, 10)}
}

func textOf(value types.AttributeValue) string {
	if member, ok := value.(*types.AttributeValueMemberS); ok {
		return member.Value
	}
	return ""
}

func classify(err error) error {
	if err == nil {
		return nil
	}
	if _, changed := errors.AsType[*types.ConditionalCheckFailedException](err); changed {
		return rowstore.ErrConflict
	}
	if retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool() {
		return &failure.Error{Class: failure.Throttled, Cause: failure.RateLimit, Reason: "the workflows' table is throttled", Detail: err}
	}
	if reply, replied := errors.AsType[*smithyhttp.ResponseError](err); replied && reply.HTTPStatusCode() == http.StatusBadRequest {
		return err
	}
	return &failure.Error{Class: failure.Transient, Cause: failure.Service, Reason: "the workflows' table is unavailable", Detail: err}
}
