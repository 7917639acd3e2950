package dynamostore

import (
	"context"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/codegen/codegen/internal/store/dynamoitem"
	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	addUpdate    = "ADD n :count SET recent = list_append(recent, :entries)"
	addCondition = isKnownFormat +
		" AND NOT contains(recent, :entry)" +
		" AND floor <= :maxFloor" +
		" AND n <= :maxN" +
		" AND size(recent) < :capacity"
	raiseCondition = isAbsent + " OR (" + isKnownFormat + " AND n < :n)"
	trimCondition  = isKnownFormat + " AND floor = :oldFloor"
)

// Counter implements [driver.Store].
func (s *Store) Counter(ctx context.Context, key driver.Key) (driver.Counter, error) {
	item, err := s.getItem(ctx, key)
	if err != nil {
		return driver.Counter{}, err
	}
	return s.decodeCounter(item)
}

// Counters implements [driver.Store]. As with Query, it can report more when no
// counter is left.
func (s *Store) Counters(ctx context.Context, query driver.Query) ([]driver.KeyedCounter, bool, error) {
	return s.query(ctx, query, s.decodeKeyedCounter)
}

// CreateCounter implements [driver.Store].
func (s *Store) CreateCounter(ctx context.Context, key driver.Key, counter driver.Counter) error {
	return s.putCounter(ctx, key, counter, isAbsent, nil)
}

// RaiseCounter implements [driver.Store].
func (s *Store) RaiseCounter(ctx context.Context, key driver.Key, counter driver.Counter) error {
	values := dynamoitem.Item{":f": dynamoitem.Number(driver.FormatVersion), ":n": dynamoitem.Number(counter.N)}
	return s.putCounter(ctx, key, counter, raiseCondition, values)
}

func (s *Store) putCounter(
	ctx context.Context, key driver.Key, counter driver.Counter, condition string, values dynamoitem.Item,
) error {
	if err := storerules.CheckKey(key); err != nil {
		return err
	}
	item, err := attributevalue.MarshalMap(counterItem{
		Partition: key.Partition,
		Sort:      key.Sort,
		Format:    driver.FormatVersion,
		Start:     &counter.Start,
		N:         counter.N,
		Floor:     counter.Floor,
		// A nil slice would be stored as NULL, to which Add could not append.
		Recent: append(dynamoitem.BinaryList{}, counter.Recent...),
	})
	if err != nil {
		return err
	}
	_, err = s.call(ctx, itemTimeout, s.client.PutItem, &dynamodb.PutItemInput{
		TableName:                 &s.table,
		Item:                      item,
		ConditionExpression:       &condition,
		ExpressionAttributeValues: values,
	})
	return err
}

// Add implements [driver.Store].
//
// The test server dynalite compares entries as UTF-8 text. It therefore refuses an
// entry that differs from one in Recent only in bytes that are not valid UTF-8.
func (s *Store) Add(ctx context.Context, key driver.Key, addition driver.Addition) (driver.Counter, error) {
	if err := storerules.CheckKey(key); err != nil {
		return driver.Counter{}, err
	}
	entry := &types.AttributeValueMemberB{Value: addition.Entry}
	output, err := s.call(ctx, itemTimeout, s.client.UpdateItem, &dynamodb.UpdateItemInput{
		TableName:           &s.table,
		Key:                 encodeKey(key),
		UpdateExpression:    new(addUpdate),
		ConditionExpression: new(addCondition),
		ExpressionAttributeValues: dynamoitem.Item{
			":f":        dynamoitem.Number(driver.FormatVersion),
			":count":    dynamoitem.Number(addition.Count),
			":entry":    entry,
			":entries":  &types.AttributeValueMemberL{Value: []types.AttributeValue{entry}},
			":maxFloor": dynamoitem.Number(addition.MaxFloor),
			":maxN":     dynamoitem.Number(addition.MaxN),
			":capacity": dynamoitem.Number(int64(addition.Capacity)),
		},
		ReturnValues: types.ReturnValueAllNew,
	})
	if err != nil {
		return driver.Counter{}, err
	}
	return s.decodeCounter(output.Attributes)
}

// Trim implements [driver.Store].
func (s *Store) Trim(ctx context.Context, key driver.Key, trimming driver.Trimming) error {
	if err := storerules.CheckTrimming(key, trimming); err != nil {
		return err
	}
	_, err := s.call(ctx, itemTimeout, s.client.UpdateItem, &dynamodb.UpdateItemInput{
		TableName:           &s.table,
		Key:                 encodeKey(key),
		UpdateExpression:    new(trimUpdate(trimming.Entries)),
		ConditionExpression: new(trimCondition),
		ExpressionAttributeValues: dynamoitem.Item{
			":f":        dynamoitem.Number(driver.FormatVersion),
			":oldFloor": dynamoitem.Number(trimming.OldFloor),
			":newFloor": dynamoitem.Number(trimming.NewFloor),
		},
	})
	return err
}

// trimUpdate names the elements from last to first, because dynalite shifts the
// list after each removal. DynamoDB accepts any order.
func trimUpdate(entries int) string {
	elements := make([]string, entries)
	for i := range elements {
		elements[i] = "recent[" + strconv.Itoa(entries-1-i) + "]"
	}
	return "SET floor = :newFloor REMOVE " + strings.Join(elements, ", ")
}

func (s *Store) decodeCounter(item dynamoitem.Item) (driver.Counter, error) {
	keyed, err := s.decodeKeyedCounter(item)
	return keyed.Counter, err
}

func (s *Store) decodeKeyedCounter(item dynamoitem.Item) (driver.KeyedCounter, error) {
	stored, err := s.decode[counterItem](item)
	if err != nil {
		return driver.KeyedCounter{}, err
	}
	return driver.KeyedCounter{
		Key:    driver.Key{Partition: stored.Partition, Sort: stored.Sort},
		Start:  aws.ToInt64(stored.Start),
		N:      stored.N,
		Floor:  stored.Floor,
		Recent: stored.Recent,
	}, nil
}
