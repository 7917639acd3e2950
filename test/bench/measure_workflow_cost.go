package main

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/rowstore/dynamorows"
)

// budget is the most that one order may cost, over both tables.
type budget struct{ calls, writeUnits, invocations float64 }

// measureCost counts all that reaches DynamoDB for 1,000 orders, their intake included.
func (l workload) measureCost(ctx context.Context) ([]row, error) {
	return withMeteredTable(ctx, func(codes meteredTable) ([]row, error) {
		direct, err := dynamotest.CreateRows(ctx, codes.endpoint, codes.name+"-rows")
		if err != nil {
			return nil, err
		}
		defer func() { _, _ = direct.Client.DeleteTable(ctx, &dynamodb.DeleteTableInput{TableName: &direct.Name}) }()
		items, indexes := newWriteMeter(), newIndexMeter()
		proxy, err := dynamoproxy.Start(codes.endpoint, func(call dynamoproxy.Call) {
			items.observe(call)
			indexes.observe(call)
		})
		if err != nil {
			return nil, err
		}
		defer proxy.Close()

		proxied := dynamorows.Table{Client: dynamotest.Client(proxy.URL), Name: direct.Name}
		w, err := l.start(ctx, fewOrders, proxied, codes.store)
		if err != nil {
			return nil, err
		}
		defer w.close()
		invocations := countCalls(w, func(call workflowtest.Call) bool { return call.Operation == workflowtest.Invoke })
		_, err = w.finish(ctx)

		perOrder := func(what string, total int, limit *target) row {
			return row{what: what, ours: float64(total) / fewOrders, target: limit}
		}
		rowCalls, codeCalls := proxy.Counts().Calls, codes.proxy.Counts().Calls
		itemUnits, indexUnits := items.read().writeUnits, indexes.writeUnits()
		codeUnits := codes.meter.read().writeUnits
		return []row{
			perOrder("DynamoDB calls per order", rowCalls+codeCalls, atMost(l.budget.calls)),
			perOrder("  to the workflows' table", rowCalls, nil),
			perOrder("  to the generator's table", codeCalls, nil),
			perOrder("write units per order", itemUnits+indexUnits+codeUnits, atMost(l.budget.writeUnits)),
			perOrder("  of the workflows' table", itemUnits, nil),
			perOrder("  of its indexes", indexUnits, nil),
			perOrder("  of the generator's table", codeUnits, nil),
			perOrder("generator invocations per order", int(invocations.Load()), atMost(l.budget.invocations)),
		}, cmp.Or(err, items.read().err, w.check(ctx))
	})
}
