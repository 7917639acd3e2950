package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

// measureFullCounter fills a counter that has the longest key, the longest
// numbers and the longest entries, by throttling the writes that would compact it.
func measureFullCounter(ctx context.Context) (rows []row, err error) {
	// The second is one of the rarer Chinese characters, which take 4 bytes.
	for _, character := range []string{"单", "𠮷"} {
		measured, err := withMeteredTable(ctx, func(table meteredTable) ([]row, error) {
			err := fillCounter(ctx, table, strings.Repeat("t", 64), strings.Repeat(character, 32))
			return []row{{
				what: fmt.Sprintf("DynamoDB, full counter item: tenant 64, rule code 32 x %d bytes", len(character)),
				ours: float64(table.meter.read().largestCounter), unit: " B", target: below(writeUnitBytes),
			}}, err
		})
		if err != nil {
			return nil, err
		}
		rows = append(rows, measured...)
	}
	return rows, nil
}

func fillCounter(ctx context.Context, table meteredTable, tenant, ruleCode string) error {
	if err := createWidestRule(ctx, table.admin, tenant, ruleCode); err != nil {
		return err
	}
	table.proxy.Inject(func(call dynamoproxy.Call) dynamoproxy.Fate {
		if strings.HasPrefix(call.Partition, keyspace.Ledgers) {
			return dynamoproxy.Fate{Fault: dynamoproxy.Throttle}
		}
		return dynamoproxy.Fate{}
	})
	// Each cold generator leases a block, which adds one entry.
	err := repeat(writeUnitBytes, func() error {
		generator, err := newGenerator(table.store, nil)
		if err == nil {
			generator, err = generator.ForTenant(tenant)
		}
		if err == nil {
			_, err = generator.Generate(ctx, codegen.Request{RuleCode: ruleCode})
		}
		return err
	})
	if errors.Is(err, codegen.ErrUnavailable) && table.proxy.Counts().Faults[dynamoproxy.Throttle] > 0 {
		return nil
	}
	return errors.Join(errors.New("the counter did not fill"), err)
}

// createWidestRule makes a rule whose entries need 3 bytes for their count and 2
// for the rule's version, and whose numbers have 18 significant digits.
func createWidestRule(ctx context.Context, admin *codegen.Generator, tenant, ruleCode string) error {
	admin, err := admin.ForTenant(tenant)
	if err != nil {
		return err
	}
	rule := ruletest.Rule(ruleCode, codegen.Leased, ruletest.Text("WIDE"), ruletest.Date("yyyyMMdd"),
		codegen.Sequence{
			ResetBy:    codegen.Day,
			PaddingLen: 18,
			StartAt:    new(codegen.Int(111_111_111_111_111_112)),
		})
	rule.LeaseSize = 1_000_000
	rule, err = admin.CreateRule(ctx, rule)
	for err == nil && rule.Version < 128 {
		rule, err = admin.UpdateRule(ctx, rule.ID, func(rule *codegen.Rule) error {
			rule.Remark = strconv.Itoa(int(rule.Version))
			return nil
		})
	}
	return err
}
