package boltstore

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
)

// watchEvery bounds how long a store serves from files that have been replaced,
// and how far a power cut can set the marks back.
const watchEvery = 250 * time.Millisecond

var errReplaced = errors.New("was removed, replaced or overwritten while the store was open")

// watch halts the store if its files are no longer the ones that it is writing to.
// Commits to those would be lost at the next start, and their codes issued again.
func (s *Store) watch() {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for synced := s.position.Load(); ; {
		select {
		case <-ticker.C:
		case <-s.running.Done():
			return
		}
		err := s.checkInPlace()
		if position := s.position.Load(); err == nil && position != synced {
			synced, err = position, s.syncMarks()
		}
		if err != nil {
			_ = s.halt(err)
			return
		}
	}
}

func (s *Store) checkInPlace() error {
	// This is read first, since the file may grow meanwhile but never shrinks.
	size := bodyStart + s.journalSize.Load()
	mainInPlace, pathErr := disk.IsAt(s.main.file, s.main.path)
	start, readErr := s.main.readStart()
	info, statErr := s.main.file.Stat()
	tablesInPlace, markErr := s.innerMark.IsInPlace()
	switch err := cmp.Or(pathErr, readErr, statErr, markErr); {
	case err != nil:
		return err
	case !mainInPlace || info.Size() < size || !bytes.Equal(start, s.main.start):
		return fmt.Errorf("%s %w", s.main.path, errReplaced)
	case !tablesInPlace:
		return fmt.Errorf("%s %w", s.main.tablesDir(), errReplaced)
	}
	return nil
}
