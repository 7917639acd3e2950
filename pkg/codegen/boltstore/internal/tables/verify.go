package tables

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
)

// files returns the size of each file that holds items now, by its path.
func (t *Tables) files() (map[string]int64, error) {
	levels, err := t.db.SSTables()
	sizes := map[string]int64{}
	for _, level := range levels {
		for _, table := range level {
			sizes[filepath.Join(t.dir, table.BackingSSTNum.String()+".sst")] = int64(table.Size)
		}
	}
	return sizes, err
}

// Size is how many bytes [Tables.Verify] would read.
func (t *Tables) Size() (total int64, err error) {
	files, err := t.files()
	for _, size := range files {
		total += size
	}
	return total, err
}

// Verify reads every block of every file from the file system, past Pebble's
// cache, and checks its checksum. Damage makes the tables fail.
func (t *Tables) Verify(ctx context.Context) error {
	files, err := t.files()
	if err != nil {
		return err
	}
	for path := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := t.verifyFile(ctx, path)
		if errors.Is(err, fs.ErrNotExist) {
			err = t.checkCompactedAway(path)
		}
		if errors.Is(err, disk.ErrDamaged) {
			t.fail(err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkCompactedAway accepts the loss of a file that a compaction has replaced.
// The compaction checked the file's items as it copied them.
func (t *Tables) checkCompactedAway(path string) error {
	files, err := t.files()
	if _, needed := files[path]; needed {
		return disk.Damaged(path, "it is missing")
	}
	return err
}

func (t *Tables) verifyFile(ctx context.Context, path string) error {
	file, err := t.options.FS.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	err = t.Guarded(func() error {
		readable, err := sstable.NewSimpleReadable(file)
		if err != nil {
			return err
		}
		reader, err := sstable.NewReader(context.WithoutCancel(ctx), readable, t.options.MakeReaderOptions())
		if err != nil {
			return err
		}
		defer reader.Close()
		return reader.ValidateBlockChecksums()
	})
	if err == nil || isEnvironmental(err) || t.isWedged() {
		return err
	}
	return disk.Damaged(path, "%v", err)
}
