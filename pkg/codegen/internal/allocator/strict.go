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
	mu      sync.Mutex
	waiting []*waiter
	serving bool
}

// waiter is one caller in a queue.
type waiter struct {
	ctx   context.Context
	count int64
	at    time.Time
	// group is set while a write is under way for this caller. The queue's lock guards it.
	group *group

	// done is closed once numbers or err is set.
	done    chan struct{}
	numbers Span
	err     error
}

// group is the callers who share one write.
type group struct {
	members []*waiter
	total   int64
	// present counts the members who are still waiting, and abandon stops the write.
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
	for first := s.queue.first(); first != nil; first = s.queue.first() {
		s.serveGroup(ctx, first)
	}
}

// serveGroup makes one write, for the callers at the front of the queue.
func (s *Supply) serveGroup(ctx context.Context, first *waiter) {
	ctx, cancel := context.WithTimeout(ctx, storeclient.RequestTimeout)
	defer cancel()
	// Preparing can take several calls to the store, so the group is chosen after
	// it, from the callers who are still there.
	base, err := s.prepare(ctx, first.count)
	if errors.Is(err, ErrNoRoom) {
		s.queue.refuse(first, err)
		return
	}
	g := s.queue.nextGroup(min(s.Room(), limits.LeaseSize), cancel)
	if g == nil {
		return
	}
	var numbers Span
	if err == nil {
		numbers, err = s.allocateNew(ctx, base, Entry{Kind: Issued, Count: g.total, At: g.members[0].at})
	}
	if errors.Is(err, ErrNoRoom) && len(g.members) > 1 {
		// Some of them may still fit, and the counter's value is now known.
		s.queue.putBack(g)
		return
	}
	next := numbers.First
	for _, w := range g.members {
		w.numbers, w.err = Span{next, next + w.count - 1}, err
		next += w.count
		close(w.done)
	}
}

// join reports whether the queue needs a goroutine to serve it.
func (q *queue) join(w *waiter) (mustServe bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, w)
	mustServe, q.serving = !q.serving, true
	return mustServe
}

// leave follows the end of a caller's context. Once every member of a group has
// left, its write is no longer retried.
func (q *queue) leave(w *waiter) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.remove(w)
	if w.group == nil {
		return
	}
	w.group.present--
	if w.group.present == 0 {
		w.group.abandon()
	}
}

func (q *queue) remove(w *waiter) {
	q.waiting = slices.DeleteFunc(q.waiting, func(other *waiter) bool { return other == w })
}

// dropCancelled also catches the callers who have not yet woken up to leave.
func (q *queue) dropCancelled() {
	q.waiting = slices.DeleteFunc(q.waiting, func(w *waiter) bool { return w.ctx.Err() != nil })
}

// first returns the caller at the front. With none waiting it returns nil, and
// the queue is no longer being served.
func (q *queue) first() *waiter {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.dropCancelled()
	q.serving = len(q.waiting) > 0
	if !q.serving {
		return nil
	}
	return q.waiting[0]
}

func (q *queue) refuse(w *waiter, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.remove(w)
	w.err = err
	close(w.done)
}

// nextGroup takes the first caller, and those behind it that fit in room. It
// returns nil if all have left.
func (q *queue) nextGroup(room int64, abandon context.CancelFunc) *group {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.dropCancelled()
	if len(q.waiting) == 0 {
		return nil
	}
	g := &group{abandon: abandon}
	for _, w := range q.waiting {
		if g.members != nil && g.total+w.count > room {
			break
		}
		w.group = g
		g.members, g.total = append(g.members, w), g.total+w.count
	}
	g.present = len(g.members)
	q.waiting = slices.Delete(q.waiting, 0, len(g.members))
	return g
}

func (q *queue) putBack(g *group) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, w := range g.members {
		w.group = nil
	}
	q.waiting = slices.Insert(q.waiting, 0, g.members...)
}
