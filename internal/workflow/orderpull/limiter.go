package orderpull

import (
	"context"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// longestWait is the longest that a worker sleeps for its turn. If the wait would be
// longer, the task goes back to its queue.
const longestWait = 10 * time.Second

// limiter spaces out one shop's calls, across all workers. Each call reserves the next
// free moment in a shared row. That costs one write, unless another process has
// reserved one since.
type limiter struct {
	*Service

	mu  sync.Mutex
	row *rowstore.Row[rateRow]
}

type rateRow struct {
	// NextFree is the earliest moment that no call has reserved.
	NextFree time.Time `json:"free"`
}

func (s *Service) limiter(tenant, shop string) *limiter {
	name := [2]string{tenant, shop}
	if known, found := s.limiters.Get(name); found {
		return known
	}
	// If two goroutines each make a limiter, the shared row still keeps them in step.
	fresh := &limiter{Service: s, row: rowstore.New[rateRow](s.Table, rowstore.KeyOf("limit", tenant, shop))}
	s.limiters.Add(name, fresh)
	return fresh
}

// admit reserves a turn, gap after the one before, and sleeps until it comes.
func (l *limiter) admit(ctx context.Context, gap time.Duration) error {
	var turn time.Time
	err := l.update(ctx, func(rate *rateRow) (bool, error) {
		wait := max(rate.NextFree.Sub(l.Now()), 0)
		if wait > longestWait {
			return false, &failure.Error{
				Class: failure.Throttled, Cause: failure.RateLimit, Wait: wait,
				Reason: "the shop's rate limit is used up",
			}
		}
		turn = l.Now().Add(wait).Round(0)
		rate.NextFree = turn.Add(gap)
		return true, nil
	})
	if err != nil {
		return err
	}
	return l.sleep(ctx, turn.Sub(l.Now()))
}

// pause lets no call begin for a while.
func (l *limiter) pause(ctx context.Context, length time.Duration) error {
	until := l.Now().Add(length).Round(0)
	return l.update(ctx, func(rate *rateRow) (bool, error) {
		later := until.After(rate.NextFree)
		if later {
			rate.NextFree = until
		}
		return later, nil
	})
}

func (l *limiter) update(ctx context.Context, change func(*rateRow) (bool, error)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.row.Update(ctx, change)
}

func sleep(ctx context.Context, pause time.Duration) error {
	if pause <= 0 {
		return nil
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return failure.Throttled.Errorf(failure.RateLimit, "the attempt ran out of time while it waited for its turn")
	}
}
