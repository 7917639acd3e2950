package codegen

import (
	"context"
	"errors"
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
)

// source is where the codes for one rule, date and set of fields come from: the
// text around the number, and the supply of numbers.
type source struct {
	*frame
	rule   *activeRule
	supply allocator.Supply
	// A cached source serves the requests with this date and these values of the
	// rule's fields, for one tick of the clock.
	date   bizDate
	values []string
	tick   interval
}

// sourceOfSave is for management, which reads rules from the catalog and ignores their status.
func (g *Generator) sourceOfSave(saved *save, req *checkedRequest) (*source, error) {
	rule, err := g.activate(g.tenant, saved)
	if err != nil {
		return nil, err
	}
	return rule.sourceFor(req)
}

func (r *activeRule) sourceFor(req *checkedRequest) (*source, error) {
	wall, err := req.wall(r.layout.zone)
	if err == nil {
		err = r.layout.checkNotClosed(wall)
	}
	if err != nil {
		return nil, err
	}
	return r.sourceAt(wall, req.params)
}

func (r *activeRule) sourceAt(wall time.Time, params Params) (*source, error) {
	f, err := r.layout.frameAt(wall, params)
	if err != nil {
		return nil, err
	}
	return r.sourceIn(f), nil
}

func (r *activeRule) sourceIn(f *frame) *source {
	s := &source{frame: f, rule: r, supply: allocator.Supply{
		Counter: r.engine.allocator.Counter(r.name.Counter(f.resetKey, f.counterID)),
		Rule:    r.name,
		Version: int64(r.layout.rule.Version),
		Save:    r.position,
		Lowest:  r.layout.terms.Lowest,
		Last:    f.last,
	}}
	s.supply.Preparer = s
	if r.leases() {
		s.supply.LeaseSize = int64(r.layout.rule.LeaseSize)
	}
	return s
}

// interval is the time from one instant until another, in Unix microseconds.
type interval struct{ from, until int64 }

func (i interval) holds(micros int64) bool { return i.from <= micros && micros < i.until }

// tickAt returns a time around now in which the text around the number stays the
// same. Zones differ from UTC by whole seconds.
func (l *layout) tickAt(now time.Time) interval {
	length := time.Second
	if l.dateFields.Has(datepattern.Millisecond) {
		length = time.Millisecond
	}
	from := now.Truncate(length).UnixMicro()
	return interval{from, from + length.Microseconds()}
}

// needsOnlyClock reports whether the text around the number follows from the
// clock alone, and so is the same for every such request in one tick.
func (l *layout) needsOnlyClock(req *checkedRequest) bool {
	return req.date.kind == undated && l.fields == nil
}

// printsFromEntry reports whether a ledger entry's time and rule version are
// enough to print the request's codes again.
func (l *layout) printsFromEntry(req *checkedRequest) bool {
	return l.needsOnlyClock(req) && l.randoms == nil
}

func (s *source) newSeed() []byte {
	if s.layout.randoms == nil {
		return nil
	}
	return s.rule.engine.store.RandomBytes(allocator.NonceBytes)
}

// Prepare implements [allocator.Preparer]. It marks the rule's version as used,
// and makes sure that the version's proof covers the numbers to come.
func (s *source) Prepare(ctx context.Context) (int64, error) {
	counter := s.supply.Counter
	base, err := counter.Base(ctx)
	isNew := errors.Is(err, driver.ErrNoItem)
	if err != nil && !isNew {
		return 0, err
	}
	// An entry of this version shows that it is marked, which saves a cold process a call.
	if counter.LastVersion() == s.supply.Version {
		s.rule.used.Store(true)
	}
	if err := s.rule.markUsed(ctx); err != nil {
		return 0, err
	}
	if isNew {
		if base, err = s.createCounter(ctx); err != nil {
			return 0, err
		}
	}
	if base+1 < s.layout.terms.Lowest {
		// A later version, with a lower startAt, has begun this counter.
		return 0, &outdatedError{}
	}
	return base, nil
}

// createCounter returns the counter's value, whoever created it. After a recovery
// by margin, a new counter starts with that many numbers skipped.
func (s *source) createCounter(ctx context.Context) (int64, error) {
	e, start := s.rule.engine, s.layout.sequence.first-1
	state := driver.Counter{Start: start, N: start, Floor: start}
	if numbers, by := s.margin(); numbers > 0 {
		note := &allocator.Request{
			Nonce: e.store.RandomBytes(allocator.NonceBytes), Time: e.now().UnixMilli(),
			Count: numbers, By: by, Reason: marginReason,
		}
		if _, err := e.allocator.PutRequest(ctx, s.rule.name, note); err != nil {
			return 0, err
		}
		entry := allocator.Entry{
			Kind: allocator.Skipped, Count: numbers, Version: s.supply.Version, Request: note.Address(),
		}
		state.N, state.Recent = start+numbers, [][]byte{entry.Encode()}
	}
	return s.supply.Counter.Create(ctx, state)
}

// finish ends every attempt to take numbers from the store. It raises any alert
// that is due, and turns ErrNoRoom into the error that the caller sees.
func (s *source) finish(ctx context.Context, err error, count int64) error {
	noRoom := errors.Is(err, allocator.ErrNoRoom)
	if err == nil || noRoom {
		s.alertIfDue(ctx)
	}
	if noRoom {
		return s.exhausted(count)
	}
	return err
}
