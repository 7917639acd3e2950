// Package boltstore is a [driver.Store] in one local file, for a single
// process.
//
// No call is answered before the state it saw is on disk. Concurrent writes
// share one transaction and its sync; a lone write waits for nobody.
//
// A call whose context ends returns [driver.ErrTransient] at once, and a write
// may still apply; after PutAndAdd, later reads wait to see whether it did.
// A full disk fails writes with ErrTransient until there is
// space again. After a failed sync, every call fails with ErrTransient until
// the file is opened anew.
package boltstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// FileName is the name of the store's file within its directory.
const FileName = "codegen.db"

// lockTimeout lets a process that was just killed finish releasing the file.
const lockTimeout = 500 * time.Millisecond

var (
	metaBucket     = []byte("meta")
	recordsBucket  = []byte("records")
	countersBucket = []byte("counters")
	formatKey      = []byte("format")
	identityKey    = []byte("identity")
)

// ErrInUse means that another process has the file open.
var ErrInUse = errors.New("in use by another process")

var errClosed = errors.New("the embedded store is closed")

// Store is safe for concurrent use.
type Store struct {
	db    *bbolt.DB
	path  string
	queue *writeQueue
	gate  *syncGate
	// commit writes and syncs a transaction. Tests replace it to stall or fail.
	commit  func(*bbolt.Tx) error
	stopped chan struct{}
}

var (
	_ driver.LargeCounterStore = (*Store)(nil)
	_ driver.JointStore        = (*Store)(nil)
)

// HoldsLargeCounters implements [driver.LargeCounterStore].
func (*Store) HoldsLargeCounters() {}

// Open opens the file [FileName] in dir, creating the directory (mode 0700) and
// the file (0600) if they are absent. It fails within a second if another
// process has the file open, and it refuses a file from a later release.
func Open(dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("find the data directory: %w", err)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data directory: %w", err)
	}
	path := filepath.Join(dir, FileName)
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockTimeout, NoStatistics: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s is %w: stop that process, "+
			"choose another data directory, or use DynamoDB to share counters between processes", path, ErrInUse)
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	syncedTx, err := prepare(db, dir)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	s := &Store{
		db:      db,
		path:    path,
		queue:   newWriteQueue(),
		gate:    newSyncGate(syncedTx),
		commit:  (*bbolt.Tx).Commit,
		stopped: make(chan struct{}),
	}
	go s.commitLoop()
	return s, nil
}

// Close finishes the writes already accepted and releases the file. Later calls
// fail with a permanent error. Closing again does nothing.
func (s *Store) Close() error {
	s.queue.close()
	<-s.stopped
	if err := s.db.Close(); err != nil {
		return fmt.Errorf("close %s: %w", s.path, err)
	}
	return nil
}

// Identity implements [driver.Store]. A file restored from a [Backup] has a new
// one. A copy made by any other means keeps it, and so goes unnoticed.
func (s *Store) Identity(ctx context.Context) (string, error) {
	var identity string
	err := s.read(ctx, func(tx *bbolt.Tx) error {
		identity = string(tx.Bucket(metaBucket).Get(identityKey))
		return nil
	})
	if err != nil {
		return "", err
	}
	return identity, nil
}

// prepare makes all that the file shows durable, and returns the id of its last
// transaction.
func prepare(db *bbolt.DB, dir string) (syncedTx int, err error) {
	// A killed process may have left its last commit in the page cache only. That
	// must reach the disk before a new commit reuses the pages it freed.
	if err := db.Sync(); err != nil {
		return 0, fmt.Errorf("sync: %w", err)
	}
	if err := syncDirectories(dir); err != nil {
		return 0, err
	}
	// This commits even when nothing is new. A failed sync can leave the cached
	// meta page marked clean though unwritten, and only a rewrite replaces it.
	err = db.Update(func(tx *bbolt.Tx) error {
		syncedTx = tx.ID()
		return createBuckets(tx)
	})
	return syncedTx, err
}

func createBuckets(tx *bbolt.Tx) error {
	for _, name := range [][]byte{metaBucket, recordsBucket, countersBucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	meta := tx.Bucket(metaBucket)
	if stored := meta.Get(formatKey); stored != nil {
		version, err := strconv.ParseInt(string(stored), 10, 64)
		if err != nil {
			return fmt.Errorf("format version %q: %w", stored, errDamaged)
		}
		if err := storerules.CheckFormat(version); err != nil {
			return err
		}
	}
	// A backup has none, so each restore of it draws its own.
	if meta.Get(identityKey) == nil {
		if err := meta.Put(identityKey, []byte(rand.Text())); err != nil {
			return err
		}
	}
	return meta.Put(formatKey, []byte(strconv.Itoa(driver.FormatVersion)))
}

// syncDirectories makes the file's name durable, up to the root: this process
// or a killed one may have just created any part of the path.
func syncDirectories(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows cannot sync a directory.
	}
	for {
		// Open never creates a directory that is unreadable or on a read-only mount.
		err := syncDirectory(dir)
		if err != nil && !isAny(err, fs.ErrPermission, errors.ErrUnsupported, syscall.EINVAL, syscall.EROFS) {
			return err
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return nil
		}
		dir = parent
	}
}

func syncDirectory(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}

func transient(cause error) error {
	return fmt.Errorf("%w: %w", driver.ErrTransient, cause)
}
