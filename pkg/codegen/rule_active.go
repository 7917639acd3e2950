package codegen

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/store/keyspace"
)

// activeRule is one save of a rule, compiled and ready to issue codes.
type activeRule struct {
	engine *engine
	name   keyspace.Rule
	// position is the save's, in the tenant's log.
	position int64
	deleted  bool
	// earlier is as in [save.Earlier].
	earlier  int64
	stamp    stamp
	layout   *layout
	language func() (*automaton.Language, error)
	// used is set once the store is known to have marked the version as used.
	used atomic.Bool
	// clockSource serves the requests with no date or field, so that the text
	// around their numbers is built once a second at most.
	clockSource [1]atomic.Pointer[source]
	// hash spreads rules over the slots of the other sources.
	hash uint64
}

func (e *engine) activate(tenant string, saved *save) (*activeRule, error) {
	l, err := compile(saved.Rule.clone(), saved.terms)
	if err != nil {
		return nil, unusableRule(&saved.Rule, err)
	}
	return &activeRule{
		engine:   e,
		name:     keyspace.RuleNamed(tenant, saved.Rule.RuleCode),
		position: saved.Position,
		deleted:  saved.Deleted,
		earlier:  saved.Earlier,
		stamp:    saved.stamp,
		layout:   l,
		hash:     rand.Uint64(),
		language: sync.OnceValues(l.language),
	}, nil
}

// unusableRule is for a saved rule that this host cannot compile, as when it
// lacks the time zone.
func unusableRule(rule *Rule, err error) error {
	return ErrInternal.Errorf("rule %s cannot be used here: %v", rule.RuleCode, err)
}

func (r *activeRule) leases() bool { return r.layout.rule.SeqStrategy == Leased }

// checkOpen fails if the rule is deleted or disabled.
func (r *activeRule) checkOpen() error {
	switch rule := &r.layout.rule; {
	case r.deleted:
		return ruleNotFound(r.name.Tenant, rule.RuleCode)
	case rule.Status == Disabled:
		return ErrRuleDisabled.Errorf("rule %s is disabled; set its status to 0 to use it", rule.RuleCode)
	}
	return nil
}
