package allocator

import (
	"context"
	"errors"
	"time"

	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

const (
	// wasteRatio sizes a lease by what the process has issued, so that a process
	// that ends wastes at most one number for every 20 that it used.
	wasteRatio = 20
)

func (s *Supply) demand(count int64, now time.Time) *demand {
	return &demand{count: count, last: s.Last, save: s.Save, now: now}
}

// TakeInHand appends count numbers to dst, if they are all leased already. It
// makes no call to the store. While the store is down, an expired block serves on.
func (s *Supply) TakeInHand(dst []Span, count int64, now time.Time, storeDown bool) (_ []Span, inHand bool) {
	d := s.demand(count, now)
	d.anyAge = storeDown
	return s.Counter.block.takeAll(dst, d)
}

// TakeInHandForRecord is [Supply.TakeInHand] for a request that goes on to
// [Supply.RecordLeased]. It gives nothing while such records are failing.
func (s *Supply) TakeInHandForRecord(count int64, now time.Time) (_ []Span, inHand bool) {
	if s.Counter.block.recordsFail.Load() {
		return nil, false
	}
	return s.TakeInHand(nil, count, now, false)
}

// PeekInHand returns the number that [Supply.TakeInHand] would start with.
func (s *Supply) PeekInHand(now time.Time) (next int64, inHand bool) {
	return s.Counter.block.peek(s.demand(1, now))
}

// TakeLeased returns count numbers in ascending order, or uses none. It leases
// a block if it must.
func (s *Supply) TakeLeased(ctx context.Context, count int64, now time.Time) ([]Span, error) {
	b, d := &s.Counter.block, s.demand(count, now)
	if err := b.leasing.Lock(ctx); err != nil {
		return nil, err
	}
	defer b.leasing.Unlock()

	if b.needsReplacing(d) {
		replacing, cancel := context.WithTimeout(ctx, storeclient.OptionalTimeout)
		defer cancel()
		// If the store is down or the range is used up, the old block serves on.
		if numbers, err := s.lease(replacing, count, 0, true); err == nil {
			return []Span{numbers}, nil
		}
	}
	taken, missing, used := b.takeAvailable(d)
	if missing == 0 {
		return taken, nil
	}
	numbers, err := s.lease(ctx, missing, used, false)
	if err != nil {
		b.giveBack(taken, d.save)
		return nil, err
	}
	return append(taken, numbers), nil
}

// LeaseAhead leases a block after a request has taken count numbers through
// [Supply.TakeRecorded], so that later requests find theirs in memory. It does not
// matter if it fails.
func (s *Supply) LeaseAhead(ctx context.Context, count int64, now time.Time) {
	b := &s.Counter.block
	used, empty := b.noteTakenFromCounter(s.demand(count, now))
	// A lease of one number would save no write.
	if !empty || s.leaseSize(0, used) < 2 || !b.leasing.TryLock() {
		return
	}
	defer b.leasing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, storeclient.OptionalTimeout)
	defer cancel()
	_, _ = s.lease(ctx, 0, used, false)
}

func (s *Supply) leaseSize(needed, used int64) int64 {
	wanted := min(max(needed+used/wasteRatio, s.LeaseSize), limits.LeaseSize)
	return max(min(wanted, s.Room()), needed, 1)
}

// lease returns the needed numbers, and puts more into the block. With replace,
// it drops what the block held.
func (s *Supply) lease(ctx context.Context, needed, used int64, replace bool) (Span, error) {
	now := s.Counter.allocator.store.Now
	for {
		size, at := s.leaseSize(needed, used), now()
		var numbers Span
		base, err := s.prepare(ctx, size)
		if err == nil {
			numbers, err = s.allocateNew(ctx, base, Entry{Kind: Leased, Count: size, At: at})
		}
		if err == nil {
			s.Counter.block.fill(numbers, s.demand(needed, now()), replace)
			return Span{numbers.First, numbers.First + needed - 1}, nil
		}
		// After ErrNoRoom the counter's value is known, so the next size is smaller.
		if !errors.Is(err, ErrNoRoom) || size == max(needed, 1) {
			return Span{}, err
		}
	}
}
