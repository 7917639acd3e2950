package boltstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
)

// Backup is a consistent copy of a Store in one file, without its identity. Saved
// as [FileName] in another directory, it opens as a store that the Generator knows
// to be restored.
type Backup struct {
	file *os.File
	size int64
}

// Backup checks the whole store and copies it, while it serves. If the store is
// damaged, it fails with [ErrDamaged] and the store halts.
//
// Until it is closed, the copy takes up to as much space in the data directory as
// the store. Reading it slowly holds up no write.
func (s *Store) Backup(ctx context.Context) (*Backup, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.running, cancel)()
	scratch, err := createNameless(s.main.dir())
	if err != nil {
		return nil, fmt.Errorf("copy %s: %w", s.main.dir(), err)
	}
	backup := &Backup{file: scratch}
	err = s.read(ctx, func(c *tables.Cursor) error {
		if err := s.checkInPlace(); err != nil {
			return s.halt(err)
		}
		if err := s.tables.Verify(ctx); err != nil {
			return err
		}
		return writeBackup(scratch, checked(ctx, s.main.tablesDir(), c.All))
	})
	if err == nil {
		backup.size, err = scratch.Seek(0, io.SeekEnd)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("copy %s: %w", s.main.dir(), err), scratch.Close())
	}
	return backup, nil
}

// BackUpStopped checks a store that is not open, and writes a backup of it. It
// changes no file of the store. After an error, what it wrote must be discarded.
func BackUpStopped(ctx context.Context, dir string, w io.Writer) error {
	return readStopped(ctx, dir, Options{}, new(Report), func(items itemSource) error { return writeBackup(w, items) })
}

// Size is the number of bytes that WriteTo writes.
func (b *Backup) Size() int64 { return b.size }

// WriteTo writes the file's content.
func (b *Backup) WriteTo(w io.Writer) (int64, error) {
	return io.Copy(w, io.NewSectionReader(b.file, 0, b.size))
}

// Close frees the copy's space.
func (b *Backup) Close() error { return b.file.Close() }

// createNameless returns a file that lasts only while it is open, so that no crash
// leaves it behind.
func createNameless(dir string) (*os.File, error) {
	// Windows can remove an open file only if a Root opened it.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	name := ".scratch-" + rand.Text()
	file, err := root.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err := root.Remove(name); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
