// Package tables keeps the store's items in sorted, compressed and checksummed
// files, with Pebble.
//
// Pebble's own log is turned off, and package journal does its job. That log ends
// the process when the disk is full, and takes damage at its end for a write that
// a crash cut short. The tables hold the position of their last commit, so that
// the journal knows what to replay.
package tables

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"syscall"

	"github.com/cockroachdb/pebble/v2"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// positionKey sorts before every item, as an item's key cannot start with NUL.
var positionKey = []byte("\x00position")

// FirstItemKey returns the lowest key that an item can have.
func FirstItemKey() []byte { return []byte{1} }

// Mode says what may be done to the tables.
type Mode int

// The modes.
const (
	// ReadOnly changes no file.
	ReadOnly Mode = iota
	ReadWrite
	Create
)

// Tables is safe for concurrent reads, beside one writer.
type Tables struct {
	dir     string
	db      *pebble.DB
	options *pebble.Options
	logger  *slog.Logger

	// failed ends when the tables must no longer be used, and its cause says why.
	failed context.Context
	fail   context.CancelCauseFunc
	// wedged is closed once Pebble has given up. Some of its calls then never return.
	wedged chan struct{}
	// setbacks carries the failures of background writes, which Pebble retries.
	setbacks chan error
}

// Open opens the tables in a directory, which the caller must have to itself.
func Open(dir string, mode Mode, logger *slog.Logger) (*Tables, error) {
	t := &Tables{dir: dir, logger: logger, wedged: make(chan struct{}), setbacks: make(chan error)}
	t.failed, t.fail = context.WithCancelCause(context.Background())
	t.options = t.newOptions(mode)
	var db *pebble.DB
	err := t.Guarded(func() (err error) {
		db, err = pebble.Open(dir, t.options)
		return err
	})
	// Opening to read does nothing but parse files, so most failures mean damage.
	if err != nil && mode == ReadOnly && !isEnvironmental(err) {
		return nil, t.damaged(err)
	} else if err != nil {
		return nil, err
	}
	t.db = db
	return t, nil
}

// isEnvironmental reports whether an error says nothing about a file's content.
func isEnvironmental(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOMEM) ||
		errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

func (t *Tables) isWedged() bool {
	select {
	case <-t.wedged:
		return true
	default:
		return false
	}
}

// Guarded makes a call that may panic on a damaged file, or may never return
// because Pebble has given up.
func (t *Tables) Guarded(call func() error) error {
	if t.isWedged() {
		return context.Cause(t.failed)
	}
	done := make(chan error, 1)
	go func() {
		defer func() {
			if reason := recover(); reason != nil {
				done <- fmt.Errorf("%v", reason)
			}
		}()
		done <- call()
	}()
	select {
	case err := <-done:
		return err
	case <-t.wedged:
		return context.Cause(t.failed)
	}
}

// Failed ends when damage has been found, or a write has failed for good.
func (t *Tables) Failed() context.Context { return t.failed }

// Close drops whatever has not been flushed.
func (t *Tables) Close() error { return t.Guarded(t.db.Close) }

func (t *Tables) damaged(cause error) error {
	if errors.Is(cause, disk.ErrDamaged) {
		return cause
	}
	return disk.Damaged(t.dir, "%v", cause)
}

// explain sorts the error of a read. Damage makes the tables fail; anything else may pass.
func (t *Tables) explain(err error) error {
	if pebble.IsCorruptionError(err) || errors.Is(err, os.ErrNotExist) {
		t.fail(t.damaged(err))
		return context.Cause(t.failed)
	} else if err != nil {
		return fmt.Errorf("%w: %w", driver.ErrTransient, err) // as when file descriptors have run out
	}
	return nil
}

// Position returns the position of the last commit that has been applied.
func (t *Tables) Position() (position int64, err error) {
	err = t.Read(func(c *Cursor) error {
		value, err := c.Get(positionKey)
		if err != nil {
			return err
		}
		if len(value) != 8 {
			return disk.Damaged(t.dir, "it has lost the position of its last commit")
		}
		position = int64(binary.LittleEndian.Uint64(value))
		return nil
	})
	return position, err
}

// Batch is changes that are applied together.
type Batch struct{ batch *pebble.Batch }

// NewBatch returns an empty batch, which must be closed.
func (t *Tables) NewBatch() Batch { return Batch{t.db.NewBatch()} }

// Set copies its arguments.
func (b Batch) Set(key, value []byte) { _ = b.batch.Set(key, value, nil) } // Only an indexed batch can fail.

// Delete copies its argument.
func (b Batch) Delete(key []byte) { _ = b.batch.Delete(key, nil) }

// Size is the batch's length in bytes.
func (b Batch) Size() int { return b.batch.Len() }

// Finish gives the batch its position, and returns it as a payload for the journal.
func (b Batch) Finish(position int64) []byte {
	b.Set(positionKey, binary.LittleEndian.AppendUint64(nil, uint64(position)))
	return b.batch.Repr()
}

// Close frees the batch and its payload.
func (b Batch) Close() { _ = b.batch.Close() } // It fails only when called twice.

// Apply shows a batch to readers. It is in a file only after a flush.
func (t *Tables) Apply(b Batch) error { return b.batch.Commit(pebble.NoSync) }

// Replay applies a payload from the journal.
func (t *Tables) Replay(payload []byte) error {
	b := t.NewBatch()
	defer b.Close()
	// Pebble keeps the buffer for a later batch, which may be another store's.
	if err := b.batch.SetRepr(bytes.Clone(payload)); err != nil {
		return err
	}
	return t.Apply(b)
}

// Flush is a write of memory to a file, which is under way or done.
type Flush <-chan struct{}

// StartFlush starts to make durable all that has been applied.
func (t *Tables) StartFlush() (Flush, error) { return t.db.AsyncFlush() }

// Await returns once the flush is done, or has met an error. Unless the tables
// have failed, the flush is then retried, and may be awaited again.
func (t *Tables) Await(flush Flush) error {
	select {
	case <-flush:
		return nil
	case err := <-t.setbacks:
		return err
	case <-t.failed.Done():
		return context.Cause(t.failed)
	}
}

// Flush makes durable all that has been applied.
func (t *Tables) Flush() error {
	var flush Flush
	err := t.Guarded(func() (err error) {
		flush, err = t.StartFlush()
		return err
	})
	if err != nil {
		return err
	}
	return t.Await(flush)
}
