package boltstore

import (
	"context"
	"errors"
	"sync"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// read runs look on a snapshot, and returns once that snapshot is on disk.
// bbolt shows a commit to readers as soon as it has written the meta page,
// which is before it syncs that page.
func (s *Store) read(ctx context.Context, look func(*bbolt.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return transient(err)
	}
	if err := s.gate.admit(ctx); err != nil {
		return err
	}
	var seenTx int
	outcome := s.db.View(func(tx *bbolt.Tx) error {
		seenTx = tx.ID()
		return look(tx)
	})
	if errors.Is(outcome, bolterrors.ErrDatabaseNotOpen) {
		return errClosed
	}
	if err := s.gate.wait(ctx, seenTx); err != nil {
		return err
	}
	return outcome
}

// syncGate tracks which transactions are on disk.
type syncGate struct {
	mu       sync.Mutex
	syncedTx int
	failure  error
	// committing is set while a batch is under way, and held if reads must await its end.
	committing, held bool
	// changed is closed and replaced when a wait may be over.
	changed chan struct{}
	// failed is closed when failure is set.
	failed chan struct{}
}

func newSyncGate(syncedTx int) *syncGate {
	return &syncGate{syncedTx: syncedTx, changed: make(chan struct{}), failed: make(chan struct{})}
}

// wait returns nil once the transaction is on disk, unless the gate has failed.
func (g *syncGate) wait(ctx context.Context, tx int) error {
	return g.await(ctx, func() bool { return tx <= g.syncedTx })
}

// admit returns nil once a read may take its snapshot.
func (g *syncGate) admit(ctx context.Context) error {
	return g.await(ctx, func() bool { return !g.held })
}

func (g *syncGate) await(ctx context.Context, holds func() bool) error {
	for {
		g.mu.Lock()
		over, failure, changed := holds(), g.failure, g.changed
		g.mu.Unlock()
		if failure != nil || over {
			return failure
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return transient(ctx.Err())
		}
	}
}

// holdReads makes new reads wait for the batch that is under way, if one is.
func (g *syncGate) holdReads() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.held = g.committing
}

func (g *syncGate) setCommitting(committing bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.committing = committing
	if g.held {
		g.held = false
		g.announce()
	}
}

func (g *syncGate) advance(syncedTx int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.syncedTx = syncedTx
	g.announce()
}

// fail shuts the gate for good. It may be called once.
func (g *syncGate) fail(failure error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failure = failure
	close(g.failed)
	g.announce()
}

func (g *syncGate) err() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.failure
}

func (g *syncGate) announce() {
	close(g.changed)
	g.changed = make(chan struct{})
}
