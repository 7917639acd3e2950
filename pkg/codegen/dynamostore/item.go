package dynamostore

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/internal/store/dynamoitem"
	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// recordItem is a [driver.Record] as the table holds it.
type recordItem struct {
	Partition string `dynamodbav:"pk"`
	Sort      string `dynamodbav:"sk"`
	Format    int64  `dynamodbav:"f"`
	Revision  int64  `dynamodbav:"rev"`
	Value     string `dynamodbav:"v"`
}

// counterItem is a [driver.Counter] as the table holds it. The names are short
// because they count towards the item's size, which must fit one write unit of 1 KB.
type counterItem struct {
	Partition string `dynamodbav:"pk"`
	Sort      string `dynamodbav:"sk"`
	Format    int64  `dynamodbav:"f"`
	// Start is always written, but the format lets it be absent for 0.
	Start  *int64                `dynamodbav:"s,omitempty"`
	N      int64                 `dynamodbav:"n"`
	Floor  int64                 `dynamodbav:"floor"`
	Recent dynamoitem.BinaryList `dynamodbav:"recent"`
}

// keyItem is the key of either kind of item.
type keyItem struct {
	Partition string `dynamodbav:"pk"`
	Sort      string `dynamodbav:"sk"`
}

// Expressions use the attributes' names as they are, so none may be a reserved word of DynamoDB.
const (
	isAbsent = "attribute_not_exists(pk)"
	// isKnownFormat holds for an item that exists and that this release may change.
	isKnownFormat = "f = :f"
)

func encodeKey(key driver.Key) dynamoitem.Item {
	return dynamoitem.Item{PartitionKey: dynamoitem.String(key.Partition), SortKey: dynamoitem.String(key.Sort)}
}

func (s *Store) getItem(ctx context.Context, key driver.Key) (dynamoitem.Item, error) {
	if err := storerules.CheckKey(key); err != nil {
		return nil, err
	}
	output, err := s.call(ctx, itemTimeout, s.client.GetItem, &dynamodb.GetItemInput{
		TableName:      &s.table,
		Key:            encodeKey(key),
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

// decode checks the format version first, so that an item from a later release
// is reported as that, and not as damaged.
func (s *Store) decode[T recordItem | counterItem](item dynamoitem.Item) (decoded T, err error) {
	version, err := dynamoitem.Attribute[int64](item, "f")
	if err == nil {
		err = storerules.CheckFormat(version)
	}
	if err == nil {
		decoded, err = dynamoitem.Decode[T](item)
	}
	if err != nil {
		return decoded, s.unreadable(item, err)
	}
	return decoded, nil
}

// unreadable says which item caused an error.
func (s *Store) unreadable(item dynamoitem.Item, cause error) error {
	key, _ := dynamoitem.Decode[keyItem](item) // If the key is what is damaged, the cause says so.
	return fmt.Errorf("DynamoDB table %q, item %q %q: %w", s.table, key.Partition, key.Sort, cause)
}
