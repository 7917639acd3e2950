package codegen

import (
	"time"

	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
)

// fastPath serves a leased rule's requests that have no key, date or field, with
// one reading of the clock and one atomic add. It stays open only as long as every
// check of the full path would come out the same. A request that finds it closed
// takes the full path, which opens a new one.
type fastPath struct {
	numbers          allocator.Loan
	open             interval
	tenant, ruleCode string
	read             *ruleRead
	stencil          stencil
}

// ruleSlots only limits how many rules are fast at once.
const ruleSlots = 1 << 10

// ruleSlot hashes a few bytes of the code, which is far cheaper than a map.
// Rules that share a slot displace each other.
func (g *Generator) ruleSlot(ruleCode string) uint {
	hash := g.tenantHash + uint(len(ruleCode))*61
	if n := len(ruleCode); n > 0 {
		hash += uint(ruleCode[0])*389 + uint(ruleCode[n/2])*131 + uint(ruleCode[max(n-2, 0)])*11 + uint(ruleCode[n-1])
	}
	return hash % ruleSlots
}

// hasNoKey allows a retry key, which means nothing to a leased rule. A bad one
// goes to the full path, to be refused there.
func (r *Request) hasNoKey() bool {
	return r.IdempotencyKey == "" && (r.RetryKey == "" || checkKey("retryKey", r.RetryKey) == nil)
}

// takeFast returns nil if the rule has no open fast path.
func (g *Generator) takeFast(ruleCode string) (_ *fastPath, number int64) {
	path := g.fastPaths[g.ruleSlot(ruleCode)].Load()
	if path == nil || path.ruleCode != ruleCode || path.tenant != g.tenant || path.read.outdated.Load() {
		return nil, 0
	}
	// The clock is read every time, as no timer runs in a frozen Lambda.
	if !path.open.holds(g.nowMicros()) {
		return nil, 0
	}
	if number, ok := path.numbers.Take(); ok {
		return path, number
	}
	return nil, 0
}

// openFastPath is called after a suitable request was served from its leased block.
func (g *Generator) openFastPath(ruleCode string, read *ruleRead, s *source, now time.Time) {
	if read.storeDown || s.layout.randoms != nil {
		return
	}
	path := &fastPath{tenant: g.tenant, ruleCode: ruleCode, read: read, open: s.tick}
	opened := s.supply.Lend(&path.numbers, now, func(offered allocator.Span, expires time.Time) (last int64) {
		path.open.until = min(s.tick.until, read.began.Add(refreshAfter).UnixMicro(), expires.UnixMicro())
		path.stencil = s.stencil(nil, offered.First, nil)
		if path.stencil.varying > 0 {
			return min(offered.Last, path.stencil.last)
		}
		return offered.Last
	})
	if opened {
		g.fastPaths[g.ruleSlot(ruleCode)].Store(path)
	}
}

// takeCached is the fast path of a request with a date or fields, and no key. It
// takes a leased number for a source that the full path has cached in this tick,
// and has therefore checked. It refuses nothing: if it returns nil, the full path decides.
func (g *Generator) takeCached(request *Request) (_ *source, number int64) {
	read := g.recentRead(request.RuleCode)
	if read == nil || !read.rule.leases() {
		return nil, 0
	}
	date, err := parseBizDate(request.BizDate)
	req := checkedRequest{params: request.BizParams, date: date, now: time.UnixMicro(g.nowMicros())}
	if err != nil || read.age(req.now) >= refreshAfter {
		return nil, 0
	}
	s, _ := read.rule.findSource(&req)
	// The source vouches only for the fields that it prints, which are never absent.
	if s == nil || len(req.params) > len(s.values) && checkParams(req.params) != nil {
		return nil, 0
	}
	var buffer [1]allocator.Span
	if numbers, inHand := s.supply.TakeInHand(buffer[:0], 1, req.now, read.storeDown); inHand {
		return s, numbers[0].First
	}
	return nil, 0
}
