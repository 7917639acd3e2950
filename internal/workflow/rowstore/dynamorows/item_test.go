package dynamorows_test

import (
	"context"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/codegen/codegen/internal/workflow/rowstore"
)

func parseItem(t *testing.T, attributes string) map[string]types.AttributeValue {
	t.Helper()
	item, err := attributevalue.UnmarshalMapJSON([]byte(`{"pk":{"S":"n"},"sk":{"S":"-"},` + attributes + `}`))
	if err != nil {
		t.Fatal(err)
	}
	return item
}

// The version is spelled out, so that this fails if it follows the generator's.
func TestItemsAreWrittenInFormatVersion2(t *testing.T) {
	plain := rowstore.Item{Key: rowstore.KeyOf("n"), Tag: "a", Value: []byte("1")}
	indexed := plain
	indexed.Label, indexed.Expires = "订单", time.Unix(4102444800, 0)
	indexed.Positions = map[rowstore.Index]rowstore.Position{
		rowstore.Queues: {Name: "q", Rank: "1~"},
		rowstore.Lists:  {Name: "l", Rank: "2~"},
	}
	const (
		common  = `"f":{"N":"2"},"tag":{"S":"a"},"v":{"S":"1"}`
		extras  = `"label":{"S":"订单"},"expires":{"N":"4102444800"}`
		indexes = `"queueName":{"S":"q"},"queueRank":{"S":"1~"},"listingName":{"S":"l"},"listingRank":{"S":"2~"}`
	)
	for want, item := range map[string]rowstore.Item{common: plain, common + "," + extras + "," + indexes: indexed} {
		table := newTable(t)
		if err := table.Put(t.Context(), item, ""); err != nil {
			t.Fatal(err)
		}
		stored, err := table.Client.Scan(t.Context(), &dynamodb.ScanInput{TableName: &table.Name})
		if err != nil {
			t.Fatal(err)
		}
		if len(stored.Items) != 1 || !reflect.DeepEqual(stored.Items[0], parseItem(t, want)) {
			t.Errorf("got %v, want an item with %s", stored.Items, want)
		}
	}
}

func TestUnreadableItemsAreRefused(t *testing.T) {
	table, key := newTable(t), rowstore.KeyOf("n")
	for attributes, message := range map[string]string{
		// A later format is named as such, even if it has other attributes.
		`"f":{"N":"3"}`: "format version 3, and this release reads the workflows' rows up to version 2: upgrade",
		`"f":{"N":"1"},"tag":{"S":"a"},"v":{"S":"1"}`: "format version 1, which no release has used",
		`"f":{"S":"2"},"tag":{"S":"a"},"v":{"S":"1"}`: `no format version: attribute "f"`,
		`"tag":{"S":"a"},"v":{"S":"1"}`:               `no format version: attribute "f"`,
		`"f":{"N":"2"},"v":{"S":"1"}`:                 `attribute "tag" is not a string`,
		`"f":{"N":"2"},"tag":{"S":""},"v":{"S":"1"}`:  `attribute "tag" is empty`,
		`"f":{"N":"2"},"tag":{"S":"a"}`:               `attribute "v" is not a string`,
		`"f":{"N":"2"},"tag":{"S":"a"},"v":{"N":"1"}`: `attribute "v" is not a string`,
	} {
		input := &dynamodb.PutItemInput{TableName: &table.Name, Item: parseItem(t, attributes)}
		if _, err := table.Client.PutItem(t.Context(), input); err != nil {
			t.Fatal(err)
		}
		_, getErr := table.Get(t.Context(), key)
		_, _, pageErr := table.Partition(t.Context(), key.Partition, "", 1)
		// If the item read as absent, Update would meet a conflict at every try, without end.
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		updateErr := rowstore.New[int](table, key).Update(ctx, func(*int) (bool, error) { return true, nil })
		cancel()
		for _, err := range []error{getErr, pageErr, updateErr} {
			if err == nil || !strings.Contains(err.Error(), message) {
				t.Errorf("%s gave %v, want %q", attributes, err, message)
			}
		}
	}
}
