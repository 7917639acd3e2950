package dynamostore

import (
	"context"
	"fmt"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Names count towards an item's size, and a counter must fit one write unit of
// 1 KB. Expressions use them as they are, so none may be a reserved word.
const (
	formatAttribute   = "f"
	valueAttribute    = "v"
	revisionAttribute = "rev"
	startAttribute    = "s"
	nAttribute        = "n"
	floorAttribute    = "floor"
	recentAttribute   = "recent"
)

const (
	isAbsent = "attribute_not_exists(" + PartitionKey + ")"
	// isKnownFormat holds for an item that exists and that this release may change.
	isKnownFormat = formatAttribute + " = :f"
)

type attributes = map[string]types.AttributeValue

func text(value string) types.AttributeValue {
	return &types.AttributeValueMemberS{Value: value}
}

func number(value int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(value, 10)}
}

func list(values ...types.AttributeValue) types.AttributeValue {
	return &types.AttributeValueMemberL{Value: values}
}

func keyAttributes(key driver.Key) attributes {
	return attributes{PartitionKey: text(key.Partition), SortKey: text(key.Sort)}
}

func newItem(key driver.Key) attributes {
	item := keyAttributes(key)
	item[formatAttribute] = number(driver.FormatVersion)
	return item
}

func (s *Store) getItem(ctx context.Context, key driver.Key) (attributes, error) {
	if err := storerules.CheckKey(key); err != nil {
		return nil, err
	}
	output, err := call(ctx, s, itemTimeout, s.client.GetItem, &dynamodb.GetItemInput{
		TableName:      &s.table,
		Key:            keyAttributes(key),
		ConsistentRead: new(true),
	})
	if err != nil {
		return nil, err
	}
	if len(output.Item) == 0 {
		return nil, driver.ErrNoItem
	}
	return output.Item, nil
}

// itemReader takes attributes from an item, and keeps the first problem.
type itemReader struct {
	table   string
	item    attributes
	problem error
}

func (s *Store) readItem(item attributes) *itemReader {
	r := &itemReader{table: s.table, item: item}
	if version := r.number(formatAttribute); r.problem == nil {
		r.problem = storerules.CheckFormat(version)
	}
	return r
}

func (r *itemReader) text(name string) string {
	if value, ok := r.item[name].(*types.AttributeValueMemberS); ok {
		return value.Value
	}
	r.reject(name, "a string")
	return ""
}

func (r *itemReader) number(name string) int64 {
	if value, ok := r.item[name].(*types.AttributeValueMemberN); ok {
		if parsed, err := strconv.ParseInt(value.Value, 10, 64); err == nil {
			return parsed
		}
	}
	r.reject(name, "a 64-bit integer")
	return 0
}

func (r *itemReader) binaries(name string) [][]byte {
	elements, ok := r.item[name].(*types.AttributeValueMemberL)
	if !ok {
		r.reject(name, "a list")
		return nil
	}
	values := make([][]byte, len(elements.Value))
	for i, element := range elements.Value {
		value, ok := element.(*types.AttributeValueMemberB)
		if !ok {
			r.reject(name, "a list of binary values")
			return nil
		}
		values[i] = value.Value
	}
	return values
}

func (r *itemReader) reject(name, want string) {
	if r.problem == nil {
		r.problem = fmt.Errorf("attribute %q is not %s: something other than codegen wrote it", name, want)
	}
}

func (r *itemReader) key() driver.Key {
	return driver.Key{Partition: r.text(PartitionKey), Sort: r.text(SortKey)}
}

func (r *itemReader) err() error {
	if r.problem == nil {
		return nil
	}
	key := r.key()
	return fmt.Errorf("DynamoDB table %q, item %q %q: %w", r.table, key.Partition, key.Sort, r.problem)
}
