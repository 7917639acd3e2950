package dynamostore

import (
	"context"
	"math"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	inPartition  = PartitionKey + " = :pk"
	belowSortKey = inPartition + " AND " + SortKey + " < :after"
	afterSortKey = inPartition + " AND " + SortKey + " > :after"
)

func queryItems[T any](ctx context.Context, s *Store, query driver.Query, decode func(attributes) (T, error)) (items []T, more bool, err error) {
	if err := storerules.CheckQuery(query); err != nil {
		return nil, false, err
	}
	input := &dynamodb.QueryInput{
		TableName:                 &s.table,
		ConsistentRead:            new(true),
		KeyConditionExpression:    new(inPartition),
		ExpressionAttributeValues: attributes{":pk": text(query.Partition)},
	}
	beyond := afterSortKey
	if query.Descending {
		beyond, input.ScanIndexForward = belowSortKey, new(false)
	}
	// DynamoDB refuses to compare a key with the empty string.
	if query.After != "" {
		input.KeyConditionExpression = &beyond
		input.ExpressionAttributeValues[":after"] = text(query.After)
	}
	if query.Limit > 0 && query.Limit < math.MaxInt32 {
		input.Limit = new(int32(query.Limit))
	}
	output, err := call(ctx, s, queryTimeout, s.client.Query, input)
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
		input.ExclusiveStartKey = keyAttributes(after)
	}
	output, err := call(ctx, s, queryTimeout, s.client.Scan, input)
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
		last := itemReader{table: s.table, item: output.LastEvaluatedKey}
		scanned.Next = last.key()
		err = last.err()
	}
	return scanned, err
}

func (s *Store) appendItem(scanned *driver.Scanned, item attributes) error {
	if item[nAttribute] != nil {
		counter, err := s.decodeKeyedCounter(item)
		scanned.Counters = append(scanned.Counters, counter)
		return err
	}
	record, err := s.decodeRecord(item)
	scanned.Records = append(scanned.Records, record)
	return err
}
