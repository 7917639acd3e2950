package allocator

import (
	"context"
	"errors"
	"fmt"

	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// crowdedBackoff makes the waits 2^6 times as long when a counter is throttled or
// full. A refused write costs write capacity too, so an early retry makes it worse.
const crowdedBackoff = 6

// Allocation is one taking of numbers. It takes effect at most once, however
// often and by however many callers it is sent.
type Allocation struct {
	entry []byte
	count int64
	// base is a value that the counter had before any copy of the entry could
	// have been applied. The entry's numbers therefore lie above it.
	base int64
	// last is the highest number that may be taken.
	last int64
	// maybeApplied is set once the entry may have been sent, by this caller or
	// another, without our seeing the outcome.
	maybeApplied bool
	// throttled is set once a write has failed in a way that throttling would explain.
	throttled bool
	// waitedAtFloor is the counter's floor when we last waited for a compaction.
	waitedAtFloor *int64
	// bookmark is where a long search of the ledger notes how far it got.
	bookmark *driver.Key
}

// Allocate returns the allocation's numbers, or [ErrNoRoom].
func (c *Counter) Allocate(ctx context.Context, a *Allocation) (Span, error) {
	store := c.allocator.store
	failures := 0
	for attempt := 0; ; attempt++ {
		state, err := store.Driver.Add(ctx, c.Key, c.addition(a))
		switch {
		case err == nil:
			return c.afterAdd(ctx, a, state), nil
		case errors.Is(err, driver.ErrTransient):
			a.maybeApplied, a.throttled = true, true
			failures++
		case errors.Is(err, driver.ErrConditionFailed):
			failures = 0
		default:
			return Span{}, err
		}

		// A first refusal mostly means that the base was stale, and waiting does not help that.
		mustWait := attempt > 0 || failures > 0
		if mustWait && store.Backoff(ctx, attempt+crowdedBackoff*min(failures, 1)) != nil {
			return Span{}, storeclient.Unavailable(err)
		}
		numbers, applied, resolveErr := c.Resolve(ctx, a)
		if applied || resolveErr != nil {
			return numbers, resolveErr
		}
		if failures == storeclient.MaxFailures {
			return Span{}, storeclient.Unavailable(err)
		}
	}
}

func (c *Counter) addition(a *Allocation) driver.Addition {
	return driver.Addition{
		Entry: a.entry, Count: a.count, MaxFloor: a.base, MaxN: a.last - a.count, Capacity: c.capacity,
	}
}

// afterAdd returns the numbers that a successful write took, and compacts the
// counter if that is due.
func (c *Counter) afterAdd(ctx context.Context, a *Allocation, state driver.Counter) Span {
	compaction, entries := c.allocator.Compaction, len(state.Recent)
	firstWrite := c.noteWrite(state)
	// A cold start is slow enough already, so it leaves the compaction to a later
	// write. It cannot if others are writing too, as they would soon fill the counter.
	alone := a.base+a.count == state.N
	postponed := firstWrite && alone && compaction.canWait(entries, c.capacity)
	if compaction.due(entries, c.capacity) && !postponed {
		if err := c.compact(ctx, state); err != nil {
			c.allocator.logger.DebugContext(ctx, "a compaction is left to a later call", "error", err)
		}
	}
	return Span{state.N - a.count + 1, state.N}
}

// Resolve finds out what became of an allocation, and returns its numbers if it
// has been applied. If it has not, Resolve readies it for [Counter.Allocate], or
// returns [ErrNoRoom].
func (c *Counter) Resolve(ctx context.Context, a *Allocation) (numbers Span, applied bool, err error) {
	state, err := c.Read(ctx)
	if errors.Is(err, driver.ErrNoItem) {
		err = fmt.Errorf("counter %s %s has been removed from the store", c.Key.Partition, c.Key.Sort)
	}
	if err != nil {
		return Span{}, false, err
	}
	if a.maybeApplied {
		numbers, applied, err = c.search(ctx, state, a)
		// An equal entry above a.last belongs to a later request with the same key,
		// made after the rule's limit was raised.
		if applied && numbers.Last <= a.last || err != nil {
			return numbers, applied, err
		}
	}
	if state.N > a.last-a.count {
		return Span{}, false, ErrNoRoom
	}
	a.base = state.N

	store := c.allocator.store
	full := len(state.Recent) >= c.capacity
	waitedInVain := a.waitedAtFloor != nil && *a.waitedAtFloor == state.Floor
	if full && waitedInVain {
		return Span{}, false, store.Retry(ctx, func() error { return c.compact(ctx, state) })
	}
	crowded := a.throttled && len(state.Recent) >= c.allocator.Compaction.From
	if waitedInVain || !full && !crowded {
		return Span{}, false, nil
	}
	// Another caller is probably compacting. Wait, so that our retries do not use
	// up the write capacity that it needs.
	a.waitedAtFloor = &state.Floor
	if err := store.Backoff(ctx, crowdedBackoff); err != nil {
		return Span{}, false, err
	}
	return c.Resolve(ctx, a)
}
