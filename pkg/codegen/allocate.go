package codegen

import (
	"context"
	"errors"
	"fmt"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// crowdedBackoff starts the waits 64 times as long when a counter is throttled or
// full. Callers who come back sooner spend its write units on refusals.
const crowdedBackoff = 6

// errNoRoom means that a ticket's numbers do not fit, and so never will.
var errNoRoom = errors.New("the counter has no room")

// span is the numbers from First to Last.
type span struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

func (s span) size() int64 { return s.Last - s.First + 1 }

// ticket is one allocation, which takes effect at most once however often, and
// by however many callers, it is sent. docs/internals/allocation.md has the argument.
type ticket struct {
	entry []byte
	count int64
	// base is a value that the counter had before any copy of the entry could
	// have been applied.
	base int64
	// last is the highest number that may be taken.
	last int64
	// shared is set once the entry may have been sent without our seeing the outcome.
	shared bool
	// throttled is set once a write has failed as one to a crowded counter does.
	throttled bool
	// waitedAt is the floor at which the ticket last waited for a fold.
	waitedAt *int64
	// bookmark is where a long search for a claim's entry notes how far it got.
	bookmark *driver.Key
}

// allocate returns the ticket's numbers, or errNoRoom.
func (c *counter) allocate(ctx context.Context, t *ticket) (span, error) {
	failures := 0
	for attempt := 0; ; attempt++ {
		state, err := c.engine.store.Add(ctx, c.key, c.addition(t))
		switch {
		case err == nil:
			return c.added(ctx, t, state), nil
		case errors.Is(err, driver.ErrTransient):
			t.shared, t.throttled = true, true
			failures++
		case errors.Is(err, driver.ErrConditionFailed):
			failures = 0
		default:
			return span{}, err
		}

		// The first refusal mostly means a stale base, which waiting does not mend.
		if (attempt > 0 || failures > 0) && c.engine.backoff(ctx, attempt+crowdedBackoff*min(failures, 1)) != nil {
			return span{}, unavailable(err)
		}
		numbers, found, recoverErr := c.recover(ctx, t)
		if found || recoverErr != nil {
			return numbers, recoverErr
		}
		if failures == maxFailures {
			return span{}, unavailable(err)
		}
	}
}

func (c *counter) addition(t *ticket) driver.Addition {
	return driver.Addition{Entry: t.entry, Count: t.count, MaxFloor: t.base, MaxN: t.last - t.count, Capacity: c.capacity}
}

// added follows the write that applied a ticket, and returns its numbers.
func (c *counter) added(ctx context.Context, t *ticket, state driver.Counter) span {
	first, entries := c.wrote(state), len(state.Recent)
	// A cold start is slow enough. It leaves the fold to the next step, unless
	// others are writing too, who would soon fill the counter.
	spared := first && t.base+t.count == state.N && c.engine.folding.canWait(entries, c.capacity)
	if c.engine.folding.due(entries, c.capacity) && !spared {
		if err := c.fold(ctx, state); err != nil {
			c.engine.logger.DebugContext(ctx, "a fold is left to a later call", "error", err)
		}
	}
	return span{state.N - t.count + 1, state.N}
}

// recover returns the ticket's numbers if it has been applied. If not, it
// readies the ticket and the counter for another try, or returns errNoRoom.
func (c *counter) recover(ctx context.Context, t *ticket) (numbers span, found bool, err error) {
	state, err := c.read(ctx)
	if errors.Is(err, driver.ErrNoItem) {
		err = fmt.Errorf("counter %s %s has been removed from the store", c.key.Partition, c.key.Sort)
	}
	if err != nil {
		return span{}, false, err
	}
	if t.shared {
		numbers, found, err = c.search(ctx, state, t)
		// Numbers above t.last went to a later claim on the key, which had more room.
		if found && numbers.Last <= t.last || err != nil {
			return numbers, found, err
		}
	}
	if state.N > t.last-t.count {
		return span{}, false, errNoRoom
	}
	t.base = state.N
	full, waited := len(state.Recent) >= c.capacity, t.waitedAt != nil && *t.waitedAt == state.Floor
	if full && waited {
		return span{}, false, c.engine.retry(ctx, func() error { return c.fold(ctx, state) })
	}
	crowded := t.throttled && len(state.Recent) >= c.engine.folding.from
	if waited || !full && !crowded {
		return span{}, false, nil
	}
	// A fold is most likely under way. In a crowd it needs the write units, and the
	// counter would fill before it ends.
	t.waitedAt = &state.Floor
	if err := c.engine.backoff(ctx, crowdedBackoff); err != nil {
		return span{}, false, err
	}
	return c.recover(ctx, t)
}

// allocateNew sends an entry that no other caller knows.
func (s *source) allocateNew(ctx context.Context, e entry) (span, error) {
	// Checked first too, so that a batch that can never fit leaves its rule unused.
	if e.count > s.room() {
		return span{}, errNoRoom
	}
	base, err := s.base(ctx)
	if err != nil {
		return span{}, err
	}
	if base > s.last-e.count {
		return span{}, errNoRoom
	}
	e.version, e.nonce = int64(s.layout.rule.Version), s.rule.engine.entryNonce()
	return s.counter.allocate(ctx, &ticket{entry: e.encode(), count: e.count, base: base, last: s.last})
}
