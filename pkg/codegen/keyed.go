package codegen

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// lateWrites is how long a request counts as still under way, so that it is
// finished even if its rule has since been disabled, deleted or closed.
const lateWrites = time.Minute

// errWithdrawn means that an earlier claim on the key came to nothing.
var errWithdrawn = errors.New("the key's claim was withdrawn")

// issueClaimed serves an order that leaves a claim.
func (e *engine) issueClaimed(ctx context.Context, rule *activeRule, o *order) (issued, error) {
	for {
		result, rival, err := e.claimNumbers(ctx, rule, o)
		if err == nil && rival != nil {
			result, err = e.replay(ctx, rule, o, rival)
		}
		if !errors.Is(err, errWithdrawn) {
			return result, err
		}
	}
}

// claimNumbers takes new numbers, unless it meets an earlier claim on the key.
func (e *engine) claimNumbers(ctx context.Context, rule *activeRule, o *order) (issued, *storedClaim, error) {
	s, refusal := rule.source(o)
	if refusal == nil {
		if rule.leases() {
			if numbers, inHand := s.counter.block.takeForClaim(s.draw(o.count, o.now)); inHand {
				return e.claimLeased(ctx, s, o, numbers)
			}
		}
		// Under either strategy, the store gives numbers only to a claim that
		// stands. A lease made first would be lost to a replay or a racer.
		if o.count <= s.room() {
			return e.claimFromCounter(ctx, s, o)
		}
		refusal = s.conclude(ctx, errNoRoom, o.count)
	}
	// A key that was served replays, whatever has become of the rule.
	if o.key != "" {
		if rival, err := e.findClaim(ctx, rule.name, o.key); rival != nil || err != nil {
			return issued{}, rival, err
		}
	}
	return issued{}, nil, refusal
}

func (e *engine) claimFromCounter(ctx context.Context, s *source, o *order) (issued, *storedClaim, error) {
	// A replay must not begin a counter in a period that it takes nothing from.
	if o.key != "" && s.counter.known() < 0 {
		_, err := s.counter.base(ctx)
		var rival *storedClaim
		if errors.Is(err, driver.ErrNoItem) {
			rival, err = e.findClaim(ctx, s.rule.name, o.key)
		}
		if rival != nil || err != nil {
			return issued{}, rival, err
		}
	}
	c := s.newClaim(o)
	var err error
	// Read before the claim is put: from then on, a racer can apply its entry.
	if c.Base, err = s.base(ctx); err != nil {
		return issued{}, nil, err
	}
	numbers, rival, err := e.stakeAndAllocate(ctx, s, c)
	if rival != nil {
		return issued{}, rival, err
	}
	if err == nil && s.rule.leases() {
		s.topUp(ctx, o.count, o.now)
	}
	return issued{frame: s.frame, numbers: []span{numbers}, seed: c.Nonce}, nil, s.conclude(ctx, err, o.count)
}

// stakeAndAllocate stores a claim and takes its numbers, unless a rival's stands.
func (e *engine) stakeAndAllocate(ctx context.Context, s *source, c *claim) (numbers span, rival *storedClaim, err error) {
	stored, err := c.encode(s.rule.name)
	if err != nil {
		return span{}, nil, err
	}
	t := c.ticket(s)
	if joint, ok := e.store.(driver.JointStore); ok {
		state, err := joint.PutAndAdd(ctx, driver.Record{Key: stored.key, Value: stored.value}, s.counter.key, s.counter.addition(t))
		if err == nil {
			return s.counter.added(ctx, t, state), nil, nil
		}
		// The two steps below find out what became of it, and finish it.
		t.shared = t.shared || !errors.Is(err, driver.ErrConditionFailed)
	}
	stored, result, err := e.stakeEncoded(ctx, stored)
	if result.rival != nil {
		return span{}, stored, err
	}
	if err == nil {
		numbers, err = s.counter.allocate(ctx, t)
	}
	if errors.Is(err, errNoRoom) {
		err = cmp.Or(e.withdraw(ctx, stored), err)
	}
	return numbers, nil, err
}

func (e *engine) claimLeased(ctx context.Context, s *source, o *order, numbers []span) (issued, *storedClaim, error) {
	c := s.newClaim(o)
	c.Leased = numbers
	stored, result, err := e.stake(ctx, s.rule.name, c)
	switch {
	case err == nil && result.rival == nil:
		return issued{frame: s.frame, numbers: numbers, seed: c.Nonce}, nil, nil
	// A put that is still on its way cannot displace a leased claim, which is never withdrawn.
	case err == nil && (!result.inFlight || stored.Leased != nil):
		s.counter.block.giveBack(numbers, s.rule.position)
	default:
		s.counter.block.lostToClaim()
	}
	return issued{}, stored, err
}

// replay returns the codes of an earlier claim. If its caller died before
// taking the numbers, it takes them, as that caller's write may still arrive.
func (e *engine) replay(ctx context.Context, rule *activeRule, o *order, c *storedClaim) (issued, error) {
	if c.Key != o.key || !bytes.Equal(c.Fingerprint, o.fingerprint()) {
		return issued{}, ErrKeyReused.Errorf(
			"idempotencyKey %q was first used with another count, bizDate or bizParams; repeat that request, or use a new key", o.key)
	}
	s, err := e.sourceOfClaim(ctx, rule, &c.claim)
	if err != nil {
		return issued{}, err
	}
	if c.Leased != nil {
		return issued{frame: s.frame, numbers: c.Leased, seed: c.Nonce, replayed: true}, nil
	}

	t := c.ticket(s)
	numbers, found, err := s.counter.recover(ctx, t)
	if !found && err == nil {
		// A refusal now could be followed by the first caller's write, and leave a gap.
		if o.now.Sub(time.UnixMilli(c.Time)) > lateWrites {
			err = cmp.Or(rule.checkOpen(), rule.layout.checkNotClosed(c.wall()))
		}
		if err == nil {
			numbers, err = s.counter.allocate(ctx, t)
		}
	}
	if errors.Is(err, errNoRoom) {
		// The rule may allow more by now, or a new period have begun.
		err = cmp.Or(e.withdraw(ctx, c), errWithdrawn)
	}
	return issued{frame: s.frame, numbers: []span{numbers}, seed: c.Nonce, replayed: true}, err
}

func (e *engine) sourceOfClaim(ctx context.Context, rule *activeRule, c *claim) (*source, error) {
	rule, err := e.ruleAsSaved(ctx, rule, c.Save)
	if err != nil {
		return nil, err
	}
	return rule.sourceAt(c.wall(), c.Params)
}
