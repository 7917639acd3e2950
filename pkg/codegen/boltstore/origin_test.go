package boltstore

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// usedAfterACopy issues 1 and 2, takes a copy, issues 3 and 4, and stops. It returns the
// copy, as a kill and as a clean stop leave it.
func usedAfterACopy(t *testing.T, dir string, options Options) map[string]image {
	store := openWith(t, dir, options)
	invoicesOn(t, store).createRule().issue(1, 2)
	copies := map[string]image{"killed": imageOf(t, dir)}
	expect(t, store.Close(), nil)
	copies["stopped"] = imageOf(t, dir)
	store = openWith(t, dir, options)
	invoicesOn(t, store).issue(3, 4)
	expect(t, store.Close(), nil)
	return copies
}

func expectOrigin(t *testing.T, store *Store, want Origin) {
	t.Helper()
	if got := store.Origin(); got != want {
		t.Fatalf("the origin is %s, want %s", got, want)
	}
}

func TestACopyThatIsPutBackRefusesToIssue(t *testing.T) {
	replace := func(t *testing.T, old image, dir string) {
		expect(t, os.RemoveAll(dir), nil)
		old.writeOver(t, dir)
	}
	layOver := func(t *testing.T, old image, dir string) { old.writeOver(t, dir) }
	mainFileAlone := func(t *testing.T, old image, dir string) { image{FileName: old[FileName]}.writeOver(t, dir) }
	inPlace := func(t *testing.T, old image, dir string) { old.restoreInPlace(t, dir) }
	for name, test := range map[string]struct {
		putBack  func(*testing.T, image, string)
		withMark bool
		want     Origin
	}{
		"new files, with no mark":      {replace, false, Copied},
		"new files":                    {replace, true, RolledBack},
		"laid over, with no mark":      {layOver, false, RolledBack},
		"the main file alone in place": {mainFileAlone, false, RolledBack},
		"all files in place":           {inPlace, true, RolledBack},
	} {
		for _, moment := range []string{"killed", "stopped"}[:unlessShort(2, 1)] {
			t.Run(name+"/"+moment, func(t *testing.T) {
				t.Parallel()
				dir, options := t.TempDir(), Options{}
				if test.withMark {
					options.MarkDir = t.TempDir()
				}
				test.putBack(t, usedAfterACopy(t, dir, options)[moment], dir)
				if report, err := Check(t.Context(), dir, options); err != nil || report.Origin != test.want {
					t.Errorf("the check gave %+v, %v", report, err)
				}
				// The judgement lasts, even once the mark has been lost.
				for _, options := range []Options{options, {}} {
					store := openWith(t, dir, options)
					expectOrigin(t, store, test.want)
					invoicesOn(t, store).expectRefusal()
					expect(t, store.Close(), nil)
				}
				if test.want == RolledBack {
					_, err := OpenWith(dir, Options{Moved: true})
					expect(t, err, ErrRolledBack)
				}

				store := openWith(t, dir, options)
				_, err := invoicesOn(t, store).Recover(t.Context(), codegen.Recovery{Margin: 100})
				expect(t, err, nil)
				expect(t, store.Close(), nil)
				store = openWith(t, dir, options)
				expectOrigin(t, store, Original)
				if code, err := invoicesOn(t, store).ask(5); err != nil || code < "INV-0103" {
					t.Errorf("after the recovery, got %q, %v", code, err)
				}
			})
		}
	}
}

func TestACopyFromBeforeTheFirstWriteIsRefused(t *testing.T) {
	dir := t.TempDir()
	expect(t, open(t, dir).Close(), nil)
	_, err := Open(imageOf(t, dir).writeOver(t, t.TempDir()))
	expectMessage(t, err, "is a copy")
}

func TestOrdinaryEventsRaiseNoAlarm(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	var log bytes.Buffer
	options := Options{MarkDir: t.TempDir(), Logger: slog.New(slog.NewTextHandler(&log, nil))}
	store, last := openWith(t, dir, options), 0
	invoicesOn(t, store).createRule()
	reopenAfter := func(event func()) {
		t.Helper()
		expect(t, store.Close(), nil)
		event()
		store, last = openWith(t, dir, options), last+1
		expectOrigin(t, store, Original)
		invoicesOn(t, store).issue(1, last)
	}
	reopenAfter(func() {})
	reopenAfter(func() {
		expect(t, os.Chmod(filepath.Join(dir, FileName), 0o640), nil)
		expect(t, os.Chtimes(filepath.Join(dir, FileName), time.Now(), time.Now().Add(time.Hour)), nil)
		expect(t, os.Rename(dir, dir+"-renamed"), nil)
		dir += "-renamed"
	})
	// After a power cut, the marks may lag.
	marks := imageOf(t, options.MarkDir)
	reopenAfter(func() {})
	reopenAfter(func() { marks.writeOver(t, options.MarkDir) })
	if log.Len() > 0 {
		t.Errorf("the store logged %s", &log)
	}

	reopenAfter(func() { options.MarkDir = t.TempDir() })
	if !strings.Contains(log.String(), "mark is missing") {
		t.Errorf("with no mark, the store logged %q", &log)
	}
}

func TestAMovedStoreTakesTheOriginalsPlace(t *testing.T) {
	original, options := t.TempDir(), Options{MarkDir: t.TempDir()}
	moving := Options{MarkDir: options.MarkDir, Moved: true}
	usedAfterACopy(t, original, options)
	moved := imageOf(t, original).writeOver(t, t.TempDir())
	store := openWith(t, moved, options)
	invoicesOn(t, store).expectRefusal()
	expect(t, store.Close(), nil)

	store = openWith(t, original, options)
	_, err := OpenWith(moved, moving)
	expect(t, err, ErrInUse)
	expect(t, store.Close(), nil)

	// A move with nothing written, as by a recovery that was refused, does not last.
	expect(t, openWith(t, moved, moving).Close(), nil)
	store = openWith(t, moved, options)
	expectOrigin(t, store, Copied)
	invoicesOn(t, store).expectRefusal()
	expect(t, store.Close(), nil)

	store = openWith(t, moved, moving)
	expect(t, errors.Join(store.ConfirmMove(t.Context()), store.Close()), nil)
	store = openWith(t, moved, options)
	invoicesOn(t, store).issue(1, 5)
	stale := openWith(t, original, options)
	expectOrigin(t, stale, RolledBack)
	invoicesOn(t, stale).expectRefusal()
}

func TestAMarkDirectoryMustBeUsableAndOutside(t *testing.T) {
	dir := t.TempDir()
	for _, markDir := range []string{dir, filepath.Join(dir, "marks"), filepath.Join(directoryWith(t, nil), FileName)} {
		_, err := OpenWith(dir, Options{MarkDir: markDir})
		expect(t, err, ErrMarkDir)
	}
	if left := imageOf(t, dir); len(left) > 0 {
		t.Errorf("%v was created", left.paths(""))
	}
}

func TestAStoreHaltsWhenItsFilesAreReplaced(t *testing.T) {
	for name, replace := range map[string]func(dir string, old image) error{
		"removed":           func(dir string, _ image) error { return os.Remove(filepath.Join(dir, FileName)) },
		"directory removed": func(dir string, _ image) error { return os.RemoveAll(dir) },
		"tables removed":    func(dir string, _ image) error { return os.RemoveAll(namesWith(dir, tablesPrefix)[0]) },
		"written over": func(dir string, old image) error {
			return os.WriteFile(filepath.Join(dir, FileName), old[FileName], 0o600)
		},
		"renamed over": func(dir string, _ image) error {
			copied := filepath.Join(directoryWith(t, imageOf(t, dir)[FileName]), FileName)
			return os.Rename(copied, filepath.Join(dir, FileName))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			old := usedAfterACopy(t, dir, Options{})["stopped"]
			store := open(t, dir)
			invoicesOn(t, store).issue(5, 5)
			expect(t, replace(dir, old), nil)
			if second, err := OpenWith(dir, Options{MustExist: true}); err == nil {
				t.Error("a second store opened", second.Close())
			}
			<-store.Halted()
			err := store.Put(t.Context(), record("late"))
			expect(t, err, driver.ErrTransient)
			expect(t, err, errReplaced)
		})
	}
}

// A server that is stopping holds its mark while it answers its last requests.
func TestAMoveIsRefusedIfTheOriginalServesWhileItWaits(t *testing.T) {
	t.Parallel()
	dir, options := t.TempDir(), Options{MarkDir: t.TempDir()}
	original := openWith(t, dir, options)
	expect(t, original.Put(t.Context(), record("a")), nil)
	moved := imageOf(t, dir).writeOver(t, t.TempDir())

	var stopping sync.WaitGroup
	defer stopping.Wait()
	stopping.Go(func() {
		time.Sleep(200 * time.Millisecond)
		if err := errors.Join(original.Put(t.Context(), record("b")), original.Close()); err != nil {
			t.Error(err)
		}
	})
	if store, err := OpenWith(moved, Options{MarkDir: options.MarkDir, Moved: true}); err == nil {
		t.Error("a copy that lacks a commit took the original's place", store.Close())
	}
}

// The first process goes on writing to the file that lost its name, until it halts.
func TestACopyOfTheMainFileIsJudgedAfterTheServerHasStopped(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := open(t, dir)
	expect(t, first.Put(t.Context(), record("a")), nil)
	copied := filepath.Join(directoryWith(t, imageOf(t, dir)[FileName]), FileName)
	syncing, synced := make(chan struct{}), make(chan struct{})
	first.committer.sync = func() error {
		close(syncing)
		<-synced
		return nil
	}
	var stopping sync.WaitGroup
	defer stopping.Wait()
	stopping.Go(func() { _ = first.Put(t.Context(), record("b")) })
	<-syncing
	stopping.Go(func() {
		time.Sleep(200 * time.Millisecond)
		close(synced)
		_ = first.Close()
	})
	expect(t, os.Rename(copied, filepath.Join(dir, FileName)), nil)
	if store, err := OpenWith(dir, Options{Moved: true}); err == nil {
		t.Error("a copy that lacks a commit took the original's place", store.Close())
	}
}

func TestChecksCanRunTogetherButNotBesideAServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	expect(t, open(t, dir).Close(), nil)
	err := readStopped(t.Context(), dir, Options{}, new(Report), func(itemSource) error {
		_, err := Open(dir)
		expect(t, err, ErrInUse)
		_, err = Check(t.Context(), dir, Options{})
		return err
	})
	expect(t, err, nil)
}
