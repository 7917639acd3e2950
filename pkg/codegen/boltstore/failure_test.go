package boltstore

import (
	"io"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/journal"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// After a failed sync, the page cache may show data that the disk lacks.
func TestAFailedSyncHaltsTheStore(t *testing.T) {
	for _, failure := range []error{syscall.EIO, syscall.ENOSPC} {
		synctest.Test(t, func(t *testing.T) {
			dir := t.TempDir()
			store := open(t, dir)
			syncs := holdSyncs(t, store)
			replies := []chan error{beginPut(t, store, "a"), beginPut(t, store, "a")}
			syncs <- failure
			<-store.Halted()
			get := func() error { _, err := store.Get(t.Context(), recordKey); return err }
			for _, reply := range append(replies, beginPut(t, store, "b"), begin(get), begin(store.Err)) {
				err := <-reply
				expect(t, err, driver.ErrTransient)
				expectMessage(t, err, FileName, "restart", failure.Error())
			}
			expect(t, store.Close(), nil)
			expect(t, open(t, dir).Put(t.Context(), record("b")), nil)
		})
	}
}

func TestAFailedWriteHaltsTheStoreUnlessTheDiskIsFull(t *testing.T) {
	for failure, later := range map[error]error{syscall.ENOSPC: nil, syscall.EIO: driver.ErrTransient} {
		store := open(t, t.TempDir())
		file := &failingFile{store.main.file, failure}
		store.committer.journal = journal.NewWriter(file, store.main.journalPlace())
		expect(t, store.Put(t.Context(), record("a")), driver.ErrTransient)
		file.failure = nil
		expect(t, store.Put(t.Context(), record("a")), later)
		expect(t, store.Err(), later)
	}
}

type failingFile struct {
	io.WriterAt
	failure error
}

func (f *failingFile) WriteAt(p []byte, offset int64) (int, error) {
	if f.failure != nil {
		return 0, f.failure
	}
	return f.WriterAt.WriteAt(p, offset)
}
