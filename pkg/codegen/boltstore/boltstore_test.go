package boltstore

import (
	"cmp"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/generatortest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/storetest"
)

var (
	recordKey  = driver.Key{Partition: "records", Sort: "a"}
	counterKey = driver.Key{Partition: "counters", Sort: "a"}
)

var quiet = slog.New(slog.DiscardHandler)

func open(tb testing.TB, dir string) *Store {
	tb.Helper()
	return openWith(tb, dir, Options{})
}

func openWith(tb testing.TB, dir string, options Options) *Store {
	tb.Helper()
	options.Logger = cmp.Or(options.Logger, quiet)
	store, err := OpenWith(dir, options)
	expect(tb, err, nil)
	tb.Cleanup(func() { expect(tb, store.Close(), nil) })
	return store
}

func expect(tb testing.TB, got, want error) {
	tb.Helper()
	if !errors.Is(got, want) {
		tb.Fatalf("got %v, want %v", got, want)
	}
}

func expectMessage(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error that says %q", err, part)
		}
	}
}

func record(sort string) driver.Record {
	return driver.Record{Key: driver.Key{Partition: recordKey.Partition, Sort: sort}, Value: []byte("value")}
}

func addition(entry string) driver.Addition {
	return driver.Addition{Entry: []byte(entry), Count: 1, MaxFloor: 1e18, MaxN: 1e18, Capacity: 1000}
}

func TestConformance(t *testing.T) {
	t.Parallel()
	empty := func(t *testing.T) codegen.Store { return open(t, t.TempDir()) }
	storetest.Run(t, empty)
	generatortest.Run(t, empty)
}

func TestOpenCreatesPrivateFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "data")
	open(t, dir)
	for path, want := range map[string]os.FileMode{dir: 0o700, filepath.Join(dir, "codegen.db"): 0o600} {
		info, err := os.Stat(path)
		expect(t, err, nil)
		if got := info.Mode().Perm(); got != want && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %o, want %o", path, got, want)
		}
	}
}

func TestNoStoreIsCreatedWhereOneWasExpected(t *testing.T) {
	parent := t.TempDir()
	for _, dir := range []string{parent, filepath.Join(parent, "mistyped")} {
		_, err := OpenWith(dir, Options{MustExist: true})
		expect(t, err, ErrNoStore)
	}
	if entries, _ := os.ReadDir(parent); len(entries) > 0 {
		t.Errorf("%v was created", entries)
	}

	_, err := Open(directoryWith(t, nil))
	expectMessage(t, err, "damaged", "empty")
	expect(t, open(t, parent).Close(), nil)
	_, err = Open(directoryWith(t, imageOf(t, parent)[FileName]))
	expectMessage(t, err, "damaged", "whole directory")
	expect(t, os.Remove(filepath.Join(parent, FileName)), nil)
	_, err = Open(parent)
	expectMessage(t, err, "damaged", "no "+FileName)
}

func TestOnlyOneOfTwoCreatorsGetsTheStore(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	stores, errs := make([]*Store, 2), make([]error, 2)
	var creators sync.WaitGroup
	for i := range stores {
		creators.Go(func() { stores[i], errs[i] = Open(dir) })
	}
	creators.Wait()
	expect(t, errors.Join(errs...), ErrInUse)
	winner := cmp.Or(stores...)
	expect(t, winner.Put(t.Context(), record("a")), nil)
	expect(t, winner.Close(), nil)
	expectItems(t, open(t, dir), items{recordKey: "record value"})
}

func TestDataOutlivesClose(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir)
	expect(t, store.Put(t.Context(), record("a")), nil)
	expect(t, store.CreateCounter(t.Context(), counterKey, driver.Counter{Start: 41, N: 41, Floor: 41}), nil)
	want, err := store.Add(t.Context(), counterKey, addition("entry"))
	expect(t, err, nil)
	expect(t, store.Close(), nil)

	expect(t, store.Put(t.Context(), record("b")), errClosed)
	_, err = store.Get(t.Context(), recordKey)
	expect(t, err, errClosed)

	store = open(t, dir)
	expect(t, store.Put(t.Context(), record("a")), driver.ErrConditionFailed)
	if got, err := store.Counter(t.Context(), counterKey); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, %v, want %v", got, err, want)
	}
}

// The lock belongs to the open file, so a second Open meets what a second process would.
func TestSecondOpenIsRefused(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir)
	start := time.Now()
	_, err := Open(dir)
	expectMessage(t, err, filepath.Join(dir, FileName), "in use by another process", "another data directory")
	if took := time.Since(start); took > 3*time.Second {
		t.Errorf("the refusal took %v", took)
	}
	expect(t, first.Put(t.Context(), record("a")), nil)
}

func TestLaterFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir)
	expect(t, store.Close(), nil)
	later := store.main.header
	later.Format++
	start, err := later.appendTo(notice)
	expect(t, err, nil)
	image{FileName: start}.writeOver(t, dir)
	for range 2 { // A refusal must leave the file unlocked and unchanged.
		_, err := Open(dir)
		expectMessage(t, err, FileName, "format version 4", "upgrade")
	}
}

func FuzzDecodeCounter(f *testing.F) {
	valid := encodeCounter(driver.Counter{N: 1e18, Floor: -1, Recent: [][]byte{[]byte("a"), make([]byte, 200)}})
	for size := range len(valid) + 1 {
		f.Add(valid[:size])
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		counter, err := decodeCounter(encoded)
		if err != nil {
			expect(t, err, errMalformed)
			return
		}
		if len(encoded) < len(valid) && strings.HasPrefix(string(valid), string(encoded)) {
			t.Fatalf("a cut counter read as %v", counter)
		}
		if again, err := decodeCounter(encodeCounter(counter)); err != nil || !reflect.DeepEqual(again, counter) {
			t.Fatalf("%v came back as %v, %v", counter, again, err)
		}
	})
}

// BenchmarkAdd takes numbers from one counter, and trims it as a generator would.
func BenchmarkAdd(b *testing.B) {
	for _, callers := range []int{1, 32} {
		b.Run("callers="+strconv.Itoa(callers), func(b *testing.B) {
			store := open(b, b.TempDir())
			expect(b, store.CreateCounter(b.Context(), counterKey, driver.Counter{}), nil)
			commits := countCommits(store)
			var next atomic.Int64
			var running sync.WaitGroup
			b.ResetTimer()
			for range callers {
				running.Go(func() {
					for i := next.Add(1); i <= int64(b.N); i = next.Add(1) {
						counter, err := store.Add(b.Context(), counterKey, addition(strconv.FormatInt(1e16+i, 10)))
						if entries := min(len(counter.Recent)-16, 64); entries > 0 && counter.N%16 == 0 {
							err = store.Trim(b.Context(), counterKey, driver.Trimming{
								Entries: entries, OldFloor: counter.Floor, NewFloor: counter.Floor + int64(entries),
							})
						}
						if err != nil && (counter.N == 0 || !errors.Is(err, driver.ErrConditionFailed)) {
							b.Error(err)
							return
						}
					}
				})
			}
			running.Wait()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "adds/s")
			b.ReportMetric(float64(b.N)/float64(commits.Load()), "adds/commit")
		})
	}
}
