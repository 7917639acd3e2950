package codegen

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/codegen/codegen/pkg/codegen/internal/wallclock"
)

// lane lends the front of a block to plain requests, which then need only the
// clock and an atomic add. It holds for as long as every check that the full
// path made would come out the same, and a request that finds it shut takes
// that path.
type lane struct {
	// given is the last number taken. At or above last, the lane is shut.
	given atomic.Int64
	last  int64
	// The lane is open from one time until another, in microseconds.
	from, until      int64
	tenant, ruleCode string
	check            *ruleCheck
	frame            *frame
	stencil          stencil
}

// laneSlots only limits how many rules are this fast at once.
const laneSlots = 1 << 10

// slot is far cheaper than a map. Rules that share one take turns.
func (g *Generator) slot(ruleCode string) *atomic.Pointer[lane] {
	hash := g.tenantHash + uint(len(ruleCode))*61
	if n := len(ruleCode); n > 0 {
		hash += uint(ruleCode[0])*389 + uint(ruleCode[n/2])*131 + uint(ruleCode[max(n-2, 0)])*11 + uint(ruleCode[n-1])
	}
	return &g.lanes[hash%laneSlots]
}

// AppendCode appends the next code of a rule to dst. It is [Generator.Generate]
// for a request with no key, date or fields. While leased numbers are in hand it
// does not allocate.
func (g *Generator) AppendCode(ctx context.Context, dst []byte, ruleCode string) ([]byte, error) {
	if l, number := g.takeFromLane(ruleCode); l != nil {
		return l.appendCode(dst, number), nil
	}
	return g.appendIssued(ctx, dst, &Request{RuleCode: ruleCode})
}

func (g *Generator) takeFromLane(ruleCode string) (*lane, int64) {
	l := g.slot(ruleCode).Load()
	if l == nil || l.ruleCode != ruleCode || l.tenant != g.tenant || l.check.outdated.Load() {
		return nil, 0
	}
	// The clock is read every time, as no timer runs in a frozen Lambda.
	var now int64
	if g.testClock {
		now = g.now().UnixMicro()
	} else {
		now = wallclock.Micros()
	}
	if now < l.from || now >= l.until {
		return nil, 0
	}
	if number := l.given.Add(1); number <= l.last {
		return l, number
	}
	return nil, 0
}

func (l *lane) appendCode(dst []byte, number int64) []byte {
	if l.stencil.varying == 0 {
		return l.frame.appendCode(dst, number, nil)
	}
	return l.stencil.appendCode(dst, number)
}

// openLane follows a plain request that was served from its block.
func (g *Generator) openLane(ruleCode string, check *ruleCheck, s *source, d draw) {
	if check.storeDown || s.layout.random {
		return
	}
	tick := s.layout.tick()
	from := d.now.Truncate(tick)
	l := &lane{tenant: g.tenant, ruleCode: ruleCode, check: check, frame: s.frame, from: from.UnixMicro()}
	opened := s.counter.block.lend(l, d, func(numbers span, expires time.Time) {
		l.until = min(from.Add(tick).UnixMicro(), check.began.Add(recheckAfter).UnixMicro(), expires.UnixMicro())
		l.given.Store(numbers.First - 1)
		if l.last, l.stencil = numbers.Last, s.stencil(nil, numbers.First, nil); l.stencil.varying > 0 {
			l.last = min(l.last, l.stencil.last)
		}
	})
	if opened {
		g.slot(ruleCode).Store(l)
	}
}
