package dynamostore

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	putCondition    = isAbsent + " OR (" + isKnownFormat + " AND " + revisionAttribute + " < :rev)"
	deleteCondition = isKnownFormat + " AND " + valueAttribute + " = :v"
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
	item := newItem(record.Key)
	item[revisionAttribute] = number(record.Revision)
	item[valueAttribute] = text(string(record.Value))
	_, err := call(ctx, s, itemTimeout, s.client.PutItem, &dynamodb.PutItemInput{
		TableName:                 &s.table,
		Item:                      item,
		ConditionExpression:       new(putCondition),
		ExpressionAttributeValues: attributes{":f": item[formatAttribute], ":rev": item[revisionAttribute]},
	})
	return err
}

// Delete implements [driver.Store].
func (s *Store) Delete(ctx context.Context, key driver.Key, value []byte) error {
	if err := storerules.CheckRecord(key, value); err != nil {
		return err
	}
	_, err := call(ctx, s, itemTimeout, s.client.DeleteItem, &dynamodb.DeleteItemInput{
		TableName:                 &s.table,
		Key:                       keyAttributes(key),
		ConditionExpression:       new(deleteCondition),
		ExpressionAttributeValues: attributes{":f": number(driver.FormatVersion), ":v": text(string(value))},
	})
	return err
}

// Query implements [driver.Store]. DynamoDB does not look past a full page, so
// more can be true when no record is left.
func (s *Store) Query(ctx context.Context, query driver.Query) (records []driver.Record, more bool, err error) {
	return queryItems(ctx, s, query, s.decodeRecord)
}

func (s *Store) decodeRecord(item attributes) (driver.Record, error) {
	r := s.readItem(item)
	record := driver.Record{Key: r.key(), Revision: r.number(revisionAttribute), Value: []byte(r.text(valueAttribute))}
	if err := r.err(); err != nil {
		return driver.Record{}, err
	}
	return record, nil
}
