package dynamostore_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/testkit/generatortest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/dynamostore/dynamoconfig"
	"github.com/codegen/codegen/pkg/codegen/storetest"
)

var (
	key      = driver.Key{Partition: "p", Sort: "s"}
	record   = driver.Record{Key: key, Revision: 1, Value: []byte("value")}
	addition = driver.Addition{Entry: []byte("entry"), Count: 1, MaxFloor: 9, MaxN: 9, Capacity: 9}
)

func expect(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func expectPermanent(t *testing.T, err error, message string) {
	t.Helper()
	isOutcome := errors.Is(err, driver.ErrConditionFailed) || errors.Is(err, driver.ErrNoItem)
	if err == nil || !strings.Contains(err.Error(), message) || isOutcome || errors.Is(err, driver.ErrTransient) {
		t.Fatalf("got %v, want a permanent error that says %q", err, message)
	}
}

func TestConformance(t *testing.T) {
	empty := func(t *testing.T) codegen.Store {
		endpoint, table := dynamotest.NewTable(t)
		return dynamotest.Open(t, endpoint, table)
	}
	storetest.Run(t, empty)
	generatortest.Run(t, empty)
}

func TestCreateTableRace(t *testing.T) {
	endpoint := dynamotest.Endpoint(t)
	table := dynamotest.TableName(t, endpoint)
	store := dynamotest.Open(t, endpoint, table)
	expectPermanent(t, store.Put(t.Context(), record), table+`" does not exist`)
	var running sync.WaitGroup
	for i := range 8 {
		running.Go(func() {
			own := driver.Key{Partition: "p", Sort: strconv.Itoa(i)}
			err := errors.Join(store.CreateTable(t.Context()), store.CreateCounter(t.Context(), own, driver.Counter{}))
			if err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
}

func TestCreateTableRefusesOtherKeys(t *testing.T) {
	endpoint := dynamotest.Endpoint(t)
	table := dynamotest.TableName(t, endpoint)
	_, err := dynamotest.Client(endpoint).CreateTable(t.Context(), &dynamodb.CreateTableInput{
		TableName:   &table,
		BillingMode: types.BillingModePayPerRequest,
		AttributeDefinitions: []types.AttributeDefinition{
			{AttributeName: new("pk"), AttributeType: types.ScalarAttributeTypeS},
		},
		KeySchema: []types.KeySchemaElement{{AttributeName: new("pk"), KeyType: types.KeyTypeHash}},
	})
	expect(t, err, nil)
	expectPermanent(t, dynamotest.Open(t, endpoint, table).CreateTable(t.Context()), "exists with other keys")
}

func TestUnreadableItemsAreRefusedAndKept(t *testing.T) {
	later := strconv.Itoa(driver.FormatVersion + 1)
	for message, format := range map[string]types.AttributeValue{
		"format version 1":             &types.AttributeValueMemberN{Value: "1"},
		"format version " + later:      &types.AttributeValueMemberN{Value: later},
		"something other than codegen": nil,
	} {
		t.Run(message, func(t *testing.T) {
			ctx, zero := t.Context(), &types.AttributeValueMemberN{Value: "0"}
			endpoint, table := dynamotest.NewTable(t)
			// Apart from its format, this passes every condition of a record and of a counter.
			item := map[string]types.AttributeValue{
				"pk":     &types.AttributeValueMemberS{Value: key.Partition},
				"sk":     &types.AttributeValueMemberS{Value: key.Sort},
				"v":      &types.AttributeValueMemberS{Value: "value"},
				"rev":    zero,
				"n":      zero,
				"floor":  zero,
				"recent": &types.AttributeValueMemberL{},
			}
			if format != nil {
				item["f"] = format
			}
			_, err := dynamotest.Client(endpoint).PutItem(ctx, &dynamodb.PutItemInput{TableName: &table, Item: item})
			expect(t, err, nil)

			store := dynamotest.Open(t, endpoint, table)
			for method, call := range calls(store) {
				if method == "Get" || method == "Counter" || readsAPage(method) {
					expectPermanent(t, call(ctx), message)
				} else {
					expect(t, call(ctx), driver.ErrConditionFailed)
				}
			}
		})
	}
}

// withoutAWSConfig leaves the SDK no region, no keys and no metadata service.
func withoutAWSConfig(t *testing.T) {
	for _, name := range []string{
		"REGION", "DEFAULT_REGION", "PROFILE", "DEFAULT_PROFILE",
		"ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "ACCESS_KEY", "SECRET_KEY",
		"ENDPOINT_URL", "ENDPOINT_URL_DYNAMODB", "WEB_IDENTITY_TOKEN_FILE",
		"CONTAINER_CREDENTIALS_RELATIVE_URI", "CONTAINER_CREDENTIALS_FULL_URI",
	} {
		t.Setenv("AWS_"+name, "")
	}
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(t.TempDir(), "absent"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(t.TempDir(), "absent"))
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
}

func TestOpenOnALocalServer(t *testing.T) {
	var authorization atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		authorization.Store(r.Header.Get("Authorization"))
		reply(http.StatusOK, "{}")(w, r)
	}))
	defer server.Close()
	expectSignature := func(endpoint, keyID, region string) {
		t.Helper()
		authorization.Store("")
		store, err := dynamoconfig.Open(t.Context(), "table", endpoint)
		expect(t, err, nil)
		if authorization.Load() != "" {
			t.Error("Open sent a request")
		}
		expect(t, store.Put(t.Context(), record), nil)
		got, _ := authorization.Load().(string)
		if !strings.Contains(got, "="+keyID+"/") || !strings.Contains(got, region) {
			t.Errorf("got %q, want key %s and region %s", got, keyID, region)
		}
	}

	withoutAWSConfig(t)
	expectSignature(server.URL, "local", "us-east-1")
	t.Setenv("AWS_ENDPOINT_URL_DYNAMODB", server.URL)
	expectSignature("", "local", "us-east-1")
	t.Setenv("AWS_REGION", "eu-west-1")
	t.Setenv("AWS_ACCESS_KEY_ID", "configured")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "configured")
	expectSignature(server.URL, "configured", "eu-west-1")
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	withoutAWSConfig(t)
	for _, test := range []struct{ table, endpoint, message string }{
		{"", "http://127.0.0.1:8000", "table name is empty"},
		{"table", "localhost:8000", "must be a URL"},
		{"table", "127.0.0.1:8000", "must be a URL"},
		{"table", "", "set AWS_REGION"},
	} {
		_, err := dynamoconfig.Open(t.Context(), test.table, test.endpoint)
		expectPermanent(t, err, test.message)
	}
}
