package dynamostore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// The table's key attributes. Both are strings, and the table has no index.
const (
	PartitionKey = "pk"
	SortKey      = "sk"
)

const (
	tableCallTimeout = 5 * time.Second
	creationTimeout  = 2 * time.Minute
	// creationFailures is how many transient failures CreateTable tolerates.
	creationFailures = 8
	firstPoll        = 10 * time.Millisecond
	longestPoll      = time.Second
)

// CreateTable creates the table with on-demand billing if it is absent, and
// waits up to 2 minutes until it can be used. Any number of processes may call
// it at once. It refuses an existing table with other keys, and gives up on a
// server that refuses connections after about 2 seconds. It needs the IAM action
// DescribeTable, and CreateTable if the table is absent.
func (s *Store) CreateTable(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, creationTimeout)
	defer cancel()
	failures := 0
	for pause := firstPoll; ; pause = min(2*pause, longestPoll) {
		ready, err := s.checkOrRequestTable(ctx)
		if ready {
			return nil
		}
		if err != nil {
			failures++
			if failures > creationFailures || !errors.Is(err, driver.ErrTransient) {
				return err
			}
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("%w: DynamoDB table %q is not active yet: %w", driver.ErrTransient, s.table, ctx.Err())
		}
	}
}

// checkOrRequestTable reports whether the table can be used. If it is absent, it starts to create it.
func (s *Store) checkOrRequestTable(ctx context.Context) (ready bool, err error) {
	input := &dynamodb.DescribeTableInput{TableName: &s.table}
	described, err := s.call(ctx, tableCallTimeout, s.client.DescribeTable, input)
	if _, absent := errors.AsType[*types.ResourceNotFoundException](err); absent {
		return false, s.requestTable(ctx)
	}
	if err != nil || described.Table == nil {
		return false, err
	}
	status := described.Table.TableStatus
	if status != types.TableStatusActive && status != types.TableStatusUpdating {
		return false, nil
	}
	if !hasSchema(described.Table) {
		return false, fmt.Errorf("DynamoDB table %q exists with other keys than the strings %s and %s: "+
			"choose another table name", s.table, PartitionKey, SortKey)
	}
	return true, nil
}

func (s *Store) requestTable(ctx context.Context) error {
	_, err := s.call(ctx, tableCallTimeout, s.client.CreateTable, &dynamodb.CreateTableInput{
		TableName:   &s.table,
		BillingMode: types.BillingModePayPerRequest,
		AttributeDefinitions: []types.AttributeDefinition{
			{AttributeName: new(PartitionKey), AttributeType: types.ScalarAttributeTypeS},
			{AttributeName: new(SortKey), AttributeType: types.ScalarAttributeTypeS},
		},
		KeySchema: []types.KeySchemaElement{
			{AttributeName: new(PartitionKey), KeyType: types.KeyTypeHash},
			{AttributeName: new(SortKey), KeyType: types.KeyTypeRange},
		},
	})
	if _, lostRace := errors.AsType[*types.ResourceInUseException](err); lostRace {
		return nil
	}
	return err
}

// hasSchema reports whether both keys have our names, and are strings.
func hasSchema(table *types.TableDescription) bool {
	roles := map[string]types.KeyType{}
	for _, element := range table.KeySchema {
		roles[*element.AttributeName] = element.KeyType
	}
	for _, attribute := range table.AttributeDefinitions {
		if attribute.AttributeType != types.ScalarAttributeTypeS {
			delete(roles, *attribute.AttributeName)
		}
	}
	return roles[PartitionKey] == types.KeyTypeHash && roles[SortKey] == types.KeyTypeRange
}
