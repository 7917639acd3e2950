package codegen

import (
	"context"
	"iter"
	"math"
	"slices"
	"strings"
)

// Rule returns the rule with an id, or ErrRuleNotFound.
func (g *Generator) Rule(ctx context.Context, id Int) (Rule, error) {
	return g.findRule(ctx, func(c *catalog) (*save, error) { return c.live(id) })
}

// RuleByCode returns the rule with a code, in any letter case, or ErrRuleNotFound.
func (g *Generator) RuleByCode(ctx context.Context, code string) (Rule, error) {
	return g.findRule(ctx, func(c *catalog) (*save, error) { return c.liveByCode(code) })
}

func (g *Generator) findRule(ctx context.Context, find func(*catalog) (*save, error)) (Rule, error) {
	var rule Rule
	err := g.withCatalog(ctx, func(_ context.Context, c *catalog) error {
		saved, err := find(c)
		if err == nil {
			rule = saved.Rule.clone()
		}
		return err
	})
	return rule, err
}

// Revision is one version of a rule. Its Updater and UpdateTime say who saved
// it and when.
type Revision struct {
	Rule
	// Deleted marks the version that deleted the rule.
	Deleted bool `json:"deleted"`
}

// RuleHistory returns every version of a rule, deleted or not, oldest first. It
// includes other rules that have had the same code, since they share counters.
func (g *Generator) RuleHistory(ctx context.Context, id Int) ([]Revision, error) {
	var history []Revision
	err := g.withCatalog(ctx, func(_ context.Context, c *catalog) error {
		if c.byID[id] == nil {
			return c.noSuchID(id)
		}
		saves, err := c.versions(c.byID[id].name.Code)
		for _, saved := range saves {
			history = append(history, Revision{saved.Rule.clone(), saved.Deleted})
		}
		return err
	})
	return history, err
}

// RuleFilter selects rules. A field that is left empty selects all.
type RuleFilter struct {
	// RuleName and RuleCode are substrings, in any letter case.
	RuleName string
	RuleCode string
	Status   *Status
}

// Rules returns the rules that match, newest first.
func (g *Generator) Rules(ctx context.Context, filter RuleFilter) ([]Rule, error) {
	rules, _, err := g.RulePage(ctx, filter, 0, math.MaxInt)
	return rules, err
}

// RulePage returns up to limit of the rules that match, after skipping the
// newest so many, and how many match in all.
func (g *Generator) RulePage(
	ctx context.Context, filter RuleFilter, skip, limit int,
) (rules []Rule, total int, err error) {
	rules = []Rule{}
	err = g.withCatalog(ctx, func(_ context.Context, c *catalog) error {
		for latest := range c.matching(filter) {
			total++
			if total <= skip || len(rules) >= limit {
				continue
			}
			saved, err := latest.load()
			if err != nil {
				return err
			}
			rules = append(rules, saved.Rule.clone())
		}
		return nil
	})
	return rules, total, err
}

// RuleSummary is what it takes to offer a rule in a list.
type RuleSummary struct {
	ID       Int    `json:"id"`
	RuleName string `json:"ruleName"`
	RuleCode string `json:"ruleCode"`
}

// RuleSummaries is [Generator.Rules] for callers that need only names. It is far
// cheaper, as it decodes and copies no segments.
func (g *Generator) RuleSummaries(ctx context.Context, filter RuleFilter) (summaries []RuleSummary, err error) {
	err = g.withCatalog(ctx, func(_ context.Context, c *catalog) error {
		summaries = make([]RuleSummary, 0, len(c.created))
		for latest := range c.matching(filter) {
			summaries = append(summaries, RuleSummary{latest.Rule.ID, latest.Rule.RuleName, latest.Rule.RuleCode})
		}
		return nil
	})
	return summaries, err
}

// matching yields the latest save of each rule that matches, newest rule first.
func (c *catalog) matching(filter RuleFilter) iter.Seq[*loggedSave] {
	return func(yield func(*loggedSave) bool) {
		for _, id := range slices.Backward(c.created) {
			if latest := c.byID[id]; !latest.Deleted && filter.matches(latest) && !yield(latest) {
				return
			}
		}
	}
}

func (f RuleFilter) matches(saved *loggedSave) bool {
	rule := &saved.Rule
	return (f.Status == nil || *f.Status == rule.Status) &&
		containsInAnyCase(rule.RuleName, f.RuleName) && containsInAnyCase(rule.RuleCode, f.RuleCode)
}

func containsInAnyCase(text, part string) bool {
	return part == "" || strings.Contains(strings.ToUpper(text), strings.ToUpper(part))
}
