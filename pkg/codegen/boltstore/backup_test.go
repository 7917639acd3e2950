package boltstore

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

func identity(t *testing.T, store *Store) string {
	t.Helper()
	id, err := store.Identity(t.Context())
	expect(t, err, nil)
	return id
}

func beginBackup(t *testing.T, store *Store) *Backup {
	t.Helper()
	backup, err := store.Backup(t.Context())
	expect(t, err, nil)
	t.Cleanup(func() { expect(t, backup.Close(), nil) })
	return backup
}

func content(t *testing.T, backup *Backup) []byte {
	t.Helper()
	var buffer bytes.Buffer
	_, err := backup.WriteTo(&buffer)
	expect(t, err, nil)
	if int64(buffer.Len()) != backup.Size() {
		t.Fatalf("wrote %d bytes, announced %d", buffer.Len(), backup.Size())
	}
	return buffer.Bytes()
}

func directoryWith(t *testing.T, file []byte) string {
	t.Helper()
	dir := t.TempDir()
	expect(t, os.WriteFile(filepath.Join(dir, FileName), file, 0o600), nil)
	return dir
}

func TestEachRestoreHasAnIdentityOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir)
	original := identity(t, store)
	file := content(t, beginBackup(t, store))
	expect(t, store.Close(), nil)
	if got := identity(t, open(t, dir)); got != original {
		t.Errorf("reopening changed the identity from %q to %q", original, got)
	}
	first, second := identity(t, open(t, directoryWith(t, file))), identity(t, open(t, directoryWith(t, file)))
	if first == original || second == original || first == second {
		t.Errorf("the identities %q, %q and %q are not all different", original, first, second)
	}
}

func TestUnreadBackupHoldsUpNoWriteAndShowsNoFile(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir)
	expect(t, store.Put(t.Context(), record("a")), nil)
	backup := beginBackup(t, store)
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != 2 {
		t.Errorf("the directory holds %v (%v), want the store alone", entries, err)
	}
	for i := range 8 {
		large := record(strconv.Itoa(i))
		large.Value = bytes.Repeat([]byte("x"), 300<<10)
		expect(t, store.Put(t.Context(), large), nil)
	}
	restored := open(t, directoryWith(t, content(t, backup)))
	records, _, err := restored.Query(t.Context(), driver.Query{Partition: recordKey.Partition})
	if err != nil || len(records) != 1 || records[0].Key != recordKey {
		t.Errorf("the backup holds %d records (%v), want the first alone", len(records), err)
	}
}

func TestCheckBackup(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir)
	file := content(t, beginBackup(t, store))
	expect(t, store.Close(), nil)
	check := func(file []byte) error { return CheckBackup(filepath.Join(directoryWith(t, file), FileName)) }
	expect(t, check(file), nil)
	expectMessage(t, check(file[:len(file)-1]), "cut short")
	expectMessage(t, check(nil), "empty")
	expectMessage(t, check([]byte("<html>")), "does not start as a store or a backup")
	expectMessage(t, CheckBackup(filepath.Join(dir, FileName)), "not a backup")
}

func TestABackupOfAKilledStoreHasItsJournalAndChangesNothing(t *testing.T) {
	store, dir := usedStore(t)
	killed := imageOf(t, dir)
	dir = killed.writeOver(t, t.TempDir())
	var backup bytes.Buffer
	expect(t, BackUpStopped(t.Context(), dir, &backup), nil)
	if !maps.EqualFunc(imageOf(t, dir), killed, bytes.Equal) {
		t.Error("the store was changed")
	}
	restored := open(t, directoryWith(t, backup.Bytes()))
	expectOrigin(t, restored, Restored)
	expectItems(t, restored, itemsOf(t, store))
	if got := formatAsBboltReads(t, directoryWith(t, backup.Bytes())); got != "3" {
		t.Errorf("the earlier release reads the backup as format %q", got)
	}
}
