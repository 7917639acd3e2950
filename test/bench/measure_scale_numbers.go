package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

// fillingCallers is many, so that they share the embedded store's commits and fill it quickly.
const fillingCallers = 1000

// The embedded store holds these, since the one in memory sorts all its counters for each query.
var manyCounters = dimension{
	unit: "own counters", ordinary: 10_000, embedded: true,
	fill: fillShops,
	probes: []probe{
		route("generate", flat, wire.GeneratePath, ofItem(`{"ruleCode":"SHOP","bizParams":{"shop":"%06d"}}`)),
		route("preview", flat, wire.PreviewPath, ofItem(`{"ruleCode":"SHOP","bizParams":{"shop":"%06d"}}`)),
		route("void", flat, wire.VoidPath,
			ofItem(`{"ruleCode":"SHOP","code":"%06d000001","reason":"measured"}`)),
		route("advance", flat, wire.AdvancePath,
			ofItem(`{"ruleCode":"SHOP","bizParams":{"shop":"%06d"},"next":100000,"reason":"measured"}`)),
		route("a page of the ledger", flat, wire.LedgerPath,
			always("ruleCode=SHOP&resetKey=GLOBAL&limit=100")).withReads(flat),
		route("the first page of counters", flat, wire.PageCountersPath,
			always("ruleCode=SHOP&pageSize=200")).withReads(flat),
		route("a later page of counters", flat, wire.PageCountersPath,
			always("ruleCode=SHOP&pageSize=200&pageNo=20")).withReads(flat),
		route("a page after any counter", flat, wire.PageCountersPath,
			ofItem("ruleCode=SHOP&pageSize=200&after=GLOBAL%%23%06d")).withReads(flat),
		route("audit of one counter", flat, wire.AuditPath, ofItem("ruleCode=SHOP&resetKey=GLOBAL&counterId=%06d")),
		route("audit", linear, wire.AuditPath, always("ruleCode=SHOP&resetKey=GLOBAL")),
		command("counters", linear, words("counters SHOP")),
		command("audit", linear, words("audit SHOP")),
		command("ledger --code", flat, words("ledger SHOP --code 000000000001")),
		command("backup", linear, func(s *sizedService, sample int) []string {
			return []string{"backup", backupFile(s, sample)}
		}),
		{name: "codegen recover", growth: linear, run: recoverBackup},
	},
}

func backupFile(s *sizedService, sample int) string {
	return filepath.Join(s.directory, fmt.Sprint("backup-", sample))
}

// recoverBackup restores a copy of the first backup. Copying is a small part of the time.
func recoverBackup(ctx context.Context, s *sizedService, _ int) error {
	backup, err := os.ReadFile(backupFile(s, 0))
	if err != nil {
		return err
	}
	restored, err := os.MkdirTemp(s.directory, "restored-")
	if err == nil {
		err = os.WriteFile(filepath.Join(restored, boltstore.FileName), backup, 0o600)
	}
	if err == nil {
		_, err = outputOf(isolated(ctx, s.binary, "recover", "--data", restored, "--margin", "10"))
	}
	return err
}

// fillShops gives a strict number to each shop that a probe picks, and a lease,
// which is cheaper to store, to every shop.
func fillShops(ctx context.Context, s *sizedService) error {
	issue := func(shop int) error {
		params := codegen.Params{"shop": fmt.Sprintf("%06d", shop)}
		_, err := s.generator.Generate(ctx, codegen.Request{RuleCode: "SHOP", BizParams: params})
		return err
	}
	shop := codegen.BizField{Field: "shop", Length: 6, OwnCounter: true}
	rule := ruletest.Rule("SHOP", codegen.Strict, shop, ruletest.Sequence(6, codegen.Global))
	rule, err := s.generator.CreateRule(ctx, rule)
	for sample := 0; sample < maxProbeSamples && err == nil; sample++ {
		err = issue(s.pick(sample))
	}
	if err != nil {
		return err
	}
	switchTo := func(strategy codegen.Strategy) error {
		_, err := s.generator.UpdateRule(ctx, rule.ID, func(rule *codegen.Rule) error {
			rule.SeqStrategy = strategy
			return nil
		})
		return err
	}
	return errors.Join(switchTo(codegen.Leased), s.each(fillingCallers, issue), switchTo(codegen.Strict))
}

var manyKeys = dimension{
	unit: "keys", ordinary: 100_000,
	fill: func(ctx context.Context, s *sizedService) error {
		rule := ruletest.Rule("KEYED", codegen.Strict, ruletest.Sequence(8, codegen.Global))
		if _, err := s.generator.CreateRule(ctx, rule); err != nil {
			return err
		}
		return s.each(1, func(i int) error {
			request := codegen.Request{RuleCode: "KEYED", IdempotencyKey: fmt.Sprint("key-", i)}
			_, err := s.generator.Generate(ctx, request)
			return err
		})
	},
	probes: []probe{
		route("generate with a new key", flat, wire.GeneratePath,
			ofItem(`{"ruleCode":"KEYED","idempotencyKey":"new-%d"}`)),
		route("batch with a new key", flat, wire.BatchPath,
			ofItem(`{"ruleCode":"KEYED","idempotencyKey":"batch-%d","count":100}`)),
		route("replay", flat, wire.GeneratePath, ofItem(`{"ruleCode":"KEYED","idempotencyKey":"key-%d"}`)),
		route("lookup", flat, wire.LookupPath,
			ofItem(`{"ruleCode":"KEYED","idempotencyKey":"key-%d"}`)).withReads(flat),
		route("void", flat, wire.VoidPath, ofOrdinal(`{"ruleCode":"KEYED","code":"%08d","reason":"measured"}`)),
		route("a page of the ledger", flat, wire.LedgerPath,
			ofOrdinal("ruleCode=KEYED&resetKey=GLOBAL&from=%d")).withReads(flat),
		route("audit", linear, wire.AuditPath, always("ruleCode=KEYED&resetKey=GLOBAL")),
		command("ledger --number", flat, words("ledger KEYED --number 54321")),
	},
}
