package boltstore

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/journal"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/mark"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
)

// examination is what the files of a store say, read without changing them.
type examination struct {
	// tables is read-only, and must be closed.
	tables *tables.Tables
	// unapplied holds the payloads of the commits that only the journal has.
	unapplied [][]byte
	// position is the number of the last commit.
	position int64
	// mainFileBehind is set if the tables have commits that the main file never saw.
	// The two are then from different times, as when a copy is laid over a directory.
	mainFileBehind bool
}

func innerMarkPath(tablesDir string) string { return filepath.Join(tablesDir, "position") }

// checkPresent fails with ErrDamaged if the tables' directory, or the mark in it, is missing.
func checkPresent(tablesDir string) error {
	if _, err := os.Stat(tablesDir); errors.Is(err, fs.ErrNotExist) {
		return disk.Damaged(filepath.Dir(tablesDir), "it lacks %s. A store is its whole directory, and not %s alone",
			filepath.Base(tablesDir), FileName)
	}
	if _, err := os.Stat(innerMarkPath(tablesDir)); errors.Is(err, fs.ErrNotExist) {
		return disk.Damaged(innerMarkPath(tablesDir), "it is missing")
	}
	return nil
}

// examine fails with ErrDamaged unless the tables and the journal together hold
// every commit that the store is known to have made.
func examine(main *mainFile, tablesDir string, logger *slog.Logger) (*examination, error) {
	if err := checkPresent(tablesDir); err != nil {
		return nil, err
	}
	opened, err := tables.Open(tablesDir, tables.ReadOnly, logger)
	if err != nil {
		return nil, err
	}
	e := &examination{tables: opened}
	if err := e.readPositions(main, tablesDir); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return e, nil
}

func (e *examination) readPositions(main *mainFile, tablesDir string) error {
	applied, err := e.tables.Position()
	if err != nil {
		return err
	}
	commits, err := journal.Read(main.file, main.journalPlace())
	if err != nil {
		return err
	}
	e.position = applied
	lastInMainFile := main.header.Position
	for _, commit := range commits {
		lastInMainFile = max(lastInMainFile, commit.Position)
		if commit.Position == e.position+1 {
			e.position, e.unapplied = commit.Position, append(e.unapplied, commit.Payload)
		}
	}
	if e.position < lastInMainFile {
		return disk.Damaged(main.dir(),
			"it has made %d commits, but commit %d is in neither its tables nor its journal",
			lastInMainFile, e.position+1)
	}
	e.mainFileBehind = lastInMainFile < applied

	// Only the mark can tell damage at the journal's end from a write that a crash cut short.
	marked, err := mark.Read(innerMarkPath(tablesDir))
	if err == nil && e.position < marked {
		return disk.Damaged(main.path, "its journal can be read up to commit %d, but the store has made %d",
			e.position, marked)
	}
	return err
}

// verifyAtStartBytes takes about a tenth of a second to check. A test lowers it.
var verifyAtStartBytes int64 = 64 << 20

// verifyIfSmall checks every block of the tables, unless that would delay the start.
// Each block is also checked whenever it is read.
func (e *examination) verifyIfSmall() (verified bool, err error) {
	size, err := e.tables.Size()
	if err != nil || size > verifyAtStartBytes {
		return false, err
	}
	return true, e.tables.Verify(context.Background())
}
