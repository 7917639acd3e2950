package boltstore

import (
	"cmp"
	"fmt"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/journal"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/mark"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// maxCommitBytes ends a commit early, so that it always fits in half of the journal.
const maxCommitBytes = journal.HalfBytes / 4

// committer is the one goroutine that changes the store. It takes all the writes
// that are waiting, and makes them durable with one sync.
type committer struct {
	store   *Store
	journal *journal.Writer
	marks   []*mark.Mark
	// sync makes the journal durable. Tests replace it to stall or fail.
	sync func() error
	// otherHalf is the flush after which the journal's other half may be written over.
	otherHalf tables.Flush
	// counters holds those that the last commit changed, as the next mostly needs the same.
	counters map[driver.Key]driver.Counter
}

func newCommitter(s *Store) *committer {
	return &committer{
		store:   s,
		journal: journal.NewWriter(s.main.file, s.main.journalPlace()),
		marks:   s.marks(),
		sync:    func() error { return disk.SyncData(s.main.file) },
	}
}

func (c *committer) run() {
	for writes := c.store.queue.nextBatch(); len(writes) > 0; writes = c.store.queue.nextBatch() {
		for len(writes) > 0 {
			c.store.gate.setCommitting(true)
			taken, err := c.commit(writes)
			c.store.gate.setCommitting(false)
			for _, w := range writes[:taken] {
				w.outcome = cmp.Or(err, w.outcome)
				close(w.done)
			}
			writes = writes[taken:]
		}
	}
}

// commit runs as many of the writes as fit in one commit, and sets their outcomes.
// An error takes the place of all those outcomes.
func (c *committer) commit(writes []*write) (taken int, err error) {
	s := c.store
	if err := s.Err(); err != nil {
		return len(writes), err
	}
	tx := newTransaction(s.tables.NewBatch(), c.counters)
	defer tx.batch.Close()
	changed := false
	err = s.tables.Read(func(stored *tables.Cursor) error {
		tx.stored = stored
		for ; taken < len(writes) && tx.size() < maxCommitBytes; taken++ {
			w := writes[taken]
			w.outcome = s.haltIfDamaged(w.run(tx))
			changed = changed || w.outcome == nil
		}
		return s.Err()
	})
	if err != nil {
		return max(taken, 1), s.haltIfDamaged(err)
	} else if !changed {
		// The writes saw only earlier commits, and those are on disk.
		return taken, nil
	}
	tx.writeCounters()
	if err := c.persist(tx.batch); err != nil {
		return taken, err
	}
	c.counters = tx.counters
	return taken, nil
}

// persist makes a batch durable, and only then shows it to readers.
func (c *committer) persist(batch tables.Batch) error {
	s := c.store
	commit := journal.Commit{Position: s.position.Load() + 1}
	commit.Payload = batch.Finish(commit.Position)
	if !c.journal.Fits(commit.Payload) {
		if err := c.switchHalves(); err != nil {
			return err
		}
	}
	err := c.journal.Append(commit)
	if disk.IsFull(err) {
		return transient(fmt.Errorf("%s cannot grow: free some disk space: %w", s.main.path, err))
	}
	s.journalSize.Store(c.journal.Size())
	if err == nil {
		err = c.sync()
	}
	for _, m := range c.marks {
		if err == nil {
			err = m.Set(commit.Position)
		}
	}
	if err == nil {
		err = s.tables.Apply(batch)
	}
	if err != nil {
		// After a failed sync the page cache may show data that the disk lacks, while
		// later syncs report success.
		const advice = "check the disk, then restart the process"
		return s.halt(fmt.Errorf("%s could not be saved: %s: %w", s.main.path, advice, err))
	}
	s.position.Store(commit.Position)
	return nil
}

// switchHalves waits until the tables have all that the journal's other half holds.
// That flush began a whole half ago, so it has ended unless the disk is full.
func (c *committer) switchHalves() error {
	s := c.store
	if c.otherHalf != nil {
		if err := s.tables.Await(c.otherHalf); err != nil {
			dir := s.main.tablesDir()
			return transient(fmt.Errorf("%s cannot be written, so check the free disk space: %w", dir, err))
		}
	}
	flush, err := s.tables.StartFlush()
	if err != nil {
		return s.halt(err)
	}
	c.otherHalf = flush
	c.journal.SwitchHalves()
	return nil
}
