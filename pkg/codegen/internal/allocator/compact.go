package allocator

import (
	"context"
	"encoding/json/v2"
	"errors"
	"time"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// Compaction says when entries move from a counter to the ledger.
type Compaction struct {
	// Keep is how many of the newest entries stay in the counter, so that a caller
	// whose last read is slightly stale still meets the floor condition.
	Keep int
	// A writer compacts when it leaves From entries in the counter, and again at
	// every Step beyond that.
	From, Step int
	// ItemBytes is the size to keep a counter below.
	ItemBytes int
}

var (
	// smallCounters keeps a counter within one DynamoDB write unit.
	smallCounters = Compaction{Keep: 8, From: 24, Step: 16, ItemBytes: 1024}
	largeCounters = Compaction{Keep: 48, From: 48 + storerules.MaxTrimEntries, Step: 48, ItemBytes: 8 << 10}
)

// capacity is the most entries that the counter with this key may hold.
func (c Compaction) capacity(key driver.Key) int {
	// DynamoDB counts names, three numbers of 11 bytes, and a byte for each element.
	const overhead = 60
	fits := (c.ItemBytes - overhead - len(key.Partition) - len(key.Sort)) / (maxEntryBytes + 1)
	return max(fits, c.From)
}

func (c Compaction) due(entries, capacity int) bool {
	return entries >= capacity || entries >= c.From && (entries-c.From)%c.Step == 0
}

// canWait reports whether the next step comes before the counter is full.
func (c Compaction) canWait(entries, capacity int) bool { return entries+c.Step < capacity }

// compact copies all but the newest entries of a counter to a ledger page, and
// then drops them from the counter. Any caller can do it again, so a failure is
// harmless until the counter is full.
func (c *Counter) compact(ctx context.Context, state driver.Counter) error {
	store := c.allocator.store.Driver
	joint, isJoint := store.(driver.JointStore)
	// A joint store applies many writes at once, so the counter may have grown far beyond
	// what this caller's own write saw. Reading it again is cheap there.
	if isJoint {
		if latest, err := store.Counter(ctx, c.Key); err == nil && latest.Floor == state.Floor {
			state = latest
		}
	}
	moved := len(state.Recent) - c.allocator.Compaction.Keep
	if !isJoint {
		moved = min(moved, storerules.MaxTrimEntries)
	}
	old := pageOf(state.Floor, state.Recent[:moved])
	last, err := old.last()
	if err != nil {
		return err
	}
	value, err := json.Marshal(old)
	if err != nil {
		return err
	}
	record := driver.Record{Key: keyspace.LedgerPage(c.Key, last), Value: value}
	trimming := driver.Trimming{Entries: moved, OldFloor: state.Floor, NewFloor: last}
	if isJoint {
		return storeclient.Ignoring(driver.ErrConditionFailed, joint.PutAndTrim(ctx, record, c.Key, trimming))
	}
	// If a page with this key exists, it will do: it ends at the same number, and
	// starts at a floor that the counter has had, so the ledger has no hole.
	if err := storeclient.Ignoring(driver.ErrConditionFailed, store.Put(ctx, record)); err != nil {
		return err
	}
	return c.trim(ctx, trimming)
}

// trim retries at once, but only briefly. A throttled trim lets the counter fill,
// which stops every caller, yet a request is waiting for this call to end.
func (c *Counter) trim(ctx context.Context, trimming driver.Trimming) error {
	const maxTries, maxTime = 4, 100 * time.Millisecond
	began := time.Now()
	for tries := 1; ; tries++ {
		err := c.allocator.store.Driver.Trim(ctx, c.Key, trimming)
		if !errors.Is(err, driver.ErrTransient) || tries == maxTries || time.Since(began) > maxTime {
			return storeclient.Ignoring(driver.ErrConditionFailed, err)
		}
	}
}
