package codegen

import (
	"cmp"
	"context"
	"errors"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
)

// Advance moves a counter forward.
type Advance struct {
	RuleCode string `json:"ruleCode"`
	// Next is the number that the next request is to get.
	Next Int `json:"next"`
	// Reason holds 1 to 256 characters.
	Reason string `json:"reason"`
	// BizParams and BizDate choose the counter, as in a [Request].
	BizParams Params `json:"bizParams,omitzero"`
	BizDate   string `json:"bizDate,omitzero"`
}

// Advance records the numbers before Next as skipped, with who skipped them and
// why. It refuses to move a counter back, and is safe to repeat until a number is
// taken. Processes drop their leased blocks within 5 s.
func (g *Generator) Advance(ctx context.Context, advance Advance) error {
	req, err := checkRequest(&Request{BizParams: advance.BizParams, BizDate: advance.BizDate}, 1, g.now())
	if err = cmp.Or(err, checkReason(advance.Reason)); err != nil {
		return AsError(err)
	}
	return g.withCatalog(ctx, func(ctx context.Context, c *catalog) error {
		saved, err := c.liveByCode(advance.RuleCode)
		if err != nil {
			return err
		}
		s, err := g.sourceOfSave(saved, &req)
		if err != nil {
			return err
		}
		var check validate.Checker
		check.Between("next", int64(advance.Next), s.layout.terms.Lowest, s.last)
		if check.Failed() {
			return check.First()
		}
		stood, err := s.raise(ctx, int64(advance.Next)-1, allocator.Skipped, g.note(advance.Reason))
		if err == nil && stood >= int64(advance.Next) {
			return ErrBadRequest.Errorf("next is %d, but numbers up to %d have been issued or leased in period %s; "+
				"a counter only moves forward", advance.Next, stood, s.resetKey)
		}
		if err != nil {
			return err
		}
		s.alertIfDue(ctx)
		return c.dropLeases(ctx, saved)
	})
}

// note starts the record for numbers that are skipped or imported.
func (g *Generator) note(reason string) allocator.Request {
	return allocator.Request{Time: g.now().UnixMilli(), By: g.actor, Reason: reason}
}

// raise takes every number up to last, unless the counter is past it. It
// returns where the counter stood.
func (s *source) raise(ctx context.Context, last int64, kind allocator.Kind, note allocator.Request) (int64, error) {
	if err := s.rule.checkStore(ctx); err != nil {
		return 0, err
	}
	_, err := s.Prepare(ctx)
	if _, outdated := errors.AsType[*outdatedError](err); outdated {
		err = ErrVersionConflict.Errorf("rule %s has just been edited; try again", s.layout.rule.RuleCode)
	}
	if err != nil {
		return 0, err
	}
	for {
		state, err := s.supply.Counter.Read(ctx)
		if err != nil || state.N >= last {
			return state.N, err
		}
		// These numbers end exactly at last, so they fit only if the counter has not moved.
		note.Base, note.Count = state.N, last-state.N
		entry := allocator.Entry{Kind: kind, Version: s.supply.Version}
		err = s.supply.Counter.Account(ctx, s.rule.name, entry, note, last)
		if !errors.Is(err, allocator.ErrNoRoom) {
			return state.N, err
		}
	}
}

// dropLeases makes every process drop its leased numbers. It logs the rule again,
// since a block serves only the save that it was leased under.
func (c *catalog) dropLeases(ctx context.Context, saved *save) error {
	if saved.Rule.SeqStrategy != Leased {
		return nil
	}
	return c.renew(ctx, saved.Rule.RuleCode, func(*save) {})
}
