package main

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/dynamostore"
)

// meteredTable is a new DynamoDB table that holds the usual rules.
type meteredTable struct {
	endpoint, name string
	// admin and direct go around the proxy, so that setting up is not counted.
	admin  *codegen.Generator
	direct codegen.Store
	// store goes through the proxy.
	store codegen.Store
	proxy *dynamoproxy.Proxy
	meter *writeMeter
}

func withMeteredTable(ctx context.Context, use func(meteredTable) ([]row, error)) ([]row, error) {
	endpoint, stop, err := dynamotest.Start()
	if err != nil {
		return nil, err
	}
	defer stop()
	name, client := "codegen-bench-"+rand.Text(), dynamotest.Client(endpoint)
	direct := dynamostore.New(client, name)
	if err := direct.CreateTable(ctx); err != nil {
		return nil, err
	}
	// A server named by DYNAMODB_ENDPOINT outlives the run. A leftover table harms no later run.
	defer func() { _, _ = client.DeleteTable(ctx, &dynamodb.DeleteTableInput{TableName: &name}) }()

	table := meteredTable{endpoint: endpoint, name: name, direct: direct, meter: newWriteMeter()}
	if table.admin, err = withRules(ctx, direct); err != nil {
		return nil, err
	}
	if table.proxy, err = dynamoproxy.Start(endpoint, table.meter.observe); err != nil {
		return nil, err
	}
	defer table.proxy.Close()
	table.store = dynamostore.New(dynamotest.Client(table.proxy.URL), name)
	rows, err := use(table)
	return rows, errors.Join(err, table.meter.read().err)
}

// issue has one cold generator take codes one by one.
func (t meteredTable) issue(ctx context.Context, kind traffic, codes int) error {
	generator, err := newGenerator(t.store, nil)
	if err != nil {
		return err
	}
	return repeat(codes, kind.on(ctx, generator))
}
