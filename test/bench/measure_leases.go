package main

import "context"

const leasedCodes = 1_000_000

func measureLeaseWrites(ctx context.Context) ([]row, error) {
	return withMeteredTable(ctx, func(table meteredTable) ([]row, error) {
		err := table.issue(ctx, leasedTraffic, leasedCodes)
		return []row{{
			what: "DynamoDB, leased: writes per code, over a million",
			ours: float64(table.proxy.Counts().Writes) / leasedCodes, target: atMost(0.001),
		}}, err
	})
}
