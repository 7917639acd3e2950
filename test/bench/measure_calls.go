package main

import "context"

const strictNumbers = 3000

// measureCalls counts all that one caller's process sends from a cold start:
// reading the rule, creating the counter, compactions and rule checks.
func measureCalls(ctx context.Context) (rows []row, err error) {
	for _, budget := range []struct {
		traffic
		calls float64
	}{{strictTraffic, 1.15}, {keyedTraffic, 2.15}} {
		measured, err := withMeteredTable(ctx, func(table meteredTable) ([]row, error) {
			err := table.issue(ctx, budget.traffic, strictNumbers)
			calls, billed := table.proxy.Counts().Calls, table.meter.read()
			what := "DynamoDB, " + budget.name + ": "
			return []row{
				{what: what + "calls per number", ours: float64(calls) / strictNumbers, target: atMost(budget.calls)},
				{what: what + "write units per number", ours: float64(billed.writeUnits) / strictNumbers},
				{
					what: what + "largest counter item",
					ours: float64(billed.largestCounter), unit: " B", target: below(writeUnitBytes),
				},
			}, err
		})
		if err != nil {
			return nil, err
		}
		rows = append(rows, measured...)
	}
	return rows, nil
}
