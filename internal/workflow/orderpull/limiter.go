package orderpull

import (
	"context"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// longestWait is how long a worker waits in place. Past it, the task goes back to its queue.
const longestWait = 10 * time.Second

// limiter spaces one shop's calls, across all workers. Each call books the next
// free moment in a shared row, which costs one write unless another process has booked since.
type limiter struct {
	*Service

	mu  sync.Mutex
	row *rowstore.Row[bookings]
}

type bookings struct {
	// Free is the first moment that is not booked.
	Free time.Time `json:"free"`
}

func (s *Service) limiter(tenant, shop string) *limiter {
	name := [2]string{tenant, shop}
	if known, found := s.limiters.Get(name); found {
		return known
	}
	// Two that are made at once share the row, as two processes do.
	fresh := &limiter{Service: s, row: rowstore.New[bookings](s.Table, rowstore.Alone("limit", tenant, shop))}
	s.limiters.Add(name, fresh)
	return fresh
}

func (l *limiter) admit(ctx context.Context, gap time.Duration) error {
	var turn time.Time
	err := l.update(ctx, func(b *bookings) (bool, error) {
		wait := max(b.Free.Sub(l.Now()), 0)
		if wait > longestWait {
			return false, &failure.Error{Class: failure.Throttled, Cause: failure.RateLimit, Reason: "the shop's rate limit is used up", Wait: wait}
		}
		turn = l.Now().Add(wait).Round(0)
		b.Free = turn.Add(gap)
		return true, nil
	})
	if err != nil {
		return err
	}
	return l.sleep(ctx, turn.Sub(l.Now()))
}

// hold lets no call begin for a while.
func (l *limiter) hold(ctx context.Context, pause time.Duration) error {
	until := l.Now().Add(pause).Round(0)
	return l.update(ctx, func(b *bookings) (bool, error) {
		later := until.After(b.Free)
		if later {
			b.Free = until
		}
		return later, nil
	})
}

func (l *limiter) update(ctx context.Context, change func(*bookings) (bool, error)) error {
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
