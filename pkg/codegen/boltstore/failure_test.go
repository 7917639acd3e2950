package boltstore

import (
	"errors"
	"io/fs"
	"syscall"
	"testing"
	"testing/synctest"

	"go.etcd.io/bbolt"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

var errNoSpace = &fs.PathError{Op: "write", Path: FileName, Err: syscall.ENOSPC}

func TestFailureOfAVisibleCommitHaltsTheStore(t *testing.T) {
	for name, failure := range map[string]error{"sync": syscall.EIO, "short write of the meta page": errNoSpace} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir := t.TempDir()
				store := open(t, dir)
				syncs := holdSyncs(t, store)
				get := func() error { _, err := store.Get(t.Context(), recordKey); return err }
				replies := []chan error{beginPut(t, store, "a"), beginPut(t, store, "a"), begin(get)}
				syncs <- failure
				replies = append(replies, beginPut(t, store, "b"), begin(get))
				for _, reply := range replies {
					err := <-reply
					expect(t, err, driver.ErrTransient)
					expectMessage(t, err, FileName, "restart", failure.Error())
				}
				expect(t, store.Close(), nil)
				expect(t, open(t, dir).Put(t.Context(), record("b")), nil)
			})
		})
	}
}

func TestFailureBeforeACommitIsVisible(t *testing.T) {
	for _, test := range []struct {
		name    string
		failure error
		later   error
	}{
		{"write on a full disk", errNoSpace, nil},
		{"write on a broken disk", &fs.PathError{Op: "write", Err: syscall.EIO}, driver.ErrTransient},
		{"fdatasync on a full disk", syscall.ENOSPC, driver.ErrTransient},
		{"fsync on a full disk", &fs.PathError{Op: "sync", Err: syscall.ENOSPC}, driver.ErrTransient},
		{"sync after growing", errors.New("file sync error: no space left on device"), driver.ErrTransient},
	} {
		t.Run(test.name, func(t *testing.T) {
			store := open(t, t.TempDir())
			commit := store.commit
			store.commit = func(tx *bbolt.Tx) error { return errors.Join(test.failure, tx.Rollback()) }
			expect(t, store.Put(t.Context(), record("a")), driver.ErrTransient)
			store.commit = commit
			expect(t, store.Put(t.Context(), record("a")), test.later)
			_, err := store.Get(t.Context(), recordKey)
			expect(t, err, test.later)
			expect(t, store.Err(), test.later)
			select {
			case <-store.Halted():
				expect(t, store.Err(), driver.ErrTransient)
			default:
				expect(t, store.Err(), nil)
			}
		})
	}
}
