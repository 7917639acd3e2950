package boltstore

import (
	"context"
	"errors"
)

// write is one caller's part of a shared transaction.
type write struct {
	// apply runs at most once, and changes nothing if it returns an error. It
	// may outlive the call, so it must hold none of the caller's slices.
	apply     func(*transaction) error
	abandoned <-chan struct{}
	outcome   error
	done      chan struct{}
}

// write returns the outcome of apply once the transaction it ran in is on disk.
// A failed condition waits too, since a write in the same batch may be its cause.
func (s *Store) write(ctx context.Context, apply func(*transaction) error) error {
	if err := s.checkUsable(ctx); err != nil {
		return err
	}
	w := &write{apply: apply, abandoned: ctx.Done(), done: make(chan struct{})}
	if err := s.queue.push(w); err != nil {
		return err
	}
	select {
	case <-w.done:
		if !errors.Is(w.outcome, errAbandoned) {
			return w.outcome
		}
	case <-s.halted.Done():
		return s.Err()
	case <-ctx.Done():
	}
	return transient(ctx.Err())
}

var errAbandoned = errors.New("the caller stopped waiting")

func (w *write) run(tx *transaction) error {
	select {
	case <-w.abandoned:
		return errAbandoned
	default:
		return w.apply(tx)
	}
}
