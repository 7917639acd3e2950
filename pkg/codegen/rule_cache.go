package codegen

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

const (
	// ruleLife is how long a rule is used after a read of it began. An edit is
	// promised to take effect in 5 s, and this leaves some for a request under way.
	ruleLife = 4500 * time.Millisecond
	// refreshAfter lets the next read end before ruleLife does, so that under steady
	// traffic only the request that starts it waits.
	refreshAfter = ruleLife - storeclient.OptionalTimeout - 100*time.Millisecond
	// outageWait is how long that request waits while the store is down.
	outageWait = 250 * time.Millisecond
)

// cachedRule keeps one rule fresh. Requests drive it, not a timer, because a
// Lambda is frozen between them.
type cachedRule struct {
	name   keyspace.Rule
	latest atomic.Pointer[ruleRead]
	// evicted is set once the rule has left the cache, and so hears of no more edits.
	evicted atomic.Bool

	mu       sync.Mutex
	underWay *ruleRead
}

func markEvicted(_ keyspace.Rule, c *cachedRule) { c.evicted.Store(true) }

func (c *cachedRule) replace(read *ruleRead) { c.latest.Swap(read).outdated.Store(true) }

// ruleRead is one attempt to read a rule from the store, and its outcome.
type ruleRead struct {
	// The outcome's age counts from began, and not from the reply: a process may
	// be frozen between the two.
	began time.Time
	done  chan struct{}
	// overdue is set after ruleLife by a timer, which a step of the clock cannot delay.
	overdue atomic.Bool
	// outdated is set then too, and once a later read has taken this one's place.
	outdated atomic.Bool
	// rule is the one read or, if the store is down, the one read before.
	rule      *activeRule
	storeDown bool
	err       error
}

func newRuleRead(began time.Time, rule *activeRule) *ruleRead {
	read := &ruleRead{began: began, done: make(chan struct{}), rule: rule}
	time.AfterFunc(ruleLife, func() {
		read.overdue.Store(true)
		read.outdated.Store(true)
	})
	return read
}

// age counts a read as expired if the clock has stepped back since.
func (r *ruleRead) age(now time.Time) time.Duration {
	age := time.Duration(now.UnixNano() - r.began.UnixNano())
	if age < -100*time.Millisecond || r.overdue.Load() {
		return ruleLife
	}
	return age
}

// currentRule returns a recent read of the rule's latest save, which may be its deletion.
func (g *Generator) currentRule(ctx context.Context, code string, now time.Time) (*ruleRead, error) {
	cached, known := g.rules.Get(g.ruleNamed(code))
	if !known {
		return g.loadRule(ctx, code)
	}
	if slot := &g.recentRules[g.ruleSlot(cached.name.Code)]; slot.Load() != cached {
		slot.Store(cached)
	}
	for {
		latest := cached.latest.Load()
		age := latest.age(now)
		if age < refreshAfter {
			return latest, nil
		}
		next, started := g.refresh(ctx, cached, latest)
		if age < ruleLife && !started {
			return latest, nil
		}
		// Whoever starts a read waits for it. In the background of a Lambda it would
		// be frozen, then time out, and be taken for an outage.
		var waitedEnough <-chan time.Time
		if age < ruleLife && latest.storeDown {
			waitedEnough = time.After(outageWait)
		}
		select {
		case <-waitedEnough:
			return latest, nil
		case <-ctx.Done():
			return nil, storeclient.Unavailable(ctx.Err())
		case <-next.done:
		}
		if next.err != nil || started {
			return next, next.err
		}
		now = g.now()
	}
}

// recentRead returns the latest read, of any age, of a rule that currentRule was
// lately asked for. It takes no lock, and may return nil for any rule.
func (g *Generator) recentRead(code string) *ruleRead {
	name := g.ruleNamed(code)
	cached := g.recentRules[g.ruleSlot(name.Code)].Load()
	if cached == nil || cached.name != name || cached.evicted.Load() {
		return nil
	}
	return cached.latest.Load()
}

// loadRule caches only rules that exist, so that unknown codes take no memory
// and a new rule works at once everywhere.
func (g *Generator) loadRule(ctx context.Context, code string) (*ruleRead, error) {
	name, began := g.ruleNamed(code), g.now()
	if code == "" || utf8.RuneCountInString(code) > limits.RuleCodeLength || !isRuleCode(code) {
		return nil, ruleNotFound(g.tenant, code)
	}
	ctx, cancel := context.WithTimeout(ctx, storeclient.RequestTimeout)
	defer cancel()
	rule, err := g.readSave(ctx, name.Tenant, name.Latest(), nil)
	if err != nil {
		return nil, err
	}
	if rule == nil {
		return nil, ruleNotFound(g.tenant, code)
	}
	return g.cacheRule(rule, began), nil
}

// cacheRule takes a rule that was the latest at the given time. It keeps a later
// one if the cache has that, and returns whichever it kept.
func (e *engine) cacheRule(rule *activeRule, at time.Time) *ruleRead {
	read := newRuleRead(at, rule)
	cached := &cachedRule{name: rule.name}
	cached.latest.Store(read)
	if known, ok, _ := e.rules.PeekOrAdd(rule.name, cached); ok {
		known.mu.Lock()
		defer known.mu.Unlock()
		if latest := known.latest.Load(); latest.rule.position > rule.position {
			read.rule = latest.rule
		}
		known.replace(read)
	}
	return read
}

// refresh returns the read that is under way, and starts one if there is none.
func (e *engine) refresh(ctx context.Context, cached *cachedRule, seen *ruleRead) (read *ruleRead, started bool) {
	cached.mu.Lock()
	defer cached.mu.Unlock()
	if cached.underWay != nil {
		return cached.underWay, false
	}
	read = newRuleRead(e.now(), seen.rule)
	cached.underWay = read
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeclient.OptionalTimeout)
		defer cancel()
		e.runRead(ctx, cached, read)
	}()
	return read, true
}

func (e *engine) runRead(ctx context.Context, cached *cachedRule, read *ruleRead) {
	rule, err := e.readSave(ctx, cached.name.Tenant, cached.name.Latest(), read.rule)
	switch {
	case err == nil && rule == nil:
		read.err = ruleNotFound(cached.name.Tenant, cached.name.Code)
	case err == nil:
		read.rule = rule
	case isUnavailable(err):
		read.storeDown = true
		e.logger.WarnContext(ctx, "the store is down; serving the cached rule", "rule", cached.name.Code, "error", err)
	default:
		read.err = err
	}

	cached.mu.Lock()
	defer cached.mu.Unlock()
	// This process may have saved the rule meanwhile.
	if latest := cached.latest.Load().rule; latest.position > read.rule.position {
		read.rule = latest
	}
	if read.err == nil {
		cached.replace(read)
	}
	cached.underWay = nil
	close(read.done)
}

// readSave returns nil if no save has the key. If the save is the one that known
// was compiled from, it returns known.
func (e *engine) readSave(ctx context.Context, tenant string, key driver.Key, known *activeRule) (*activeRule, error) {
	value, err := e.store.Get(ctx, key)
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
	key := keyspace.Save(latest.name.Tenant, position)
	if rule, ok := e.pastRules.Get(key); ok {
		return rule, nil
	}
	rule, err := e.readSave(ctx, latest.name.Tenant, key, nil)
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
	return ErrRuleNotFound.Errorf("%s has no rule with the ruleCode %.64q; check its spelling, or create it",
		describeTenant(tenant), code)
}

func describeTenant(tenant string) string {
	if tenant == "" {
		return "the default tenant"
	}
	return "tenant " + tenant
}
