package allocator

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// AllocationOf is the same for every caller who holds the record, so any of them
// can finish the request. A later record for the same key makes the same entry
// only if it has the same count and rule version.
func (s *Supply) AllocationOf(r *Request) *Allocation {
	e := Entry{Kind: IssuedToRequest, Count: r.Count, Version: s.Version, Request: r.Address()}
	if s.LeaseSize > 0 {
		e.Kind = LeasedToRequest
	}
	bookmark := s.Rule.Request(e.Request[:])
	bookmark.Sort = hex.EncodeToString(r.Nonce)
	return &Allocation{
		entry: e.Encode(), count: r.Count, base: r.Base, last: s.Last, bookmark: &bookmark,
		maybeApplied: r.Key != "", // Anyone who repeats the key may send the entry too.
	}
}

// TakeRecorded stores a request's record, and takes its numbers from the counter.
// If the key has an earlier record, it takes nothing and returns that one.
func (s *Supply) TakeRecorded(ctx context.Context, r *Request) (numbers Span, earlier *StoredRequest, err error) {
	counter, allocator := s.Counter, s.Counter.allocator
	// The base is read before the record is stored: from then on, another caller
	// with the same key can apply the entry.
	if r.Base, err = s.Preparer.Prepare(ctx); err != nil {
		return Span{}, nil, err
	}
	own, err := r.encode(s.Rule)
	if err != nil {
		return Span{}, nil, err
	}
	allocation := s.AllocationOf(r)
	if joint, ok := allocator.store.Driver.(driver.JointStore); ok {
		state, err := joint.PutAndAdd(ctx, own.record, counter.Key, counter.addition(allocation))
		if err == nil {
			return counter.afterAdd(ctx, allocation, state), nil, nil
		}
		// The two separate steps below find out what became of it, and finish it.
		allocation.maybeApplied = allocation.maybeApplied || !errors.Is(err, driver.ErrConditionFailed)
	}

	earlier, _, err = allocator.insertRequest(ctx, own)
	if earlier != nil || err != nil {
		return Span{}, earlier, err
	}
	numbers, err = counter.Allocate(ctx, allocation)
	if errors.Is(err, ErrNoRoom) {
		err = cmp.Or(allocator.DeleteRequest(ctx, own), err)
	}
	return numbers, nil, err
}

// RecordLeased stores the record of a request whose numbers came from
// [Supply.TakeInHandForRecord]. If the key has an earlier record, it returns that
// one, and the numbers must not be used.
func (s *Supply) RecordLeased(ctx context.Context, r *Request) (earlier *StoredRequest, err error) {
	own, err := r.encode(s.Rule)
	if err != nil {
		return nil, err
	}
	earlier, result, err := s.Counter.allocator.insertRequest(ctx, own)
	switch {
	case err == nil && earlier == nil:
	// Our record can never be stored if no copy of the write is still on its way, or
	// if the earlier record has leased numbers, since such a record is never deleted.
	case err == nil && (!result.InFlight || earlier.Leased != nil):
		s.Counter.block.giveBack(r.Leased, s.Save)
	default:
		s.Counter.block.noteLostToRecord()
	}
	return earlier, err
}

// Account takes the numbers that a note describes, up to last, as skipped or
// imported. If the note has a key, it takes them only once.
func (c *Counter) Account(ctx context.Context, rule keyspace.Rule, e Entry, note Request, last int64) error {
	note.Nonce = c.allocator.store.RandomBytes(NonceBytes)
	stored, err := c.allocator.PutRequest(ctx, rule, &note)
	if err != nil {
		return err
	}
	e.Count, e.Request = stored.Count, stored.Address()
	allocation := &Allocation{entry: e.Encode(), count: e.Count, base: stored.Base, last: last, maybeApplied: true}
	if _, applied, err := c.Resolve(ctx, allocation); applied || err != nil {
		return err
	}
	_, err = c.Allocate(ctx, allocation)
	return err
}
