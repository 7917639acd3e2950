package boltstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
)

// Options are the settings of [OpenWith].
//
// A copy of a store has old counters, or soon will, and would repeat codes. It is
// noticed in two ways. The store records the identity of its main file, which a
// copy does not share. And a high-water mark in MarkDir shows an old copy that was
// written over the files in place.
type Options struct {
	// MustExist fails with [ErrNoStore] in place of creating a store. Set it in a
	// server, where a mistyped path or a missing volume would count from 1 again.
	MustExist bool
	// MarkDir is a directory outside the store's, for the high-water mark. It is
	// created if absent, and stores may share it. If it is empty, no mark is kept.
	MarkDir string
	// Moved vouches that the directory, if it is a copy, was made after the original
	// last served, and that the original will not serve again. The copy then takes
	// its place, for good once anything is written to it; see [Store.ConfirmMove]. That
	// is refused if the mark shows otherwise.
	Moved bool
	// Logger is told of a missing mark, a copy and a conversion. The default is [slog.Default].
	Logger *slog.Logger
}

// Open opens the store in dir, creating the directory (mode 0700) and the store if
// they are absent. It fails within a second if another process has the store open,
// and refuses one that is damaged or from a later release.
//
// If [FileName] is a backup, or is from an earlier release, Open converts it first.
// That needs free space for a second copy, and is safe to interrupt.
func Open(dir string) (*Store, error) { return OpenWith(dir, Options{}) }

// OpenWith is [Open] with options.
func OpenWith(dir string, options Options) (*Store, error) {
	dir, err := options.resolve(dir)
	if err != nil {
		return nil, err
	}
	main, converted, err := lockStore(dir, options)
	if errors.Is(err, ErrInUse) {
		return nil, fmt.Errorf("%w: stop that process, choose another data directory, "+
			"or use DynamoDB to share counters between processes", err)
	} else if err != nil {
		return nil, err
	}
	s := &Store{main: main, logger: options.Logger, queue: newWriteQueue()}
	s.halted, s.cancelHalt = context.WithCancelCause(context.Background())
	s.running, s.stop = context.WithCancel(context.Background())
	if err := s.start(options, converted); err != nil {
		return nil, errors.Join(err, s.release())
	}
	return s, nil
}

// resolve fills in the defaults, and returns the directory as an absolute path.
func (o *Options) resolve(dir string) (string, error) {
	o.Logger = cmp.Or(o.Logger, slog.Default())
	dir, err := filepath.Abs(dir)
	if err != nil || o.MarkDir == "" {
		return dir, err
	}
	if o.MarkDir, err = filepath.Abs(o.MarkDir); err != nil {
		return "", err
	}
	if within, err := filepath.Rel(dir, o.MarkDir); err == nil && filepath.IsLocal(within) {
		return "", fmt.Errorf("%w: %s is inside the data directory, where a copy would take the mark along",
			ErrMarkDir, o.MarkDir)
	}
	return dir, nil
}

// lockStore returns the main file of a store in today's format, and whether it has
// just been created or converted.
func lockStore(dir string, options Options) (main *mainFile, converted bool, err error) {
	main, err = lockMainFile(dir, os.O_RDWR)
	switch {
	case errors.Is(err, ErrNoStore) && !options.MustExist:
		// A store that is left behind by a failed start would be in the way of the next.
		if err := checkMarkDir(options.MarkDir); err != nil {
			return nil, false, err
		}
		main, err = create(dir, options.Logger)
		if errors.Is(err, errCreatedMeanwhile) {
			return lockStore(dir, options)
		}
		return main, true, err
	case err != nil || main.isStore():
		return main, false, err
	}
	main, err = convert(main, options.Logger)
	return main, true, err
}

// start examines the store without changing it, so that damage is left as it was
// found. It then brings the tables up to date, and begins to serve.
func (s *Store) start(options Options, converted bool) error {
	if err := finishConversion(s.main); err != nil {
		return err
	}
	if err := s.lockInnerMark(); err != nil {
		return err
	}
	found, err := examine(s.main, s.main.tablesDir(), s.logger)
	if err != nil {
		return err
	}
	verified, err := found.verifyIfSmall()
	if err := errors.Join(err, found.tables.Close()); err != nil {
		return err
	}
	s.position.Store(found.position)
	if err := s.settleIdentity(found, options, converted); err != nil {
		return err
	}
	if err := s.replay(found); err != nil {
		return err
	}
	if err := s.resetMarks(); err != nil {
		return err
	}

	context.AfterFunc(s.tables.Failed(), func() { _ = s.halt(context.Cause(s.tables.Failed())) })
	s.committer = newCommitter(s)
	s.background.Go(s.committer.run)
	s.background.Go(s.watch)
	if !verified {
		// Any damage that this finds makes the tables fail, which halts the store.
		s.background.Go(func() { _ = s.tables.Verify(s.running) })
	}
	return nil
}

// replay applies the commits that the tables lack, and makes them durable.
func (s *Store) replay(found *examination) (err error) {
	// After a kill, the last commit may be only in the page cache. If a power cut left it
	// in the tables and not in the journal, the main file would look like an old copy.
	if err := disk.SyncData(s.main.file); err != nil {
		return err
	}
	if s.tables, err = tables.Open(s.main.tablesDir(), tables.ReadWrite, s.logger); err != nil {
		return err
	}
	for _, payload := range found.unapplied {
		if err := s.tables.Replay(payload); err != nil {
			return err
		}
	}
	info, err := s.main.file.Stat()
	if err != nil {
		return err
	}
	s.journalSize.Store(info.Size() - bodyStart)
	return s.checkpoint()
}
