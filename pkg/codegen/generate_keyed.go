package codegen

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
)

// lateWrites is how long a request counts as still under way, so that it is
// finished even if its rule has since been disabled, deleted or closed.
const lateWrites = time.Minute

// errKeyFreed means that the key's earlier request did not fit its counter, and
// that its record has been deleted.
var errKeyFreed = errors.New("the key's earlier request got no number")

// issueRecorded serves a request that leaves a request record: one with a key, or
// a strict one whose code the ledger could not print otherwise.
func (e *engine) issueRecorded(ctx context.Context, rule *activeRule, req *checkedRequest) (issued, error) {
	for {
		result, earlier, err := e.issueIfNew(ctx, rule, req)
		if err == nil && earlier != nil {
			result, err = e.replay(ctx, rule, req, earlier)
		}
		if !errors.Is(err, errKeyFreed) {
			return result, err
		}
	}
}

// issueIfNew takes new numbers, unless the key has an earlier record.
func (e *engine) issueIfNew(
	ctx context.Context, rule *activeRule, req *checkedRequest,
) (_ issued, earlier *allocator.StoredRequest, err error) {
	s, refusal := rule.cachedSource(req)
	if refusal == nil {
		if rule.leases() {
			if numbers, inHand := s.supply.TakeInHandForRecord(req.count, req.now); inHand {
				record := s.newRecord(req)
				record.Leased = numbers
				earlier, err = s.supply.RecordLeased(ctx, record)
				return issued{frame: s.frame, numbers: numbers, seed: record.Nonce}, earlier, err
			}
		}
		// Under either strategy, the record is stored before the counter gives
		// numbers. A lease made first would be wasted if this turns out to be a retry.
		if req.count <= s.supply.Room() {
			return e.issueFromCounter(ctx, s, req)
		}
		refusal = s.finish(ctx, allocator.ErrNoRoom, req.count)
	}
	// A key that was served replays, whatever has become of the rule.
	if req.key != "" {
		earlier, err = e.allocator.FindRequest(ctx, rule.name, req.key)
		if earlier != nil || err != nil {
			return issued{}, earlier, err
		}
	}
	return issued{}, nil, refusal
}

func (e *engine) issueFromCounter(
	ctx context.Context, s *source, req *checkedRequest,
) (_ issued, earlier *allocator.StoredRequest, err error) {
	// A retry that comes in a later period must not create that period's counter.
	if req.key != "" && s.supply.Counter.Known() < 0 {
		_, err = s.supply.Counter.Base(ctx)
		if errors.Is(err, driver.ErrNoItem) {
			earlier, err = e.allocator.FindRequest(ctx, s.rule.name, req.key)
		}
		if earlier != nil || err != nil {
			return issued{}, earlier, err
		}
	}
	record := s.newRecord(req)
	numbers, earlier, err := s.supply.TakeRecorded(ctx, record)
	if earlier != nil {
		return issued{}, earlier, err
	}
	if err == nil && s.rule.leases() {
		s.supply.LeaseAhead(ctx, req.count, req.now)
	}
	result := issued{frame: s.frame, numbers: []allocator.Span{numbers}, seed: record.Nonce}
	return result, nil, s.finish(ctx, err, req.count)
}

func (s *source) newRecord(req *checkedRequest) *allocator.Request {
	return &allocator.Request{
		Key:         req.key,
		Fingerprint: req.fingerprint(),
		Nonce:       s.rule.engine.store.RandomBytes(allocator.NonceBytes),
		Save:        s.rule.position,
		Time:        req.now.UnixMilli(),
		Wall:        s.wall.UnixMilli(),
		Count:       req.count,
		Params:      s.params,
	}
}

// replay returns the codes of an earlier request. If that caller died before it
// took its numbers, replay takes them, as the caller's write may still arrive.
func (e *engine) replay(
	ctx context.Context, rule *activeRule, req *checkedRequest, earlier *allocator.StoredRequest,
) (issued, error) {
	if earlier.Key != req.key || !bytes.Equal(earlier.Fingerprint, req.fingerprint()) {
		return issued{}, ErrKeyReused.Errorf("idempotencyKey %q was first used with another count, bizDate or "+
			"bizParams; repeat that request, or use a new key", req.key)
	}
	s, err := e.sourceOfRecord(ctx, rule, &earlier.Request)
	if err != nil {
		return issued{}, err
	}
	if earlier.Leased != nil {
		return issued{frame: s.frame, numbers: earlier.Leased, seed: earlier.Nonce, replayed: true}, nil
	}

	allocation := s.supply.AllocationOf(&earlier.Request)
	numbers, applied, err := s.supply.Counter.Resolve(ctx, allocation)
	if !applied && err == nil {
		// While the first caller's write may still arrive, a refusal would leave
		// its number with nobody.
		if req.now.Sub(time.UnixMilli(earlier.Time)) > lateWrites {
			err = cmp.Or(rule.checkOpen(), rule.layout.checkNotClosed(earlier.WallTime()))
		}
		if err == nil {
			numbers, err = s.supply.Counter.Allocate(ctx, allocation)
		}
	}
	if errors.Is(err, allocator.ErrNoRoom) {
		// Start afresh: the rule may allow more by now, or a new period may have begun.
		err = cmp.Or(e.allocator.DeleteRequest(ctx, earlier), errKeyFreed)
	}
	return issued{frame: s.frame, numbers: []allocator.Span{numbers}, seed: earlier.Nonce, replayed: true}, err
}

// sourceOfRecord uses the version of the rule, the date and the fields that the
// request had when it was first made.
func (e *engine) sourceOfRecord(ctx context.Context, latest *activeRule, record *allocator.Request) (*source, error) {
	rule, err := e.ruleAsSaved(ctx, latest, record.Save)
	if err != nil {
		return nil, err
	}
	return rule.sourceAt(record.WallTime(), record.Params)
}
