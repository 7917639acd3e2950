package dynamotest

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/internal/workflow/rowstore/dynamorows"
)

// CreateRows creates a table for the workflows, and waits until it is active.
func CreateRows(ctx context.Context, endpoint, name string) (dynamorows.Table, error) {
	table := dynamorows.Table{Client: Client(endpoint), Name: name}
	if _, err := table.Client.CreateTable(ctx, dynamorows.Definition(name)); err != nil {
		return table, err
	}
	waiter := dynamodb.NewTableExistsWaiter(table.Client, func(options *dynamodb.TableExistsWaiterOptions) {
		options.MinDelay, options.MaxDelay = 10*time.Millisecond, 100*time.Millisecond
	})
	return table, waiter.Wait(ctx, &dynamodb.DescribeTableInput{TableName: &name}, startTimeout)
}
