package allocator

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// queue lets concurrent strict callers share a write. They have no key and print
// the same text around their numbers, so one entry describes them all.
type queue struct {
	mu sync.Mutex
	// waiting can hold callers who have left. They are dropped when they reach the
	// front, so that leaving needs no search.
	waiting []*waiter
	serving bool
	// write is the latest one. Only one is under way at a time.
	write sharedWrite
}

// waiter is one caller in a queue.
type waiter struct {
	ctx   context.Context
	count int64
	at    time.Time
	// writeID is that of the last write sent for this caller, or 0. The queue's lock guards it.
	writeID int64

	// done is closed once numbers or err is set.
	done    chan struct{}
	numbers Span
	err     error
}

func (w *waiter) hasLeft() bool { return w.ctx.Err() != nil }

// sharedWrite is one write for a group of callers.
type sharedWrite struct {
	// id counts the queue's writes from 1.
	id int64
	// present counts the callers who are still waiting, and abandon stops the write.
	present int
	abandon context.CancelFunc
}

// TakeStrict returns the next count numbers of the counter, or [ErrNoRoom].
//
// A caller whose context ends before its write is sent takes no number. After
// that, the write may still be applied.
func (s *Supply) TakeStrict(ctx context.Context, count int64, at time.Time) (Span, error) {
	if err := ctx.Err(); err != nil {
		return Span{}, storeclient.Unavailable(err)
	}
	w := &waiter{ctx: ctx, count: count, at: at, done: make(chan struct{})}
	if s.queue.join(w) {
		// A write serves several callers, so it outlives the context of any one.
		go s.serveQueue(context.WithoutCancel(ctx))
	}
	select {
	case <-w.done:
	case <-ctx.Done():
		s.queue.leave(w)
	}
	// If both have happened, the numbers win: they have been taken.
	select {
	case <-w.done:
		return w.numbers, w.err
	default:
		return Span{}, storeclient.Unavailable(ctx.Err())
	}
}

func (s *Supply) serveQueue(ctx context.Context) {
	for {
		group := s.queue.nextGroup(min(s.Room(), limits.LeaseSize))
		if len(group) == 0 {
			return
		}
		s.serveGroup(ctx, group)
	}
}

// serveGroup makes one write. A caller who arrives meanwhile waits for the next
// group, so that it does not fail by a timeout that began before it came.
func (s *Supply) serveGroup(ctx context.Context, group []*waiter) {
	ctx, cancel := context.WithTimeout(ctx, storeclient.RequestTimeout)
	defer cancel()
	var numbers Span
	base, err := s.prepare(ctx, totalCount(group))
	if err == nil {
		// Preparing can take several calls to the store, so some may have left by now.
		group = s.queue.beginWrite(group, cancel)
		if len(group) == 0 {
			return
		}
		numbers, err = s.allocateNew(ctx, base, Entry{Kind: Issued, Count: totalCount(group), At: group[0].at})
	}
	if errors.Is(err, ErrNoRoom) && len(group) > 1 {
		// Some of them may still fit, and the counter's value is now known.
		s.queue.putBack(group)
		return
	}
	next := numbers.First
	for _, w := range group {
		w.numbers, w.err = Span{next, next + w.count - 1}, err
		next += w.count
		close(w.done)
	}
}

func totalCount(group []*waiter) (total int64) {
	for _, w := range group {
		total += w.count
	}
	return total
}

// join reports whether the queue needs a goroutine to serve it.
func (q *queue) join(w *waiter) (mustServe bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, w)
	mustServe, q.serving = !q.serving, true
	return mustServe
}

// leave is called when a caller's context ends. Once all who share a write have
// left, it is no longer retried.
func (q *queue) leave(w *waiter) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if w.writeID == 0 || w.writeID != q.write.id {
		return
	}
	q.write.present--
	if q.write.present == 0 {
		q.write.abandon()
	}
}

// nextGroup takes the first caller, and those behind it that fit in room. With
// none waiting it returns none, and the queue is no longer being served.
func (q *queue) nextGroup(room int64) (group []*waiter) {
	q.mu.Lock()
	defer q.mu.Unlock()
	group = q.waiting[:0] // It reuses the part of the array that leaves the queue.
	for ; len(q.waiting) > 0; q.waiting = q.waiting[1:] {
		w := q.waiting[0]
		if w.hasLeft() {
			continue
		}
		if len(group) > 0 && w.count > room {
			return group
		}
		group, room = append(group, w), room-w.count
	}
	q.waiting, q.serving = nil, len(group) > 0
	return group
}

// beginWrite returns those of a group who are still there. It holds the lock, so
// that each caller either is dropped here or finds its write in [queue.leave].
func (q *queue) beginWrite(group []*waiter, abandon context.CancelFunc) []*waiter {
	q.mu.Lock()
	defer q.mu.Unlock()
	group = slices.DeleteFunc(group, (*waiter).hasLeft)
	q.write = sharedWrite{id: q.write.id + 1, present: len(group), abandon: abandon}
	for _, w := range group {
		w.writeID = q.write.id
	}
	return group
}

func (q *queue) putBack(group []*waiter) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.Concat(group, q.waiting)
}
