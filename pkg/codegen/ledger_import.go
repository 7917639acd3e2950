package codegen

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
)

// MaxImportedCounters is the most that one Import may hold.
const MaxImportedCounters = 1000

// maxImportedID takes any snowflake id, and leaves room for the rules created after it.
const maxImportedID = math.MaxInt64 - math.MaxInt32

// Import is a rule from another system, with where its counters stopped.
type Import struct {
	// Rule keeps its ID, Creator and CreateTime.
	Rule     Rule              `json:"rule"`
	Deleted  bool              `json:"deleted"`
	Counters []ImportedCounter `json:"counters"`
	// DryRun checks all and changes nothing.
	DryRun bool `json:"dryRun"`
}

// ImportedCounter is the last number that was given out in a period.
type ImportedCounter struct {
	ResetKey string `json:"resetKey"`
	Last     Int    `json:"last"`
}

// ImportResult says what an Import changed, or would.
type ImportResult struct {
	Created bool `json:"created"`
	// Raised counts the counters that moved.
	Raised int `json:"raised"`
}

// Import creates a rule under its own id, and records its counters' numbers as
// issued, so that numbering carries on above them. It is safe to repeat, and to
// split over calls: a rule that has the id and the code already is left as it
// is, and no counter moves back. If only one of the two is taken, it fails with
// ErrRuleExists.
func (g *Generator) Import(ctx context.Context, in Import) (ImportResult, error) {
	var check validate.Checker
	check.Between("rule.id", int64(in.Rule.ID), 1, maxImportedID)
	check.Text("rule.creator", in.Rule.Creator, 0, limits.AuthorLength)
	check.That(len(in.Counters) <= MaxImportedCounters,
		"counters holds %d; the limit is %d", len(in.Counters), MaxImportedCounters)
	for i, counter := range in.Counters {
		check.Prefix = fmt.Sprintf("counters[%d].", i)
		check.That(isResetKey(counter.ResetKey),
			"resetKey is %.32q; it must be like GLOBAL, 2026, 202607 or 20260715", counter.ResetKey)
		check.Between("last", int64(counter.Last), 0, maxNumber)
	}
	if check.Failed() {
		return ImportResult{}, AsError(check.First())
	}

	var result ImportResult
	err := g.withCatalog(ctx, func(ctx context.Context, c *catalog) error {
		saved, created, err := g.importRule(ctx, c, &in)
		if err != nil {
			return err
		}
		result.Created = created
		result.Raised, err = g.importCounters(ctx, saved, &in)
		if err != nil || in.DryRun || saved.Deleted {
			return err
		}
		if in.Deleted {
			return g.commitRule(ctx, c, func() (*save, error) { return deletion(c, saved.Rule.ID) })
		}
		// This is done even if no counter moved, as an earlier try may have died just here.
		if len(in.Counters) > 0 {
			return c.dropLeases(ctx, saved)
		}
		return nil
	})
	return result, err
}

func (g *Generator) importRule(ctx context.Context, c *catalog, in *Import) (saved *save, created bool, err error) {
	rule := in.Rule
	rule.fillDefaults(&Rule{TimeZone: g.timeZone})
	rule.CreateTime = cmp.Or(rule.CreateTime, Int(g.now().UnixMilli()))
	draft := func() (*save, error) {
		byID, byCode := c.byID[rule.ID], c.latest(rule.RuleCode)
		created = false
		switch {
		case byID != nil && byID.name.Code == keyspace.NormalizeCode(rule.RuleCode):
			saved, err = byID.load()
			return nil, err
		case byID != nil:
			return nil, ErrRuleExists.Errorf("id %d is taken by rule %s; import into a tenant of its own",
				rule.ID, byID.Rule.RuleCode)
		case byCode != nil:
			return nil, ErrRuleExists.Errorf("ruleCode %s is taken by rule %d; import into a tenant of its own",
				rule.RuleCode, byCode.Rule.ID)
		}
		saved, created = &save{Rule: rule}, true
		return saved, nil
	}
	if !in.DryRun {
		err = g.commitRule(ctx, c, draft)
		return saved, created, err
	}
	_, err = draft()
	if err == nil && created {
		err = c.complete(ctx, saved)
	}
	return saved, created, err
}

func (g *Generator) importCounters(ctx context.Context, saved *save, in *Import) (int, error) {
	rule, err := g.activate(g.tenant, saved)
	if err != nil {
		return 0, err
	}
	if len(in.Counters) > 0 && rule.layout.ownCounters > 0 {
		return 0, ErrBadRequest.Errorf("counters cannot be imported for a rule whose fields have their own")
	}
	var raised atomic.Int64
	raising, ctx := errgroup.WithContext(ctx)
	raising.SetLimit(parallelCalls)
	for _, counter := range in.Counters {
		raising.Go(func() error {
			last := int64(counter.Last)
			s := rule.sourceIn(&frame{layout: rule.layout, resetKey: counter.ResetKey, counterID: noOwnCounter})
			next, err := s.nextInStore(ctx)
			// After a recovery by margin, the lost store may have had this import and
			// issued the numbers above it, so the margin is skipped here too.
			margin, _ := s.margin()
			if err != nil || next > min(last+margin, maxNumber) {
				return err
			}
			raised.Add(1)
			if in.DryRun {
				return nil
			}
			_, err = s.raise(ctx, last, allocator.Imported, g.note("imported"))
			if err == nil && margin > 0 {
				_, err = s.raise(ctx, min(last+margin, maxNumber), allocator.Skipped, g.note(marginReason))
			}
			return err
		})
	}
	err = raising.Wait()
	return int(raised.Load()), err
}
