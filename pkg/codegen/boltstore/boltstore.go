// Package boltstore is the embedded store: a [driver.Store] in one local
// directory, for a single process.
//
// No call is answered before the state it saw is on disk. Concurrent writes
// share one commit and its sync; a lone write waits for nobody. Everything stored
// has a checksum, so a damaged store gives the right answer or none. A copy of the
// directory has another identity than the original, so a Generator refuses to
// issue from it; see [Options].
//
// A call whose context ends returns [driver.ErrTransient] at once, and a write
// may still apply; after PutAndAdd, later reads wait to see whether it did. A full
// disk fails writes with ErrTransient until there is space again. If a sync fails,
// the list of tables cannot be written, damage is found, or the files are replaced,
// the store halts: every call then fails with ErrTransient until it is opened anew.
//
// docs/internals/storage.md describes the files.
package boltstore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/mark"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// FileName is the name of the store's main file within its directory. A backup is
// restored by saving it under this name in a new directory.
const FileName = "codegen.db"

var (
	// ErrInUse means that another process has the store open.
	ErrInUse = disk.ErrInUse
	// ErrDamaged means that a file of the store, or a backup, is not as it was written.
	ErrDamaged = disk.ErrDamaged
	// ErrNoStore means that a directory holds no store.
	ErrNoStore = errors.New("no store")

	errClosed = errors.New("the embedded store is closed")
)

// Store is safe for concurrent use.
type Store struct {
	main   *mainFile
	tables *tables.Tables
	logger *slog.Logger
	// identity and copyNote are as in the header, and do not change while the store is open.
	identity string
	copyNote copyNote
	// innerMark is beside the tables. outerMark is outside the directory, or nil.
	innerMark, outerMark *mark.Mark
	// position is the number of the last commit, counted from 1.
	position atomic.Int64
	// journalSize lets the watcher notice a main file that has been cut short.
	journalSize atomic.Int64

	queue     *writeQueue
	committer *committer
	gate      readGate

	// halted ends when the store must serve no more, and its cause says why.
	halted     context.Context
	cancelHalt context.CancelCauseFunc
	// running ends when Close is called.
	running context.Context
	stop    context.CancelFunc
	// background holds the committer, the watcher and the first check of the tables.
	background sync.WaitGroup
	// using is held for reading by each use of the tables from a caller's goroutine.
	using     sync.RWMutex
	closeOnce sync.Once
}

var (
	_ driver.LargeCounterStore = (*Store)(nil)
	_ driver.JointStore        = (*Store)(nil)
)

// HoldsLargeCounters implements [driver.LargeCounterStore].
func (*Store) HoldsLargeCounters() {}

// Identity implements [driver.Store]. A restored [Backup] has a new one, and so
// has a directory that was found to be a copy.
func (s *Store) Identity(ctx context.Context) (string, error) {
	if err := s.checkUsable(ctx); err != nil {
		return "", err
	}
	return s.identity, nil
}

// Origin says whether the directory was found to be a copy when it was opened. It
// goes on saying so, also after a restart, until something is written to the store.
func (s *Store) Origin() Origin { return s.copyNote.originAt(s.position.Load()) }

// Halted is closed once the store has stopped for good. [Store.Err] then says why.
func (s *Store) Halted() <-chan struct{} { return s.halted.Done() }

// Err is nil unless the store has halted.
func (s *Store) Err() error { return context.Cause(s.halted) }

// halt refuses all further calls, and returns the first cause of that.
func (s *Store) halt(cause error) error {
	s.cancelHalt(transient(fmt.Errorf("the store has stopped, and serves nothing until it is opened again: %w", cause)))
	return s.Err()
}

func (s *Store) checkUsable(ctx context.Context) error {
	switch {
	case s.running.Err() != nil:
		return errClosed
	case s.halted.Err() != nil:
		return s.Err()
	case ctx.Err() != nil:
		return transient(ctx.Err())
	}
	return nil
}

// Close finishes the writes already accepted and releases the files. Later calls
// fail with a permanent error. Closing again does nothing.
func (s *Store) Close() (err error) {
	s.closeOnce.Do(func() {
		s.queue.close()
		s.stop()
		// If Pebble has given up, the committer or a read may be stuck in it.
		stuck := s.tables.Guarded(s.awaitIdle)
		if stuck == nil && s.Err() == nil && s.checkInPlace() == nil {
			// If this fails, as on a full disk, the journal keeps the commits for the next start.
			if err := s.checkpoint(); err != nil {
				s.logger.Warn("the embedded store's journal is left for the next start", "error", err)
			}
		}
		err = s.release()
	})
	return err
}

// awaitIdle waits for the goroutines and the reads that use the tables. Once the
// store is stopping, no other read gets as far as the tables.
func (s *Store) awaitIdle() error {
	s.background.Wait()
	s.using.Lock()
	defer s.using.Unlock()
	return nil
}

// checkpoint moves every commit from the journal to the tables, and empties the journal.
func (s *Store) checkpoint() error {
	position := s.position.Load()
	if position == s.main.header.Position && s.journalSize.Load() == 0 {
		return nil
	}
	if err := s.tables.Flush(); err != nil {
		return err
	}
	next := s.main.header
	next.Position = position
	if err := s.main.writeHeader(next); err != nil {
		return err
	}
	s.journalSize.Store(0)
	return errors.Join(s.main.dropBody(), s.syncMarks())
}

// release closes whatever has been opened, the main file with its lock last.
func (s *Store) release() error {
	var errs []error
	if s.tables != nil {
		errs = append(errs, s.tables.Close())
	}
	for _, m := range s.marks() {
		errs = append(errs, m.Close())
	}
	return errors.Join(append(errs, s.main.file.Close())...)
}

func transient(cause error) error {
	return fmt.Errorf("%w: %w", driver.ErrTransient, cause)
}
