package boltstore

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// fillManifest makes each write to Pebble's list of tables fail, as on a full disk.
func fillManifest(t *testing.T, store *Store) {
	t.Helper()
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	expect(t, err, nil)
	defer full.Close()
	dir, err := filepath.EvalSymlinks(store.main.tablesDir())
	expect(t, err, nil)
	links, err := filepath.Glob("/proc/self/fd/*")
	expect(t, err, nil)
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, filepath.Join(dir, "MANIFEST")) {
			descriptor, err := strconv.Atoi(filepath.Base(link))
			expect(t, err, nil)
			expect(t, unix.Dup3(int(full.Fd()), descriptor, unix.O_CLOEXEC), nil)
			return
		}
	}
	t.Fatal("no manifest is open")
}

func within(t *testing.T, what string, reply <-chan error) error {
	t.Helper()
	select {
	case err := <-reply:
		return err
	case <-time.After(10 * time.Second):
		t.Fatal(what, "hangs")
		return nil
	}
}

// A backup is a long read, and may itself be what fills the disk.
func TestNothingHangsWhenPebbleGivesUpDuringARead(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	store, err := OpenWith(dir, Options{Logger: quiet})
	expect(t, err, nil)
	expect(t, store.Put(t.Context(), record("a")), nil)
	fillManifest(t, store)

	read, closed := make(chan error, 1), make(chan error, 1)
	go func() {
		read <- store.read(t.Context(), func(*tables.Cursor) error {
			_, err := store.tables.StartFlush()
			<-store.Halted()
			return err
		})
	}()
	<-store.Halted()
	go func() { closed <- store.Close() }()
	expectMessage(t, within(t, "Close", closed), "no space left")
	expect(t, within(t, "the read", read), driver.ErrTransient)
	expectItems(t, open(t, dir), items{recordKey: "record value"})
}
