package boltstore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/mark"
)

// ErrMarkDir means that [Options.MarkDir] cannot be used.
var ErrMarkDir = errors.New("cannot keep the high-water mark")

func outerMarkPath(markDir, identity string) string { return filepath.Join(markDir, identity+".mark") }

// readOuterMark returns 0 if there is no mark that can be read.
func readOuterMark(markDir, identity string) int64 {
	if markDir == "" {
		return 0
	}
	position, _ := mark.Read(outerMarkPath(markDir, identity))
	return position
}

// lockInnerMark shuts out a process that uses the same tables through another copy of
// the main file. Until it has stopped, what the tables and the mark say may change.
func (s *Store) lockInnerMark() (err error) {
	if err := checkPresent(s.main.tablesDir()); err != nil {
		return err
	}
	s.innerMark, err = mark.Open(innerMarkPath(s.main.tablesDir()), os.O_RDWR)
	return err
}

// checkMarkDir fails unless a new mark could be kept in the directory, if there is one.
func checkMarkDir(markDir string) error {
	if markDir == "" {
		return nil
	}
	var probe *os.File
	err := os.MkdirAll(markDir, 0o700)
	if err == nil {
		probe, err = createNameless(markDir)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrMarkDir, err)
	}
	return probe.Close()
}

// openOuterMark locks the mark. It logs one that was expected, and is missing or damaged.
func (s *Store) openOuterMark(markDir string, expected bool) (err error) {
	if markDir == "" {
		return nil
	}
	path := outerMarkPath(markDir, s.identity)
	_, unread := mark.Read(path)
	if err = os.MkdirAll(markDir, 0o700); err == nil {
		s.outerMark, err = mark.Open(path, os.O_RDWR|os.O_CREATE)
	}
	if errors.Is(err, ErrInUse) {
		return fmt.Errorf("another copy of this store is being served, and the two would repeat codes: %w", err)
	}
	// The mark was read before it was locked, and its last holder may have moved it since.
	if readOuterMark(markDir, s.identity) > s.position.Load() {
		return fmt.Errorf("%s holds %w", s.main.dir(), ErrRolledBack)
	}
	if err == nil && unread != nil {
		err = errors.Join(s.outerMark.Reset(s.position.Load()), disk.SyncPath(markDir))
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrMarkDir, err)
	}
	if unread != nil && expected {
		s.logger.Warn("the store's high-water mark is missing or unreadable, so a new one is begun; "+
			"an older copy that was written over the store's files in place would not have been noticed",
			"mark", path, "error", unread)
	}
	return nil
}

// marks returns those that are open.
func (s *Store) marks() []*mark.Mark {
	return slices.DeleteFunc([]*mark.Mark{s.innerMark, s.outerMark}, func(m *mark.Mark) bool { return m == nil })
}

func (s *Store) eachMark(do func(*mark.Mark) error) error {
	for _, m := range s.marks() {
		if err := do(m); err != nil {
			return err
		}
	}
	return nil
}

// resetMarks catches up with a commit that a crash left unmarked.
func (s *Store) resetMarks() error {
	return s.eachMark(func(m *mark.Mark) error { return m.Reset(s.position.Load()) })
}

func (s *Store) syncMarks() error { return s.eachMark((*mark.Mark).Sync) }
