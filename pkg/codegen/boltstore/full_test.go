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
	expect(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 8 << 20, Max: original.Max}), nil)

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
