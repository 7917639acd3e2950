package dynamostore

import (
	"context"
	"math"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/internal/store/dynamoitem"
	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// query reads one page of a partition.
func (s *Store) query[T any](
	ctx context.Context, query driver.Query, decode func(dynamoitem.Item) (T, error),
) (items []T, more bool, err error) {
	if err := storerules.CheckQuery(query); err != nil {
		return nil, false, err
	}
	input := &dynamodb.QueryInput{
		TableName:                 &s.table,
		ConsistentRead:            new(true),
		KeyConditionExpression:    new("pk = :pk"),
		ExpressionAttributeValues: dynamoitem.Item{":pk": dynamoitem.String(query.Partition)},
	}
	afterCondition := "pk = :pk AND sk > :after"
	if query.Descending {
		afterCondition = "pk = :pk AND sk < :after"
		input.ScanIndexForward = new(false)
	}
	// DynamoDB refuses to compare a key with the empty string.
	if query.After != "" {
		input.KeyConditionExpression = &afterCondition
		input.ExpressionAttributeValues[":after"] = dynamoitem.String(query.After)
	}
	if query.Limit > 0 && query.Limit < math.MaxInt32 {
		input.Limit = new(int32(query.Limit))
	}
	output, err := s.call(ctx, queryTimeout, s.client.Query, input)
	if err != nil {
		return nil, false, err
	}
	items = make([]T, len(output.Items))
	for i, item := range output.Items {
		if items[i], err = decode(item); err != nil {
			return nil, false, err
		}
	}
	return items, len(output.LastEvaluatedKey) > 0, nil
}

// Scan implements [driver.Store].
func (s *Store) Scan(ctx context.Context, after driver.Key) (driver.Scanned, error) {
	if err := storerules.CheckScan(after); err != nil {
		return driver.Scanned{}, err
	}
	input := &dynamodb.ScanInput{TableName: &s.table, ConsistentRead: new(true)}
	if after != (driver.Key{}) {
		input.ExclusiveStartKey = encodeKey(after)
	}
	output, err := s.call(ctx, queryTimeout, s.client.Scan, input)
	if err != nil {
		return driver.Scanned{}, err
	}
	var scanned driver.Scanned
	for _, item := range output.Items {
		if err := s.appendItem(&scanned, item); err != nil {
			return driver.Scanned{}, err
		}
	}
	if len(output.LastEvaluatedKey) > 0 {
		last, err := dynamoitem.Decode[keyItem](output.LastEvaluatedKey)
		if err != nil {
			return driver.Scanned{}, s.unreadable(output.LastEvaluatedKey, err)
		}
		scanned.Next = driver.Key(last)
	}
	return scanned, nil
}

// appendItem tells a counter from a record by the attribute n.
func (s *Store) appendItem(scanned *driver.Scanned, item dynamoitem.Item) error {
	if item["n"] != nil {
		counter, err := s.decodeKeyedCounter(item)
		scanned.Counters = append(scanned.Counters, counter)
		return err
	}
	record, err := s.decodeRecord(item)
	scanned.Records = append(scanned.Records, record)
	return err
}
