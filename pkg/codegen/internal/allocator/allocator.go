// Package allocator takes numbers from stored counters, so that none is given
// twice and none is lost, whatever happens to a call or to the process. It knows
// nothing of rules or of how a code is printed.
//
// docs/internals/allocation.md explains the protocol. In short:
//
//   - Every write that takes numbers also appends an [Entry] to the counter. A
//     write whose reply was lost is resolved by looking for its entry.
//   - Compaction moves old entries from the counter to ledger pages.
//   - A [Request] record ties an idempotency key to one entry.
//   - A [Supply] gives out a counter's numbers: one write at a time for strict
//     rules, or from a block in memory for leased ones.
package allocator

import (
	"errors"
	"log/slog"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// cachedCounters is the most that a process keeps. One that is evicted is read again.
const cachedCounters = 50_000

// ErrNoRoom means that the counter has too few numbers left. Nothing was taken,
// and no earlier copy of the same write can still take anything.
var ErrNoRoom = errors.New("the counter has no room")

// Span is the numbers from First to Last.
type Span struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// Size is how many numbers the span holds.
func (s Span) Size() int64 { return s.Last - s.First + 1 }

// Allocator is one process's view of a store's counters. It is safe for
// concurrent use.
type Allocator struct {
	// Compaction may be replaced before the first call.
	Compaction Compaction

	store    *storeclient.Client
	logger   *slog.Logger
	counters *lru.Cache[driver.Key, *Counter]
}

// New makes no call to the store.
func New(store *storeclient.Client, logger *slog.Logger) *Allocator {
	counters, _ := lru.New[driver.Key, *Counter](cachedCounters) // It fails only for a size below 1.
	a := &Allocator{Compaction: smallCounters, store: store, logger: logger, counters: counters}
	if _, large := store.Driver.(driver.LargeCounterStore); large {
		a.Compaction = largeCounters
	}
	return a
}

// Counter returns this process's view of a counter, which need not exist yet.
func (a *Allocator) Counter(key driver.Key) *Counter {
	if known, ok := a.counters.Get(key); ok {
		return known
	}
	fresh := &Counter{Key: key, allocator: a, capacity: a.Compaction.capacity(key), n: -1, written: neverWritten}
	fresh.block.leasing = storeclient.NewMutex()
	if known, ok, _ := a.counters.PeekOrAdd(key, fresh); ok {
		return known
	}
	return fresh
}

// Forget drops what is known of every counter, and the leased numbers with it.
func (a *Allocator) Forget() { a.counters.Purge() }
