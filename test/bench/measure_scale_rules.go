package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

func newRuleJSON(prefix string, sample int) string {
	return fmt.Sprintf(`"ruleCode":"%s%d","ruleName":"new","segments":[`+
		`{"type":"PREFIX","value":"%[1]s%d-"},{"type":"SEQUENCE","resetBy":"GLOBAL","paddingLen":4}]`, prefix, sample)
}

func createdRule(_ *sizedService, sample int) string { return "{" + newRuleJSON("NEW", sample) + "}" }

func exportedRules(s *sizedService) string { return filepath.Join(s.directory, "rules.json") }

// A save is linear, as it is proved against every other rule.
var manyRules = dimension{
	unit: "rules", ordinary: 1000,
	fill: func(ctx context.Context, s *sizedService) error {
		return s.each(1, func(i int) error {
			rule := dailyRule(fmt.Sprint("RULE_", i), fmt.Sprintf("R%05d-", i), codegen.Strict)
			// Skip the proofs, to fill quickly. The probes' new rules are still proved against these.
			rule.AllowRepeats = true
			_, err := s.generator.CreateRule(ctx, rule)
			return err
		})
	},
	probes: []probe{
		route("get", flat, wire.GetRulePath, ofItem("ruleCode=RULE_%d")),
		route("history", flat, wire.RuleHistoryPath, ofOrdinal("id=%d")),
		// Its total counts the rules in memory, which is linear but a small part.
		route("a page of rules", 2*flat, wire.PageRulesPath, always("pageNo=3&pageSize=200")).withReads(flat),
		route("simple-list", linear, wire.ListRulesPath, always("")),
		command("rules list", linear, words("rules list")),
		command("rules export", linear, func(s *sizedService, _ int) []string {
			return []string{"rules", "export", "--output", exportedRules(s)}
		}),
		command("rules apply", linear, func(s *sizedService, _ int) []string {
			return []string{"rules", "apply", exportedRules(s)}
		}),
		// These come late: right after filling, only the service filled last has its rules in cache.
		route("generate", flat, wire.GeneratePath, ofItem(`{"ruleCode":"RULE_%d"}`)),
		route("parse", flat, wire.ParsePath, ofItem(`{"ruleCode":"RULE_%d","code":"R%05[1]d-202607150000000001"}`)),
		route("preview", flat, wire.PreviewPath, ofItem(`{"ruleCode":"RULE_%d"}`)),
		route("create", linear, wire.CreateRulePath, createdRule),
		route("update of the name", flat, wire.UpdateRulePath, ofOrdinal(`{"id":%d,"ruleName":"renamed"}`)),
		route("import", linear, wire.ImportPath, func(_ *sizedService, sample int) string {
			return fmt.Sprintf(`{"rule":{"id":%d,%s},"counters":[{"resetKey":"GLOBAL","last":7}]}`,
				1_000_000+sample, newRuleJSON("OLD", sample))
		}),
		route("delete", flat, wire.DeleteRulePath, ofOrdinal("id=%d")),
	},
}

// Each sample goes to another tenant.
var manyTenants = dimension{
	unit: "tenants", ordinary: 100,
	fill: func(ctx context.Context, s *sizedService) error {
		s.tenantOf = func(sample int) string { return fmt.Sprint("tenant-", s.pick(sample)) }
		return s.each(1, func(i int) error {
			tenant, err := s.generator.ForTenant(fmt.Sprint("tenant-", i))
			for n := 0; n < 10 && err == nil; n++ {
				_, err = tenant.CreateRule(ctx, dailyRule(fmt.Sprint("RULE_", n), fmt.Sprint("R", n), codegen.Strict))
			}
			return err
		})
	},
	probes: []probe{
		route("generate", flat, wire.GeneratePath, always(`{"ruleCode":"RULE_0","bizDate":"2026-07-15"}`)),
		route("a page of rules", flat, wire.PageRulesPath, always("")).withReads(flat),
		route("a page of the ledger", flat, wire.LedgerPath, always("ruleCode=RULE_0&resetKey=20260715")),
		route("create", flat, wire.CreateRulePath, createdRule),
	},
}
