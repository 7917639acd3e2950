package dynamostore

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/internal/store/dynamoitem"
	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	putCondition    = isAbsent + " OR (" + isKnownFormat + " AND rev < :rev)"
	deleteCondition = isKnownFormat + " AND v = :v"
)

// Get implements [driver.Store].
func (s *Store) Get(ctx context.Context, key driver.Key) ([]byte, error) {
	item, err := s.getItem(ctx, key)
	if err != nil {
		return nil, err
	}
	record, err := s.decodeRecord(item)
	return record.Value, err
}

// Put implements [driver.Store].
func (s *Store) Put(ctx context.Context, record driver.Record) error {
	if err := storerules.CheckRecord(record.Key, record.Value); err != nil {
		return err
	}
	item, err := attributevalue.MarshalMap(recordItem{
		Partition: record.Key.Partition,
		Sort:      record.Key.Sort,
		Format:    driver.FormatVersion,
		Revision:  record.Revision,
		Value:     string(record.Value),
	})
	if err != nil {
		return err
	}
	_, err = s.call(ctx, itemTimeout, s.client.PutItem, &dynamodb.PutItemInput{
		TableName:                 &s.table,
		Item:                      item,
		ConditionExpression:       new(putCondition),
		ExpressionAttributeValues: dynamoitem.Item{":f": item["f"], ":rev": item["rev"]},
	})
	return err
}

// Delete implements [driver.Store].
func (s *Store) Delete(ctx context.Context, key driver.Key, value []byte) error {
	if err := storerules.CheckRecord(key, value); err != nil {
		return err
	}
	_, err := s.call(ctx, itemTimeout, s.client.DeleteItem, &dynamodb.DeleteItemInput{
		TableName:           &s.table,
		Key:                 encodeKey(key),
		ConditionExpression: new(deleteCondition),
		ExpressionAttributeValues: dynamoitem.Item{
			":f": dynamoitem.Number(driver.FormatVersion),
			":v": dynamoitem.String(string(value)),
		},
	})
	return err
}

// Query implements [driver.Store]. DynamoDB does not look past a full page, so
// more can be true when no record is left.
func (s *Store) Query(ctx context.Context, query driver.Query) (records []driver.Record, more bool, err error) {
	return s.query(ctx, query, s.decodeRecord)
}

func (s *Store) decodeRecord(item dynamoitem.Item) (driver.Record, error) {
	stored, err := s.decode[recordItem](item)
	if err != nil {
		return driver.Record{}, err
	}
	key := driver.Key{Partition: stored.Partition, Sort: stored.Sort}
	return driver.Record{Key: key, Revision: stored.Revision, Value: []byte(stored.Value)}, nil
}
