package codegen

import (
	"hash/maphash"
	"math/rand/v2"
	"slices"
	"sync/atomic"
)

// A source is cached in any slot of one set, so that the few with the same hash do
// not displace each other. The sizes only limit how many dates and field values
// are fast at once.
const (
	sourceSets  = 1 << 10
	slotsPerSet = 4
)

var sourceSeed = maphash.MakeSeed()

// cachedSource returns the source for a new request, unless the rule refuses it.
func (r *activeRule) cachedSource(req *checkedRequest) (*source, error) {
	if err := r.checkOpen(); err != nil {
		return nil, err
	}
	cached, slots := r.findSource(req)
	if cached != nil {
		return cached, nil
	}
	slot, displaced := slotToFill(slots, req.now.UnixMicro())
	s, err := r.sourceFor(req)
	if err == nil {
		s.date, s.values, s.tick = req.date, r.layout.appendValues(nil, s.params), r.layout.tickAt(req.now)
		slot.CompareAndSwap(displaced, s)
	}
	return s, err
}

// findSource returns the request's source if it is cached, and the slots where it belongs.
func (r *activeRule) findSource(req *checkedRequest) (*source, []atomic.Pointer[source]) {
	values := r.layout.appendValues(make([]string, 0, 4), req.params)
	slots := r.clockSource[:]
	if !r.layout.needsOnlyClock(req) {
		// The date is divided by a prime, as whole days would reach only a few of the sets.
		hash := r.hash + uint64(req.date.time.Unix())%1021
		for _, value := range values {
			hash = hash*31 + maphash.String(sourceSeed, value)
		}
		slots = r.engine.sources[hash%sourceSets][:]
	}
	now := req.now.UnixMicro()
	for i := range slots {
		s := slots[i].Load()
		if s != nil && s.rule == r && s.tick.holds(now) && s.date.equal(req.date) && slices.Equal(s.values, values) {
			return s, slots
		}
	}
	return nil, slots
}

// slotToFill returns a slot that is not in use, or else any, with what it holds.
func slotToFill(slots []atomic.Pointer[source], now int64) (*atomic.Pointer[source], *source) {
	for i := range slots {
		if s := slots[i].Load(); s == nil || !s.tick.holds(now) {
			return &slots[i], s
		}
	}
	slot := &slots[rand.N(len(slots))]
	return slot, slot.Load()
}

// appendValues appends the values of the fields that the rule prints.
func (l *layout) appendValues(dst []string, params Params) []string {
	for _, name := range l.fields {
		dst = append(dst, params[name])
	}
	return dst
}
