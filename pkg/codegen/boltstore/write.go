package boltstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"go.etcd.io/bbolt"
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
	if err := ctx.Err(); err != nil {
		return transient(err)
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

func (s *Store) commitLoop() {
	defer close(s.stopped)
	for batch := s.queue.nextBatch(); len(batch) > 0; batch = s.queue.nextBatch() {
		s.gate.setCommitting(true)
		err := s.commitBatch(batch)
		s.gate.setCommitting(false)
		for _, w := range batch {
			if err != nil {
				w.outcome = err
			}
			close(w.done)
		}
	}
}

// commitBatch sets each write's outcome. An error aborts them all.
func (s *Store) commitBatch(batch []*write) error {
	if err := s.gate.err(); err != nil {
		return err
	}
	tx, err := s.db.Begin(true)
	if err != nil {
		return s.halt(err)
	}
	shared, changed := newTransaction(tx), false
	for _, w := range batch {
		w.outcome = w.run(shared)
		changed = changed || w.outcome == nil
	}
	if !changed {
		// The batch saw only earlier commits, and those are on disk.
		return tx.Rollback()
	}
	if err := shared.flush(); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	id := tx.ID()
	if err := s.commit(tx); err != nil {
		if isOutOfSpace(err) && !s.mayBeVisible(id) {
			return transient(fmt.Errorf("%s cannot grow: free some disk space: %w", s.path, err))
		}
		return s.halt(err)
	}
	s.gate.advance(id)
	return nil
}

// Halted is closed once the store has stopped for good after a failed sync.
// [Store.Err] then says why.
func (s *Store) Halted() <-chan struct{} { return s.gate.failed }

// Err is nil unless the store has halted.
func (s *Store) Err() error { return s.gate.err() }

// halt refuses all further calls. After a failed sync the page cache may show
// data that the disk lacks, while later syncs report success.
func (s *Store) halt(cause error) error {
	err := transient(fmt.Errorf("%s could not be saved, so it serves nothing until it is reopened: "+
		"check the disk, then restart the process: %w", s.path, cause))
	s.gate.fail(err)
	return err
}

// isOutOfSpace reports whether a commit failed to extend or write the file. A
// sync can run out of space too, but bbolt reports that as a bare errno or as
// the operation "sync". It flattens a failed truncate into text.
func isOutOfSpace(err error) bool {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Op == "write" && isAny(err, syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG)
	}
	return strings.HasPrefix(err.Error(), "file resize error")
}

// mayBeVisible reports whether a failed commit got as far as its meta page.
func (s *Store) mayBeVisible(id int) bool {
	visible := true
	err := s.db.View(func(tx *bbolt.Tx) error {
		visible = tx.ID() >= id
		return nil
	})
	return visible || err != nil
}
