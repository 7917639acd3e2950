package codegen

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// sightingLife is how long a counter's last known value serves as a base. An
// older one costs a refused write, and a longer search on every replay.
const sightingLife = 10 * time.Second

const neverWritten = math.MaxInt64

// counter is what one process knows of a stored counter. Nothing here is
// needed for safety, so it may be evicted, or exist twice.
type counter struct {
	engine   *engine
	key      driver.Key
	capacity int
	block    block
	// lastVersion is the rule version of the newest entry that was read.
	lastVersion atomic.Int64
	// alerted is the mark of the last alert that this process dealt with.
	alerted atomic.Pointer[driver.Key]

	mu sync.Mutex
	// n is a value that the counter has had, seen at seenAt.
	n      int64
	seenAt time.Time
	// written is n after this process's last write.
	written int64
	// busy means that other processes write faster than a base lasts.
	busy bool
}

func (e *engine) counter(key driver.Key) *counter {
	if known, ok := e.counters.Get(key); ok {
		return known
	}
	fresh := &counter{engine: e, key: key, capacity: e.folding.capacity(key), n: -1, written: neverWritten}
	fresh.block.leasing = newTurn()
	if known, ok, _ := e.counters.PeekOrAdd(key, fresh); ok {
		return known
	}
	return fresh
}

// known returns a value that the counter is sure to have reached.
func (c *counter) known() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.n
}

// base returns a recent value of the counter, or ErrNoItem.
func (c *counter) base(ctx context.Context) (int64, error) {
	c.mu.Lock()
	n, fresh := c.n, !c.busy && c.engine.now().Sub(c.seenAt).Abs() < sightingLife
	c.mu.Unlock()
	if fresh {
		return n, nil
	}
	state, err := c.read(ctx)
	return state.N, err
}

// create returns the counter's value, whoever created it.
func (c *counter) create(ctx context.Context, state driver.Counter) (int64, error) {
	err := c.engine.retry(ctx, func() error { return c.engine.store.CreateCounter(ctx, c.key, state) })
	if err == nil {
		c.saw(state.N)
	} else if errors.Is(err, driver.ErrConditionFailed) {
		state, err = c.read(ctx)
	}
	return state.N, err
}

func (c *counter) read(ctx context.Context) (driver.Counter, error) {
	state, err := c.engine.readCounter(ctx, c.key)
	if err != nil {
		return state, err
	}
	if c.saw(state.N); len(state.Recent) > 0 {
		newest, _, _ := decodeEntry(state.Recent[len(state.Recent)-1])
		c.lastVersion.Store(newest.version)
	}
	return state, nil
}

func (e *engine) readCounter(ctx context.Context, key driver.Key) (state driver.Counter, err error) {
	err = e.retry(ctx, func() (err error) {
		state, err = e.store.Counter(ctx, key)
		return err
	})
	return state, err
}

func (c *counter) saw(n int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.n, c.seenAt = max(c.n, n), c.engine.now()
}

// wrote reports whether the write was this process's first.
func (c *counter) wrote(state driver.Counter) (first bool) {
	c.saw(state.N)
	c.mu.Lock()
	defer c.mu.Unlock()
	first, c.busy = c.written == neverWritten, c.written < state.Floor
	c.written = c.n
	return first
}
