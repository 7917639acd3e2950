package codegen

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	// ruleLife is how long a rule is used after a check of it began. It leaves
	// part of the promised 5 s to the request that is under way.
	ruleLife = 4500 * time.Millisecond
	// recheckAfter lets a check end before ruleLife does, so that under steady
	// traffic only the request that starts it waits.
	recheckAfter = ruleLife - probeBudget - 100*time.Millisecond
	// outageWait is how long that request waits while the store is down.
	outageWait = 250 * time.Millisecond
)

// cachedRule keeps one rule fresh. Requests drive it, not a timer, because a
// Lambda is frozen between them.
type cachedRule struct {
	name  ruleName
	state atomic.Pointer[ruleCheck]

	mu       sync.Mutex
	underWay *ruleCheck
}

func (c *cachedRule) replace(check *ruleCheck) { c.state.Swap(check).outdated.Store(true) }

// ruleCheck is one attempt to read a rule.
type ruleCheck struct {
	// began dates the outcome: a process may be frozen before it sees the reply.
	began time.Time
	done  chan struct{}
	// overdue is set by a timer, which a step of the clock cannot delay.
	overdue atomic.Bool
	// outdated is set then too, and once a later check has taken its place.
	outdated atomic.Bool
	// rule is the one read or, if the store is down, the one read before.
	rule      *activeRule
	storeDown bool
	err       error
}

func newRuleCheck(began time.Time, rule *activeRule) *ruleCheck {
	check := &ruleCheck{began: began, done: make(chan struct{}), rule: rule}
	time.AfterFunc(ruleLife, func() {
		check.overdue.Store(true)
		check.outdated.Store(true)
	})
	return check
}

func (c *ruleCheck) age(now time.Time) time.Duration {
	age := time.Duration(now.UnixNano() - c.began.UnixNano())
	if age < -100*time.Millisecond || c.overdue.Load() {
		return ruleLife
	}
	return age
}

// checkedRule returns a check of the rule's latest save, which may be its deletion.
func (g *Generator) checkedRule(ctx context.Context, code string, now time.Time) (*ruleCheck, error) {
	cached, known := g.rules.Get(ruleName{g.tenant, foldRuleCode(code)})
	if !known {
		return g.loadRule(ctx, code)
	}
	for {
		state := cached.state.Load()
		age := state.age(now)
		if age < recheckAfter {
			return state, nil
		}
		check, started := g.recheck(ctx, cached, state)
		if age < ruleLife && !started {
			return state, nil
		}
		// Whoever starts a check waits for it. Left to the background of a frozen
		// Lambda, it would time out and pass for an outage.
		var enough <-chan time.Time
		if age < ruleLife && state.storeDown {
			enough = time.After(outageWait)
		}
		select {
		case <-enough:
			return state, nil
		case <-ctx.Done():
			return nil, unavailable(ctx.Err())
		case <-check.done:
		}
		if check.err != nil || started {
			return check, check.err
		}
		now = g.now()
	}
}

// loadRule caches only rules that exist, so that unknown codes take no memory
// and a new rule works at once everywhere.
func (g *Generator) loadRule(ctx context.Context, code string) (*ruleCheck, error) {
	name, began := ruleName{g.tenant, foldRuleCode(code)}, g.now()
	if code == "" || utf8.RuneCountInString(code) > maxRuleCodeLength || !isRuleCode(code) {
		return nil, ruleNotFound(g.tenant, code)
	}
	ctx, cancel := context.WithTimeout(ctx, requestBudget)
	defer cancel()
	rule, err := g.readRule(ctx, name.tenant, name.ruleKey(), nil)
	if err != nil {
		return nil, err
	}
	if rule == nil {
		return nil, ruleNotFound(g.tenant, code)
	}
	return g.cacheRule(rule, began), nil
}

// cacheRule offers a rule that was the latest at the given time, and returns
// the latest known.
func (e *engine) cacheRule(rule *activeRule, at time.Time) *ruleCheck {
	check := newRuleCheck(at, rule)
	cached := &cachedRule{name: rule.name}
	cached.state.Store(check)
	if known, ok, _ := e.rules.PeekOrAdd(rule.name, cached); ok {
		known.mu.Lock()
		defer known.mu.Unlock()
		if state := known.state.Load(); state.rule.position > rule.position {
			check.rule = state.rule
		}
		known.replace(check)
	}
	return check
}

// recheck returns the check that is under way, and starts one if there is none.
func (e *engine) recheck(ctx context.Context, cached *cachedRule, seen *ruleCheck) (check *ruleCheck, started bool) {
	cached.mu.Lock()
	defer cached.mu.Unlock()
	if cached.underWay != nil {
		return cached.underWay, false
	}
	check = newRuleCheck(e.now(), seen.rule)
	cached.underWay = check
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeBudget)
		defer cancel()
		e.finishCheck(ctx, cached, check)
	}()
	return check, true
}

func (e *engine) finishCheck(ctx context.Context, cached *cachedRule, check *ruleCheck) {
	rule, err := e.readRule(ctx, cached.name.tenant, cached.name.ruleKey(), check.rule)
	switch {
	case err == nil && rule == nil:
		check.err = ruleNotFound(cached.name.tenant, cached.name.code)
	case err == nil:
		check.rule = rule
	case AsError(err).Code == ErrUnavailable:
		check.storeDown = true
		e.logger.WarnContext(ctx, "the store is down; serving the cached rule", "rule", cached.name.code, "error", err)
	default:
		check.err = err
	}

	cached.mu.Lock()
	defer cached.mu.Unlock()
	// This process may have saved the rule meanwhile.
	if latest := cached.state.Load().rule; latest.position > check.rule.position {
		check.rule = latest
	}
	if check.err == nil {
		cached.replace(check)
	}
	cached.underWay = nil
	close(check.done)
}

// readRule returns nil if no save has the key, and known if the save is that one.
func (e *engine) readRule(ctx context.Context, tenant string, key driver.Key, known *activeRule) (*activeRule, error) {
	value, err := e.get(ctx, key)
	if value == nil {
		return nil, err
	}
	saved, err := decodeSave(value)
	if err != nil {
		return nil, err
	}
	if known != nil && known.position == saved.Position {
		return known, nil
	}
	return e.activate(tenant, saved)
}

// ruleAsSaved returns the rule as it stood at a position in its tenant's log.
func (e *engine) ruleAsSaved(ctx context.Context, latest *activeRule, position int64) (*activeRule, error) {
	if latest.position == position {
		return latest, nil
	}
	key := saveKey(latest.name.tenant, position)
	if rule, ok := e.pastRules.Get(key); ok {
		return rule, nil
	}
	rule, err := e.readRule(ctx, latest.name.tenant, key, nil)
	if err != nil {
		return nil, err
	}
	if rule == nil {
		return nil, fmt.Errorf("save %s %s has been removed from the store", key.Partition, key.Sort)
	}
	e.pastRules.Add(key, rule)
	return rule, nil
}

func ruleNotFound(tenant, code string) error {
	if code == "" {
		return ErrBadRequest.Errorf("ruleCode is required")
	}
	return ErrRuleNotFound.Errorf("%s has no rule with the ruleCode %.64q; check its spelling, or create it", describeTenant(tenant), code)
}

func describeTenant(tenant string) string {
	if tenant == "" {
		return "the default tenant"
	}
	return "tenant " + tenant
}
