//go:build linux || darwin

package boltstore

import (
	"bytes"
	"strconv"
	"syscall"
	"testing"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// The limit is the whole process's, so this test must not run in parallel.
func TestFileThatCannotGrowRecovers(t *testing.T) {
	store := open(t, t.TempDir())
	var original syscall.Rlimit
	expect(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &original), nil)
	liftLimit := func() { expect(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &original), nil) }
	defer liftLimit()
	expect(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2 << 20, Max: original.Max}), nil)

	var large driver.Record
	var err error
	for i := 0; err == nil && i < 100; i++ {
		large = record(strconv.Itoa(i))
		large.Value = bytes.Repeat([]byte("x"), 300<<10)
		err = store.Put(t.Context(), large)
	}
	expect(t, err, driver.ErrTransient)
	expectMessage(t, err, FileName, "free some disk space")
	_, err = store.Get(t.Context(), large.Key)
	expect(t, err, driver.ErrNoItem)

	liftLimit()
	expect(t, store.Put(t.Context(), large), nil)
}

// With no file descriptor to spare, the journal can be written and the tables cannot.
func TestTheJournalKeepsWhatTheTablesCannotTake(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir)
	var original syscall.Rlimit
	expect(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &original), nil)
	liftLimit := func() { expect(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &original), nil) }
	defer liftLimit()
	expect(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 3, Max: original.Max}), nil)

	var large driver.Record
	var err error
	for i := 0; err == nil && i < 100; i++ {
		large = record(strconv.Itoa(i))
		large.Value = bytes.Repeat([]byte("x"), 300<<10)
		err = store.Put(t.Context(), large)
	}
	expect(t, err, driver.ErrTransient)
	expectMessage(t, err, "disk space")
	want := itemsOf(t, store)
	expect(t, store.Close(), nil)

	liftLimit()
	store = open(t, dir)
	expectItems(t, store, want)
	expect(t, store.Put(t.Context(), large), nil)
}
