package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/pkg/codegen/dynamostore"
	"github.com/codegen/codegen/template-local/internal/assembly"
)

func (o *Options) createTables(ctx context.Context, functions []assembly.Function) error {
	tables, err := o.Template.Tables()
	if err != nil {
		return err
	}
	for _, f := range functions {
		name := cmp.Or(f.Environment[envname.Table], f.Environment[envname.WorkflowTable])
		hasName := func(table *dynamodb.CreateTableInput) bool { return *table.TableName == name }
		if name != "" && !slices.ContainsFunc(tables, hasName) {
			return fmt.Errorf("the template does not define the table %s; "+
				"synthesize a stage that has no existingTable or existingWorkflowTable", name)
		}
	}
	client := dynamotest.Client(o.DynamoDB)
	active := dynamodb.NewTableExistsWaiter(client, func(waiter *dynamodb.TableExistsWaiterOptions) {
		waiter.MinDelay, waiter.MaxDelay = 10*time.Millisecond, time.Second
	})
	for _, table := range tables {
		_, err := client.CreateTable(ctx, table)
		if _, exists := errors.AsType[*types.ResourceInUseException](err); err != nil && !exists {
			return err
		}
		if err := active.Wait(ctx, &dynamodb.DescribeTableInput{TableName: table.TableName}, time.Minute); err != nil {
			return err
		}
	}
	// The table exists by now, so this only refuses keys that the store cannot use.
	return dynamostore.New(client, o.Template.TableName).CreateTable(ctx)
}
