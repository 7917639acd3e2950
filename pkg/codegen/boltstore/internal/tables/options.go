package tables

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
)

func (t *Tables) newOptions(mode Mode) *pebble.Options {
	options := &pebble.Options{
		// This is the first format whose files have a checksum on their footer too.
		FormatMajorVersion: pebble.FormatTableFormatV6,
		DisableWAL:         true,
		ReadOnly:           mode == ReadOnly,
		ErrorIfNotExists:   mode != Create,
		FS:                 unlockedFS{vfs.Default},

		// These two bound the store's memory. The cache must hold the Bloom filters,
		// at 2 bytes an item, or else a new key costs reads from the files.
		CacheSize:    40 << 20,
		MemTableSize: 8 << 20,
		// Pebble must never block a write. The journal holds writes back instead, with an
		// error, when flushes fail.
		MemTableStopWritesThreshold: 1000,
		L0StopWritesThreshold:       1 << 20,
		// Random keys make each compaction rewrite the level below, so it pays to do fewer.
		L0CompactionThreshold: 10,
		// A compaction holds its input and its output on disk at once. A small first level
		// keeps that to a few tens of megabytes.
		LBaseMaxBytes:       16 << 20,
		MaxManifestFileSize: 4 << 20,
		MaxOpenFiles:        500,
		DisableTableStats:   true,

		Logger:        &fatalLogger{tables: t},
		EventListener: t.newListener(),
	}
	options.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionFastest })
	for level := range options.Levels {
		options.Levels[level].FilterPolicy = bloom.FilterPolicy(16)
		// A filter is read whole, so small files keep that read short.
		options.TargetFileSizes[level] = 4 << 20
	}
	options.EnsureDefaults()
	return options
}

// retryPause keeps Pebble from retrying a failed write in a tight loop.
const retryPause = 100 * time.Millisecond

func (t *Tables) newListener() *pebble.EventListener {
	var mu sync.Mutex
	var loggedAt time.Time
	return &pebble.EventListener{
		DataCorruption: func(info pebble.DataCorruptionInfo) {
			t.fail(disk.Damaged(info.Path, "%v", info.Details))
		},
		BackgroundError: func(err error) {
			mu.Lock()
			defer mu.Unlock()
			if pebble.IsCorruptionError(err) {
				t.fail(t.damaged(err))
			} else if time.Since(loggedAt) > time.Minute {
				loggedAt = time.Now()
				t.logger.Warn("the embedded store could not write a table, and will try again", "error", err)
			}
			select {
			case t.setbacks <- err:
			default:
			}
			time.Sleep(retryPause)
		},
	}
}

// fatalLogger turns what would end the process into a failure of the tables.
type fatalLogger struct {
	tables *Tables
	once   sync.Once
}

func (*fatalLogger) Infof(string, ...any)  {}
func (*fatalLogger) Errorf(string, ...any) {}

// Fatalf must not return, since Pebble would carry on as if its write had succeeded.
func (l *fatalLogger) Fatalf(format string, args ...any) {
	l.tables.fail(fmt.Errorf("%s: %s", l.tables.dir, fmt.Sprintf(format, args...)))
	l.once.Do(func() { close(l.tables.wedged) })
	select {}
}

// unlockedFS leaves out Pebble's lock file, which cannot be made on a read-only
// disk. The store has a lock of its own.
type unlockedFS struct{ vfs.FS }

func (unlockedFS) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }
