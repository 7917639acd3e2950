package allocator

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// baseLife is how long a counter's last known value serves as a base. An older
// one would cost a refused write, and a longer search on every replay.
const baseLife = 10 * time.Second

const neverWritten = math.MaxInt64

// Counter is what one process knows of a stored counter. Nothing here is needed
// for safety, so it may be evicted, or exist twice.
type Counter struct {
	Key driver.Key
	// Alerted is the key of the last alert that this process dealt with.
	Alerted atomic.Pointer[driver.Key]

	allocator *Allocator
	// capacity is the most entries that the stored counter may hold.
	capacity    int
	block       block
	lastVersion atomic.Int64

	mu sync.Mutex
	// n is a value that the counter has had, seen at seenAt.
	n      int64
	seenAt time.Time
	// written is n after this process's last write.
	written int64
	// contended means that other processes write so fast that a remembered base
	// would be below the floor, and the write refused.
	contended bool
}

// Known returns a value that the counter is sure to have reached, or -1 if this
// process has not seen the counter.
func (c *Counter) Known() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.n
}

// LastVersion returns the rule version of the newest entry that has been read.
func (c *Counter) LastVersion() int64 { return c.lastVersion.Load() }

// Base returns a recent value of the counter, or [driver.ErrNoItem].
func (c *Counter) Base(ctx context.Context) (int64, error) {
	c.mu.Lock()
	n, fresh := c.n, !c.contended && c.allocator.store.Now().Sub(c.seenAt).Abs() < baseLife
	c.mu.Unlock()
	if fresh {
		return n, nil
	}
	state, err := c.Read(ctx)
	return state.N, err
}

// Create stores the counter unless it exists, and returns its value.
func (c *Counter) Create(ctx context.Context, state driver.Counter) (int64, error) {
	store := c.allocator.store
	err := store.Retry(ctx, func() error { return store.Driver.CreateCounter(ctx, c.Key, state) })
	if err == nil {
		c.noteValue(state.N)
	} else if errors.Is(err, driver.ErrConditionFailed) {
		state, err = c.Read(ctx)
	}
	return state.N, err
}

// Read returns the stored counter, or [driver.ErrNoItem].
func (c *Counter) Read(ctx context.Context) (driver.Counter, error) {
	state, err := c.allocator.store.Counter(ctx, c.Key)
	if err != nil {
		return state, err
	}
	c.noteValue(state.N)
	if len(state.Recent) > 0 {
		newest, _, _ := decodeEntry(state.Recent[len(state.Recent)-1])
		c.lastVersion.Store(newest.Version)
	}
	return state, nil
}

func (c *Counter) noteValue(n int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.n, c.seenAt = max(c.n, n), c.allocator.store.Now()
}

// noteWrite reports whether the write was this process's first to the counter.
func (c *Counter) noteWrite(state driver.Counter) (first bool) {
	c.noteValue(state.N)
	c.mu.Lock()
	defer c.mu.Unlock()
	first = c.written == neverWritten
	c.contended = c.written < state.Floor
	c.written = c.n
	return first
}
