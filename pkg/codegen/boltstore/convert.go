package boltstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
)

// A store is created, restored from a backup, or migrated from format version 2
// in the same steps:
//
//  1. Its tables are built in a directory with a temporary name.
//  2. Its main file is written under a temporary name, and renamed to FileName.
//  3. The tables get their real name.
//
// A kill before the rename in step 2 leaves the earlier file as it was, and the
// work is done again. After it, the release that used bbolt refuses the directory,
// and the next start finishes step 3.
const (
	buildingPrefix = "building-"
	newMainName    = FileName + ".new"
)

// afterStep lets tests stop a conversion after each step.
var afterStep = func(string) {}

var errCreatedMeanwhile = errors.New("another process has created the store")

func create(dir string, logger *slog.Logger) (*mainFile, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data directory: %w", err)
	}
	// The lock on this file decides between two processes that both found no store.
	file, err := lockNamed(dir, newMainName, os.O_RDWR|os.O_CREATE)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(filepath.Join(dir, FileName)); err == nil {
		return nil, errors.Join(errCreatedMeanwhile, os.Remove(filepath.Join(dir, newMainName)), file.Close())
	}
	noItems := func(visitItem) error { return nil }
	return install(dir, file, header{Identity: rand.Text()}, noItems, logger)
}

// convert replaces a backup, or a file of format version 2, with a store. It closes old.
func convert(old *mainFile, logger *slog.Logger) (_ *mainFile, err error) {
	defer func() {
		if err != nil {
			_ = old.file.Close()
			return
		}
		// An earlier release that is waiting for the old file's lock must give up, and
		// not go on to serve from a file that no longer has a name.
		time.AfterFunc(time.Second, func() { _ = old.file.Close() })
	}()
	source, err := old.contents(context.Background())
	if err != nil {
		return nil, err
	}
	// The items count as the first commit.
	h := header{Identity: source.identity, Position: 1}
	if origin := source.origin(old.dir()); origin != Original {
		h.Identity, h.Copy = rand.Text(), copyNote{Origin: origin, Position: h.Position}
	}
	if leftOver := namesWith(old.dir(), tablesPrefix); leftOver != nil {
		logger.Warn("another file has been put in the place of a store's "+FileName+
			"; that store's tables are no longer used, and may be deleted", "tables", leftOver)
	}
	logger.Info("converting "+FileName+", which takes a few seconds for each million keys",
		"path", old.path, "format", source.format, "backup", source.identity == "")
	file, err := lockNamed(old.dir(), newMainName, os.O_RDWR|os.O_CREATE)
	if err != nil {
		return nil, err
	}
	return install(old.dir(), file, h, source.items, logger)
}

// install takes steps 1 and 2. The file is the locked newMainName.
func install(dir string, file *os.File, h header, items itemSource, logger *slog.Logger) (*mainFile, error) {
	h.Format, h.Tables = formatVersion, rand.Text()
	main := &mainFile{path: filepath.Join(dir, FileName), file: file, header: h}
	err := removeUnfinished(dir)
	if err == nil {
		err = buildTables(main.buildingDir(), h.Position, items, logger)
	}
	if err == nil {
		afterStep("tables built")
		err = main.writeStart()
	}
	if err != nil {
		return nil, errors.Join(err, removeUnfinished(dir), os.Remove(filepath.Join(dir, newMainName)), file.Close())
	}
	afterStep("main file written")
	if err := main.takeName(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	afterStep("main file renamed")
	return main, nil
}

func (m *mainFile) buildingDir() string {
	return filepath.Join(m.dir(), buildingPrefix+m.header.Tables)
}

func removeUnfinished(dir string) error {
	for _, path := range namesWith(dir, buildingPrefix) {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}

// writeStart fills a new main file, and makes durable all that it will point to.
func (m *mainFile) writeStart() (err error) {
	if m.header.File, err = disk.IDOf(m.file); err != nil {
		return err
	}
	if m.start, err = m.header.appendTo(notice); err != nil {
		return err
	}
	if _, err := m.file.WriteAt(m.start, 0); err != nil {
		return err
	}
	return errors.Join(m.dropBody(), disk.SyncPath(m.buildingDir()))
}

func (m *mainFile) takeName() error {
	root, err := os.OpenRoot(m.dir())
	if err != nil {
		return err
	}
	defer root.Close()
	return root.Rename(newMainName, FileName)
}

// finishConversion takes step 3, if it is due. It also makes the names durable,
// which a killed process may not have done.
func finishConversion(main *mainFile) error {
	// The main file's name must reach the disk before that of the tables does.
	if err := disk.SyncDirectory(main.dir()); err != nil {
		return err
	}
	err := os.Rename(main.buildingDir(), main.tablesDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	afterStep("tables renamed")
	return disk.SyncDirectory(main.dir())
}
