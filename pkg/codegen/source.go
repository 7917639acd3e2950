package codegen

import (
	"context"
	"errors"
	"hash/maphash"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/datepattern"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// activeRule is one save of a rule, ready to issue codes.
type activeRule struct {
	engine   *engine
	name     ruleName
	position int64
	deleted  bool
	earlier  int64
	stamp    stamp
	layout   *layout
	language func() (*automaton.Language, error)
	// used is set once the store is known to have marked the version so.
	used atomic.Bool
	// latest serves the requests with no date or field, so that their text is
	// built once a second at most.
	latest atomic.Pointer[source]
}

func (e *engine) activate(tenant string, saved *save) (*activeRule, error) {
	l, err := compile(saved.Rule.clone(), saved.terms)
	if err != nil {
		return nil, unusableRule(&saved.Rule, err)
	}
	return &activeRule{
		engine: e, name: ruleName{tenant, foldRuleCode(saved.Rule.RuleCode)}, position: saved.Position,
		deleted: saved.Deleted, earlier: saved.Earlier, stamp: saved.stamp, layout: l, language: sync.OnceValues(l.language),
	}, nil
}

// unusableRule is for a saved rule that this host cannot compile, as when it
// lacks the time zone.
func unusableRule(rule *Rule, err error) error {
	return ErrInternal.Errorf("rule %s cannot be used here: %v", rule.RuleCode, err)
}

// source is a frame joined to this process's view of its counter.
type source struct {
	*frame
	rule    *activeRule
	counter *counter
	queue   queue
	// tick is the clock reading that the frame holds for, and date the order's.
	tick int64
	date bizDate
}

func (r *activeRule) leases() bool { return r.layout.rule.SeqStrategy == Leased }

// checkOpen says why the rule issues nothing new.
func (r *activeRule) checkOpen() error {
	switch rule := &r.layout.rule; {
	case r.deleted:
		return ruleNotFound(r.name.tenant, rule.RuleCode)
	case rule.Status == Disabled:
		return ErrRuleDisabled.Errorf("rule %s is disabled; set its status to 0 to use it", rule.RuleCode)
	}
	return nil
}

// source returns where the order's new numbers come from.
func (r *activeRule) source(o *order) (*source, error) {
	if err := r.checkOpen(); err != nil {
		return nil, err
	}
	tick := o.now.Truncate(r.layout.tick()).UnixMilli()
	slot := r.sourceSlot(o)
	latest := slot.Load()
	if latest != nil && latest.rule == r && latest.tick == tick && latest.prints(o) {
		return latest, nil
	}
	s, err := r.sourceFor(o)
	if err == nil {
		s.tick, s.date = tick, o.date
		slot.CompareAndSwap(latest, s)
	}
	return s, err
}

// sourceSlots only limits how many dates and field values are fast at once.
const sourceSlots = 1 << 12

var sourceSeed = maphash.MakeSeed()

// sourceSlot is where the order's source is kept. Those that share one take turns.
func (r *activeRule) sourceSlot(o *order) *atomic.Pointer[source] {
	if r.layout.isCommon(o) {
		return &r.latest
	}
	hash := maphash.Comparable(sourceSeed, r) + maphash.Comparable(sourceSeed, o.date.time.Unix())
	for _, name := range r.layout.fields {
		hash = hash*31 + maphash.String(sourceSeed, o.params[name])
	}
	return &r.engine.sources[hash%sourceSlots]
}

// prints reports whether the order has the source's date and fields.
func (s *source) prints(o *order) bool {
	for _, name := range s.layout.fields {
		if s.params[name] != o.params[name] {
			return false
		}
	}
	return s.date.kind == o.date.kind && s.date.time.Equal(o.date.time)
}

// sourceOfSave is for management, which reads rules from the catalog and ignores their status.
func (g *Generator) sourceOfSave(saved *save, o *order) (*source, error) {
	rule, err := g.activate(g.tenant, saved)
	if err != nil {
		return nil, err
	}
	return rule.sourceFor(o)
}

func (r *activeRule) sourceFor(o *order) (*source, error) {
	wall, err := o.wall(r.layout.zone)
	if err == nil {
		err = r.layout.checkNotClosed(wall)
	}
	if err != nil {
		return nil, err
	}
	return r.sourceAt(wall, o.params)
}

func (r *activeRule) sourceAt(wall time.Time, params Params) (*source, error) {
	f, err := r.layout.frameAt(wall, params)
	if err != nil {
		return nil, err
	}
	return r.sourceIn(f), nil
}

func (r *activeRule) sourceIn(f *frame) *source {
	return &source{frame: f, rule: r, counter: r.engine.counter(r.name.counterKey(f.resetKey, f.counterID))}
}

// tick is how long the text around the number stays the same, at least. Zones
// differ from UTC by whole seconds.
func (l *layout) tick() time.Duration {
	if l.dateFields.Has(datepattern.Millisecond) {
		return time.Millisecond
	}
	return time.Second
}

// isCommon reports whether the order has the frame of any other in its tick.
func (l *layout) isCommon(o *order) bool { return o.date.kind == undated && l.fields == nil }

// isPlain reports whether the time and the rule are enough to print the order's codes.
func (l *layout) isPlain(o *order) bool { return l.isCommon(o) && !l.random }

// room is the most numbers that the counter can still give.
func (s *source) room() int64 { return s.last - max(s.counter.known(), s.layout.terms.Lowest-1) }

// base comes before every allocation. It returns a recent value of the counter,
// once it is sure that the rule's proof covers the numbers above it.
func (s *source) base(ctx context.Context) (int64, error) {
	base, err := s.counter.base(ctx)
	isNew := errors.Is(err, driver.ErrNoItem)
	if err != nil && !isNew {
		return 0, err
	}
	// An entry of this version shows that it is marked, and saves a cold process a call.
	if s.counter.lastVersion.Load() == int64(s.layout.rule.Version) {
		s.rule.used.Store(true)
	}
	if err = s.rule.markUsed(ctx); err == nil && isNew {
		var state driver.Counter
		if state, err = s.newCounter(ctx); err == nil {
			base, err = s.counter.create(ctx, state)
		}
	}
	if err == nil && base+1 < s.layout.terms.Lowest {
		// A later version, with a lower startAt, has begun this counter.
		err = &outdatedError{}
	}
	return base, err
}

// conclude ends every attempt to take numbers from the store, and turns
// errNoRoom into the error that the caller sees.
func (s *source) conclude(ctx context.Context, err error, count int64) error {
	noRoom := errors.Is(err, errNoRoom)
	if err == nil || noRoom {
		s.watch(ctx)
	}
	if noRoom {
		return s.exhausted(count)
	}
	return err
}
