package allocator

import (
	"context"

	"github.com/codegen/codegen/internal/store/keyspace"
)

// Supply gives out the numbers of one counter, within the limits of one save of
// a rule. It is safe for concurrent use, and must not be copied once used.
type Supply struct {
	Counter *Counter
	Rule    keyspace.Rule
	// Version is the rule's, and Save is its position in the tenant's log.
	Version, Save int64
	// Lowest and Last bound the numbers that may be given.
	Lowest, Last int64
	// LeaseSize is the smallest block to lease, or 0 under a strict rule.
	LeaseSize int64
	Preparer  Preparer

	queue queue
}

// Preparer is asked before every write that takes numbers for a [Supply].
type Preparer interface {
	// Prepare creates the counter if need be, and returns a recent value of it. It
	// fails if the rule must not issue the numbers above that value.
	Prepare(ctx context.Context) (base int64, err error)
}

// Room is the most numbers that the counter can still give.
func (s *Supply) Room() int64 { return s.Last - max(s.Counter.Known(), s.Lowest-1) }

// prepare returns a base from which count numbers may still fit, or [ErrNoRoom].
func (s *Supply) prepare(ctx context.Context, count int64) (base int64, err error) {
	// Preparing marks the rule's version as used, which a batch that can never fit must not do.
	if count > s.Room() {
		return 0, ErrNoRoom
	}
	base, err = s.Preparer.Prepare(ctx)
	if err == nil && base > s.Last-count {
		err = ErrNoRoom
	}
	return base, err
}

// allocateNew takes numbers with an entry that no other caller knows.
func (s *Supply) allocateNew(ctx context.Context, base int64, e Entry) (Span, error) {
	e.Version, e.nonce = s.Version, s.Counter.allocator.newNonce()
	return s.Counter.Allocate(ctx, &Allocation{entry: e.Encode(), count: e.Count, base: base, last: s.Last})
}
