package codegen

import (
	"context"
	"reflect"

	"github.com/codegen/codegen/internal/store/keyspace"
)

// CreateRule stores a new rule, and returns it with its id and defaults. A rule
// that takes the code of a deleted one carries on from its counters.
//
// It fails with ErrRuleExists if the code is in use. This and any other save
// fails with ErrMayRepeat if a code could be issued twice within the tenant.
// After ErrUnavailable, read the rule to learn whether the save took place.
func (g *Generator) CreateRule(ctx context.Context, rule Rule) (Rule, error) {
	rule.fillDefaults(&Rule{TimeZone: g.timeZone})
	return g.saveRule(ctx, func(c *catalog) (*save, error) {
		previous := c.latest(rule.RuleCode)
		if previous != nil && !previous.Deleted {
			return nil, ErrRuleExists.Errorf("ruleCode %s is taken by rule %d, as codes match without regard to case; "+
				"update that rule, or choose another code", rule.RuleCode, previous.Rule.ID)
		}
		rule.ID, rule.Creator, rule.CreateTime = c.highestID+1, g.actor, Int(g.now().UnixMilli())
		return &save{Rule: rule}, nil
	})
}

// UpdateRule changes a rule, and returns the result. The edit function gets a
// copy of the current rule, and runs again if another save comes first. It must
// not call the Generator. An edit that changes nothing makes no new version. If
// edit returns an error, nothing is saved, and UpdateRule returns that same error.
//
// To refuse a rule that has changed since it was read, have edit set Version to
// the one read: any other than the current gives ErrVersionConflict.
//
// Every process that can reach the store follows the edit within 5 s.
func (g *Generator) UpdateRule(ctx context.Context, id Int, edit func(*Rule) error) (Rule, error) {
	var unchanged *Rule
	var editErr error
	saved, err := g.saveRule(ctx, func(c *catalog) (*save, error) {
		current, err := c.live(id)
		if err != nil {
			return nil, err
		}
		rule := current.Rule.clone()
		if editErr = edit(&rule); editErr != nil {
			return nil, editErr
		}
		if err := rule.keepFixedFields(&current.Rule); err != nil {
			return nil, err
		}
		if reflect.DeepEqual(rule, current.Rule) {
			unchanged = &rule
			return nil, nil
		}
		return &save{Rule: rule}, nil
	})
	switch {
	case editErr != nil:
		return Rule{}, editErr
	case unchanged != nil:
		return *unchanged, nil
	}
	return saved, err
}

// keepFixedFields restores what an edit cannot set, and fills in what it left blank.
func (r *Rule) keepFixedFields(was *Rule) error {
	if r.Version != was.Version {
		return ErrVersionConflict.Errorf(
			"version is %d, but rule %s is now at version %d; read it again and repeat the edit",
			r.Version, was.RuleCode, was.Version)
	}
	if r.RuleCode != "" && keyspace.NormalizeCode(r.RuleCode) != keyspace.NormalizeCode(was.RuleCode) {
		return ErrBadRequest.Errorf(
			"ruleCode cannot be changed from %s, since counters follow it; create a new rule", was.RuleCode)
	}
	r.fillDefaults(was)
	r.ID, r.RuleCode = was.ID, was.RuleCode
	r.Creator, r.CreateTime, r.Updater, r.UpdateTime = was.Creator, was.CreateTime, was.Updater, was.UpdateTime
	return nil
}

// DeleteRule stops a rule from issuing codes. Its counters and history stay,
// and its idempotency keys still replay.
func (g *Generator) DeleteRule(ctx context.Context, id Int) error {
	_, err := g.saveRule(ctx, func(c *catalog) (*save, error) { return deletion(c, id) })
	return err
}

func deletion(c *catalog, id Int) (*save, error) {
	current, err := c.live(id)
	if err != nil {
		return nil, err
	}
	return &save{Rule: current.Rule, Deleted: true}, nil
}

// saveRule returns the rule of the save that draft returns, once it is committed.
func (g *Generator) saveRule(ctx context.Context, draft func(*catalog) (*save, error)) (Rule, error) {
	var saved *save
	err := g.withCatalog(ctx, func(ctx context.Context, c *catalog) error {
		return g.commitRule(ctx, c, func() (_ *save, err error) {
			saved, err = draft(c)
			return saved, err
		})
	})
	if saved == nil || err != nil {
		return Rule{}, err
	}
	return saved.Rule, nil
}

// commitRule proves and commits the save that draft returns, if it returns one.
func (g *Generator) commitRule(ctx context.Context, c *catalog, draft func() (*save, error)) error {
	return c.commit(ctx, func() (*save, error) {
		saved, err := draft()
		if saved == nil {
			return nil, err
		}
		saved.Rule.Updater, saved.Rule.UpdateTime = g.actor, Int(g.now().UnixMilli())
		if err = c.complete(ctx, saved); err == nil {
			saved.stamp, err = g.currentStamp(ctx)
		}
		return saved, err
	})
}
