// Package dynamo_test makes the checks of package release on DynamoDB tables. It needs dynalite.
package dynamo_test

import (
	"bytes"
	"context"
	"reflect"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/test/release"
)

type item = map[string]types.AttributeValue

// original passes a new table off as the one that the items were written in. A
// table's identity cannot be chosen, so without this every test would see a restore.
type original struct {
	codegen.Store
	identity string
}

func (o original) Identity(context.Context) (string, error) { return o.identity, nil }

func TestTheTableServes(t *testing.T) {
	recording := release.ReadRecording(t, release.TableAnswers)
	recording.CheckServes(t, original{restoredTable(t), recording.Identity})
}

func TestARestoredTableIsRecoveredByMargin(t *testing.T) {
	release.ReadRecording(t, release.TableAnswers).CheckRecoveryByMargin(t, restoredTable(t))
}

func TestARestoredTableIsRecoveredByMerge(t *testing.T) {
	recording := release.ReadRecording(t, release.TableAnswers)
	recording.CheckRecoveryByMerge(t, restoredTable(t), original{restoredTable(t), recording.Identity})
}

func TestTheWorkflowsFinishTheirTasks(t *testing.T) {
	release.CheckWorkflows(t, func(rows []byte) rowstore.Table {
		endpoint := dynamotest.Endpoint(t)
		name := dynamotest.TableName(t, endpoint)
		table, err := dynamotest.CreateRows(t.Context(), endpoint, name)
		must(t, err)
		load(t, name, rows)
		return table
	})
}

// During a deployment, functions of the last release read what the new ones write.
func TestItemsAreWrittenAsTheReleaseWroteThem(t *testing.T) {
	scanned, err := restoredTable(t).Scan(t.Context(), driver.Key{})
	must(t, err)
	endpoint, name := dynamotest.NewTable(t)
	store := dynamotest.Open(t, endpoint, name)
	for _, record := range scanned.Records {
		must(t, store.Put(t.Context(), record))
	}
	for _, counter := range scanned.Counters {
		must(t, store.CreateCounter(t.Context(), counter.Key, counter.Counter))
	}

	written, err := dynamotest.Client(endpoint).Scan(t.Context(), &dynamodb.ScanInput{TableName: &name})
	must(t, err)
	for _, released := range parse(t, release.Read(t, release.GeneratorTable)) {
		if !slices.ContainsFunc(written.Items, func(got item) bool { return reflect.DeepEqual(got, released) }) {
			t.Errorf("the item %v %v is not written as it was", released["pk"], released["sk"])
		}
	}
}

// restoredTable returns the generator's items in a new table, as a point-in-time recovery does.
func restoredTable(t *testing.T) codegen.Store {
	t.Helper()
	endpoint, name := dynamotest.NewTable(t)
	load(t, name, release.Read(t, release.GeneratorTable))
	return dynamotest.Open(t, endpoint, name)
}

func load(t *testing.T, table string, lines []byte) {
	t.Helper()
	client := dynamotest.Client(dynamotest.Endpoint(t))
	for _, parsed := range parse(t, lines) {
		_, err := client.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: &table, Item: parsed})
		must(t, err)
	}
}

func parse(t *testing.T, lines []byte) (items []item) {
	t.Helper()
	for line := range bytes.Lines(lines) {
		parsed, err := attributevalue.UnmarshalMapJSON(line)
		must(t, err)
		items = append(items, parsed)
	}
	return items
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
