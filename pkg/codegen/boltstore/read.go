package boltstore

import (
	"context"
	"errors"
	"sync"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
)

// read runs look on a snapshot. The tables show only commits that are on disk.
func (s *Store) read(ctx context.Context, look func(*tables.Cursor) error) error {
	if err := s.gate.wait(ctx); err != nil {
		return err
	}
	s.using.RLock()
	defer s.using.RUnlock()
	if err := s.checkUsable(ctx); err != nil {
		return err
	}
	return s.haltIfDamaged(s.tables.Read(look))
}

func (s *Store) haltIfDamaged(err error) error {
	if errors.Is(err, ErrDamaged) {
		return s.halt(err)
	}
	return err
}

// readGate makes reads wait for a commit that may hold a PutAndAdd whose caller has
// left. [driver.JointStore] promises that such a write never shows up later.
type readGate struct {
	mu         sync.Mutex
	committing bool
	// reopened is non-nil while reads must wait, and is closed when the commit ends.
	reopened chan struct{}
}

func (g *readGate) wait(ctx context.Context) error {
	g.mu.Lock()
	reopened := g.reopened
	g.mu.Unlock()
	if reopened == nil {
		return nil
	}
	select {
	case <-reopened:
		return nil
	case <-ctx.Done():
		return transient(ctx.Err())
	}
}

// holdReads makes new reads wait for the commit that is under way, if one is.
func (g *readGate) holdReads() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.committing && g.reopened == nil {
		g.reopened = make(chan struct{})
	}
}

func (g *readGate) setCommitting(committing bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.committing = committing
	if g.reopened != nil {
		close(g.reopened)
		g.reopened = nil
	}
}
