package allocator

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// slowPreparer takes a second, in which the callers queue up.
type slowPreparer struct{ counter *Counter }

func (p slowPreparer) Prepare(ctx context.Context) (int64, error) {
	time.Sleep(time.Second)
	return p.counter.Create(ctx, driver.Counter{})
}

// countingContext counts how often the queue looks at a caller.
type countingContext struct {
	context.Context //nolint:containedctx // it is a context itself
	looks           *atomic.Int64
}

func (c countingContext) Err() error {
	c.looks.Add(1)
	return c.Context.Err()
}

func TestALongQueueAtTheEndOfARangeIsServedInLinearTime(t *testing.T) {
	const callers, last = 500, 10
	synctest.Test(t, func(t *testing.T) {
		rule := keyspace.RuleNamed("", "P")
		allocator := New(storeclient.New(memstore.New(), time.Now), slog.New(slog.DiscardHandler))
		counter := allocator.Counter(rule.Counter("GLOBAL", "-"))
		supply := &Supply{Counter: counter, Rule: rule, Lowest: 1, Last: last, Preparer: slowPreparer{counter}}

		var looks, served atomic.Int64
		var running sync.WaitGroup
		for range callers {
			running.Go(func() {
				_, err := supply.TakeStrict(countingContext{t.Context(), &looks}, 1, time.Now())
				if err == nil {
					served.Add(1)
				} else if !errors.Is(err, ErrNoRoom) {
					t.Error(err)
				}
			})
		}
		running.Wait()
		if served.Load() != last || looks.Load() > 5*callers {
			t.Errorf("served %d of %d callers, with %d looks at them", served.Load(), callers, looks.Load())
		}
	})
}
