package codegen

import (
	"sync/atomic"
	"time"

	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
	"github.com/codegen/codegen/pkg/codegen/internal/wallclock"
)

// fastPath serves a leased rule's requests that have no key, date or field, with
// one reading of the clock and one atomic add. It stays open only as long as every
// check of the full path would come out the same. A request that finds it closed
// takes the full path, which opens a new one.
type fastPath struct {
	numbers allocator.Loan
	// The path is open from one time until another, in microseconds.
	from, until      int64
	tenant, ruleCode string
	read             *ruleRead
	frame            *frame
	stencil          stencil
}

// fastPathSlots only limits how many rules are this fast at once.
const fastPathSlots = 1 << 10

// fastPathSlot hashes a few bytes of the code, which is far cheaper than a map.
// Rules that share a slot displace each other.
func (g *Generator) fastPathSlot(ruleCode string) *atomic.Pointer[fastPath] {
	hash := g.tenantHash + uint(len(ruleCode))*61
	if n := len(ruleCode); n > 0 {
		hash += uint(ruleCode[0])*389 + uint(ruleCode[n/2])*131 + uint(ruleCode[max(n-2, 0)])*11 + uint(ruleCode[n-1])
	}
	return &g.fastPaths[hash%fastPathSlots]
}

// suitsFastPath allows a retry key, which means nothing to a leased rule. A bad
// one goes to the full path, to be refused there.
func (r *Request) suitsFastPath() bool {
	return r.IdempotencyKey == "" && r.BizDate == "" && len(r.BizParams) == 0 &&
		(r.RetryKey == "" || checkKey("retryKey", r.RetryKey) == nil)
}

// takeFast returns nil if the rule has no open fast path.
func (g *Generator) takeFast(ruleCode string) (_ *fastPath, number int64) {
	path := g.fastPathSlot(ruleCode).Load()
	if path == nil || path.ruleCode != ruleCode || path.tenant != g.tenant || path.read.outdated.Load() {
		return nil, 0
	}
	// The clock is read every time, as no timer runs in a frozen Lambda.
	var now int64
	if g.testClock {
		now = g.now().UnixMicro()
	} else {
		now = wallclock.Micros()
	}
	if now < path.from || now >= path.until {
		return nil, 0
	}
	if number, ok := path.numbers.Take(); ok {
		return path, number
	}
	return nil, 0
}

func (p *fastPath) appendCode(dst []byte, number int64) []byte {
	if p.stencil.varying == 0 {
		return p.frame.appendCode(dst, number, nil)
	}
	return p.stencil.appendCode(dst, number)
}

// openFastPath is called after a suitable request was served from its leased block.
func (g *Generator) openFastPath(ruleCode string, read *ruleRead, s *source, now time.Time) {
	if read.storeDown || s.layout.random {
		return
	}
	tick := s.layout.tick()
	from := now.Truncate(tick)
	path := &fastPath{tenant: g.tenant, ruleCode: ruleCode, read: read, frame: s.frame, from: from.UnixMicro()}
	opened := s.supply.Lend(&path.numbers, now, func(offered allocator.Span, expires time.Time) (last int64) {
		path.until = min(from.Add(tick).UnixMicro(), read.began.Add(refreshAfter).UnixMicro(), expires.UnixMicro())
		path.stencil = s.stencil(nil, offered.First, nil)
		if path.stencil.varying > 0 {
			return min(offered.Last, path.stencil.last)
		}
		return offered.Last
	})
	if opened {
		g.fastPathSlot(ruleCode).Store(path)
	}
}
