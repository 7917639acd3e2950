package dynamorows

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"

	"github.com/codegen/codegen/internal/store/dynamoitem"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// formatVersion numbers the layout of the workflows' items and of the JSON in
// them. It is independent of the version of the generator's table.
const formatVersion = 2

// rowItem is a [rowstore.Item] as the table holds it. An item that is in an
// index also has the two attributes that [IndexKeys] names.
type rowItem struct {
	Partition string `dynamodbav:"pk"`
	Sort      string `dynamodbav:"sk"`
	Format    int64  `dynamodbav:"f"`
	Tag       string `dynamodbav:"tag"`
	Value     string `dynamodbav:"v"`
	Label     string `dynamodbav:"label,omitempty"`
	Expires   *int64 `dynamodbav:"expires,omitempty"`
}

type keyItem struct {
	Partition string `dynamodbav:"pk"`
	Sort      string `dynamodbav:"sk"`
}

func encodeKey(key rowstore.Key) dynamoitem.Item {
	return dynamoitem.Item{PartitionKey: dynamoitem.String(key.Partition), SortKey: dynamoitem.String(key.Sort)}
}

func encodeItem(item rowstore.Item) (dynamoitem.Item, error) {
	row := rowItem{
		Partition: item.Key.Partition,
		Sort:      item.Key.Sort,
		Format:    formatVersion,
		Tag:       item.Tag,
		Value:     string(item.Value),
		Label:     item.Label,
	}
	if !item.Expires.IsZero() {
		row.Expires = new(item.Expires.Unix())
	}
	encoded, err := attributevalue.MarshalMap(row)
	if err != nil {
		return nil, err
	}
	for index, position := range item.Positions {
		name, rank := IndexKeys(index)
		encoded[name], encoded[rank] = dynamoitem.String(position.Name), dynamoitem.String(position.Rank)
	}
	return encoded, nil
}

// decodeItem fills in the key, the tag and the value, which are all that a reader uses.
func decodeItem(item dynamoitem.Item) (rowstore.Item, error) {
	if err := checkFormat(item); err != nil {
		return rowstore.Item{}, unreadable(item, err)
	}
	row, err := dynamoitem.Decode[rowItem](item)
	if err != nil {
		return rowstore.Item{}, unreadable(item, err)
	}
	// Callers take an item with no tag to be absent, and would try to create it for ever.
	if row.Tag == "" {
		return rowstore.Item{}, unreadable(item, errors.New(`attribute "tag" is empty`))
	}
	key := rowstore.Key{Partition: row.Partition, Sort: row.Sort}
	return rowstore.Item{Key: key, Tag: row.Tag, Value: []byte(row.Value)}, nil
}

// decodeEntry reads what an index holds of an item.
func decodeEntry(item dynamoitem.Item, rankAttribute string) (rowstore.Entry, error) {
	key, keyErr := dynamoitem.Decode[keyItem](item)
	rank, rankErr := dynamoitem.Attribute[string](item, rankAttribute)
	if err := cmp.Or(keyErr, rankErr); err != nil {
		return rowstore.Entry{}, unreadable(item, err)
	}
	// The label is optional. A damaged one is ignored too, because an error here
	// would keep workers from every other row in the queue.
	label, _ := dynamoitem.Attribute[string](item, LabelAttribute)
	return rowstore.Entry{Key: rowstore.Key(key), Rank: rank, Label: label}, nil
}

func checkFormat(item dynamoitem.Item) error {
	version, err := dynamoitem.Attribute[int64](item, "f")
	switch {
	case err != nil:
		return fmt.Errorf("it has no format version: %w", err)
	case version > formatVersion:
		return fmt.Errorf("it has format version %d, and this release reads the workflows' rows up to version %d: "+
			"upgrade codegen", version, formatVersion)
	case version < formatVersion:
		return fmt.Errorf("it has format version %d, which no release has used and this one would misread: "+
			"start with a new table", version)
	}
	return nil
}

// unreadable says which item caused an error.
func unreadable(item dynamoitem.Item, cause error) error {
	key, _ := dynamoitem.Decode[keyItem](item) // DynamoDB stores no item without its key.
	return fmt.Errorf("the workflows' table, item %q %q: %w", key.Partition, key.Sort, cause)
}
