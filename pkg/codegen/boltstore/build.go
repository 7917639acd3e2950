package boltstore

import (
	"errors"
	"log/slog"
	"os"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/mark"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
)

// buildBatchBytes keeps the memory of a conversion flat.
const buildBatchBytes = 3 << 20

// buildTables writes new tables that hold the items, and reads them back.
func buildTables(dir string, position int64, items itemSource, logger *slog.Logger) (err error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	built, err := tables.Open(dir, tables.Create, logger)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, built.Close()) }()

	written, err := load(built, position, items)
	if err != nil {
		return err
	}
	var read itemDigest
	err = built.Read(func(c *tables.Cursor) error { return c.All(read.add) })
	if err != nil {
		return err
	} else if read != written {
		return disk.Damaged(dir, "%d items were written, but they do not read back the same", written.count)
	}

	innerMark, err := mark.Open(innerMarkPath(dir), os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	return errors.Join(innerMark.Reset(position), innerMark.Close())
}

func load(into *tables.Tables, position int64, items itemSource) (written itemDigest, err error) {
	batch := into.NewBatch()
	defer func() { batch.Close() }()
	flush := func() error {
		batch.Finish(position)
		if err := into.Apply(batch); err != nil {
			return err
		}
		batch.Close()
		batch = into.NewBatch()
		return into.Flush()
	}
	err = items(func(key, value []byte) error {
		batch.Set(key, value)
		if err := written.add(key, value); err != nil || batch.Size() < buildBatchBytes {
			return err
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	return written, err
}

// itemDigest is equal for the same items in any order.
type itemDigest struct {
	count int
	sum   uint64
}

// add is a [visitItem], and never fails.
func (d *itemDigest) add(key, value []byte) error {
	d.count++
	d.sum += uint64(disk.Checksum(disk.Checksum(0, key), value))
	return nil
}
