package dynamostore

import (
	"context"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	addUpdate = "ADD " + nAttribute + " :count" +
		" SET " + recentAttribute + " = list_append(" + recentAttribute + ", :entries)"
	addCondition = isKnownFormat +
		" AND NOT contains(" + recentAttribute + ", :entry)" +
		" AND " + floorAttribute + " <= :maxFloor" +
		" AND " + nAttribute + " <= :maxN" +
		" AND size(" + recentAttribute + ") < :capacity"
	raiseCondition = isAbsent + " OR (" + isKnownFormat + " AND " + nAttribute + " < :n)"
	trimCondition  = isKnownFormat + " AND " + floorAttribute + " = :oldFloor"
)

// Counter implements [driver.Store].
func (s *Store) Counter(ctx context.Context, key driver.Key) (driver.Counter, error) {
	item, err := s.getItem(ctx, key)
	if err != nil {
		return driver.Counter{}, err
	}
	return s.decodeCounter(item)
}

// Counters implements [driver.Store]. As with Query, more can be true when no
// counter is left.
func (s *Store) Counters(ctx context.Context, query driver.Query) (counters []driver.KeyedCounter, more bool, err error) {
	return queryItems(ctx, s, query, s.decodeKeyedCounter)
}

// CreateCounter implements [driver.Store].
func (s *Store) CreateCounter(ctx context.Context, key driver.Key, counter driver.Counter) error {
	return s.putCounter(ctx, key, counter, isAbsent, nil)
}

// RaiseCounter implements [driver.Store].
func (s *Store) RaiseCounter(ctx context.Context, key driver.Key, counter driver.Counter) error {
	return s.putCounter(ctx, key, counter, raiseCondition, attributes{":f": number(driver.FormatVersion), ":n": number(counter.N)})
}

func (s *Store) putCounter(ctx context.Context, key driver.Key, counter driver.Counter, condition string, values attributes) error {
	if err := storerules.CheckKey(key); err != nil {
		return err
	}
	recent := make([]types.AttributeValue, len(counter.Recent))
	for i, entry := range counter.Recent {
		recent[i] = &types.AttributeValueMemberB{Value: entry}
	}
	item := newItem(key)
	item[startAttribute] = number(counter.Start)
	item[nAttribute] = number(counter.N)
	item[floorAttribute] = number(counter.Floor)
	item[recentAttribute] = list(recent...)
	_, err := call(ctx, s, itemTimeout, s.client.PutItem, &dynamodb.PutItemInput{
		TableName:                 &s.table,
		Item:                      item,
		ConditionExpression:       &condition,
		ExpressionAttributeValues: values,
	})
	return err
}

// Add implements [driver.Store].
//
// dynalite compares entries as UTF-8 text. On it, an entry that differs from one
// in Recent only in bytes that are not valid UTF-8 fails the condition.
func (s *Store) Add(ctx context.Context, key driver.Key, addition driver.Addition) (driver.Counter, error) {
	if err := storerules.CheckKey(key); err != nil {
		return driver.Counter{}, err
	}
	entry := &types.AttributeValueMemberB{Value: addition.Entry}
	output, err := call(ctx, s, itemTimeout, s.client.UpdateItem, &dynamodb.UpdateItemInput{
		TableName:           &s.table,
		Key:                 keyAttributes(key),
		UpdateExpression:    new(addUpdate),
		ConditionExpression: new(addCondition),
		ExpressionAttributeValues: attributes{
			":f":        number(driver.FormatVersion),
			":count":    number(addition.Count),
			":entry":    entry,
			":entries":  list(entry),
			":maxFloor": number(addition.MaxFloor),
			":maxN":     number(addition.MaxN),
			":capacity": number(int64(addition.Capacity)),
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
	_, err := call(ctx, s, itemTimeout, s.client.UpdateItem, &dynamodb.UpdateItemInput{
		TableName:           &s.table,
		Key:                 keyAttributes(key),
		UpdateExpression:    new(trimUpdate(trimming.Entries)),
		ConditionExpression: new(trimCondition),
		ExpressionAttributeValues: attributes{
			":f":        number(driver.FormatVersion),
			":oldFloor": number(trimming.OldFloor),
			":newFloor": number(trimming.NewFloor),
		},
	})
	return err
}

// trimUpdate names the elements from last to first, because dynalite shifts the
// list after each removal. DynamoDB accepts any order.
func trimUpdate(entries int) string {
	elements := make([]string, entries)
	for i := range elements {
		elements[i] = recentAttribute + "[" + strconv.Itoa(entries-1-i) + "]"
	}
	return "SET " + floorAttribute + " = :newFloor REMOVE " + strings.Join(elements, ", ")
}

func (s *Store) decodeCounter(item attributes) (driver.Counter, error) {
	keyed, err := s.decodeKeyedCounter(item)
	return keyed.Counter, err
}

func (s *Store) decodeKeyedCounter(item attributes) (driver.KeyedCounter, error) {
	r := s.readItem(item)
	counter := driver.Counter{N: r.number(nAttribute), Floor: r.number(floorAttribute), Recent: r.binaries(recentAttribute)}
	if item[startAttribute] != nil {
		counter.Start = r.number(startAttribute)
	}
	keyed := driver.KeyedCounter{Key: r.key(), Counter: counter}
	if err := r.err(); err != nil {
		return driver.KeyedCounter{}, err
	}
	return keyed, nil
}
