package boltstore

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/journal"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

var (
	sweepSeed  = flag.Uint64("seed", 1, "chooses the damage in the sweeps")
	sweepCases = flag.Int("cases", 250, "how many cases each sweep tries")
)

// unlessShort returns usual, or short under -short.
func unlessShort(usual, short int) int {
	if testing.Short() {
		return short
	}
	return usual
}

// sweep runs a test for each of many seeds.
func sweep(t *testing.T, test func(*testing.T, *rand.Rand)) {
	cases := unlessShort(*sweepCases, 4)
	for seed := *sweepSeed; seed < *sweepSeed+uint64(cases) && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

// keysPerRun is how many keys usedStore issues in each of its three runs.
func keysPerRun() int { return unlessShort(50, 4) }

// usedStore has tables from three runs, and commits that only its journal holds.
func usedStore(t *testing.T) (store *Store, dir string) { return usedStoreOf(t, keysPerRun()) }

func usedStoreOf(t *testing.T, keys int) (store *Store, dir string) {
	dir = t.TempDir()
	for run := range 3 {
		store = open(t, dir)
		if run == 0 {
			invoicesOn(t, store).createRule()
		}
		invoicesOn(t, store).issue(keys*run+1, keys*(run+1))
		if run < 2 {
			expect(t, store.Close(), nil)
		}
	}
	return store, dir
}

// harm returns a file's content after an accident, and says which.
func harm(random *rand.Rand, content []byte) ([]byte, string) {
	// The zeros at a journal's end are most of a small store, and matter least.
	used := max(len(bytes.TrimRight(content, "\x00")), 1)
	at := random.IntN(used)
	if random.IntN(3) == 0 {
		at = max(used-1-random.IntN(200), 0) // Damage at the end is the most like a crash.
	}
	switch random.IntN(6) {
	case 0:
		return content[:at], fmt.Sprint("cut at ", at)
	case 1:
		size := 512 << (3 * random.IntN(2))
		clear(content[at/size*size : min((at/size+1)*size, len(content))])
		return content, fmt.Sprintf("%d bytes zeroed around %d", size, at)
	}
	content[at] ^= 1 << random.IntN(8)
	return content, fmt.Sprint("a bit flipped at ", at)
}

// harmed returns the image with one file damaged or lost.
func (i image) harmed(random *rand.Rand) (image, string) {
	files, paths := i.clone(), i.paths("")
	// The main file and the tables are drawn more often, as they hold the data.
	paths = slices.Concat(paths, i.paths(".sst"), slices.Repeat([]string{FileName}, 6))
	path, accident := paths[random.IntN(len(paths))], "lost"
	if len(files[path]) == 0 || random.IntN(12) == 0 {
		delete(files, path)
	} else {
		files[path], accident = harm(random, files[path])
	}
	return files, path + ": " + accident
}

func TestDamageGivesTheRightAnswerOrARefusal(t *testing.T) {
	t.Parallel()
	store, dir := usedStore(t)
	want, killed := itemsOf(t, store), imageOf(t, dir)
	expect(t, store.Close(), nil)
	for name, whole := range map[string]image{"killed": killed, "stopped": imageOf(t, dir)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			refusals := 0
			sweep(t, func(t *testing.T, random *rand.Rand) {
				files, accident := whole.harmed(random)
				t.Log(accident)
				dir := files.writeOver(t, t.TempDir())
				_, checkErr := Check(t.Context(), dir, Options{Logger: quiet})
				// The directory is a copy, which must not be what makes the store refuse.
				store, err := OpenWith(dir, Options{Moved: true, Logger: quiet})
				if err != nil {
					refusals++
					expect(t, err, ErrDamaged)
					expect(t, checkErr, ErrDamaged)
					expectMessage(t, err, dir)
					if !maps.EqualFunc(imageOf(t, dir), files, bytes.Equal) {
						t.Error("the damaged store was changed")
					}
					return
				}
				defer store.Close()
				expect(t, checkErr, nil)
				expectItems(t, store, want)
				invoicesOn(t, store).issue(3*keysPerRun()-2, 3*keysPerRun()+1)
			})
			if refusals == 0 {
				t.Error("no damage was refused")
			}
			t.Log(refusals, "refusals")
		})
	}
}

// A large store serves while its tables are checked, and any store can be damaged later.
func TestDamageWhileOpenNeverPassesForAnAbsentItem(t *testing.T) {
	t.Parallel()
	store, dir := usedStore(t)
	want := itemsOf(t, store)
	expect(t, store.Close(), nil)
	whole := imageOf(t, dir)
	sweep(t, func(t *testing.T, random *rand.Rand) {
		dir := whole.writeOver(t, t.TempDir())
		store := openWith(t, dir, Options{Moved: true})
		tables := whole.paths(".sst")
		path := tables[random.IntN(len(tables))]
		damaged, accident := harm(random, bytes.Clone(whole[path]))
		t.Log(path, accident)
		image{path: damaged}.writeOver(t, dir)

		for key, item := range want {
			if got, err := readItem(t.Context(), store, key, item); err != nil {
				expect(t, err, driver.ErrTransient)
			} else if got != item {
				t.Fatalf("%v reads as %q, want %q", key, got, item)
			}
			// A stored record must also still refuse a second put.
			again := driver.Record{Key: key, Value: []byte("again")}
			if strings.HasPrefix(item, "record") && store.Put(t.Context(), again) == nil {
				t.Fatalf("%v was stored twice", key)
			}
		}
		if got, err := scanAll(t.Context(), store); err == nil && !maps.Equal(got, want) {
			t.Fatalf("a scan found %d items of %d", len(got), len(want))
		}
		backup, err := store.Backup(t.Context())
		if err == nil {
			defer backup.Close()
			expectItems(t, open(t, directoryWith(t, content(t, backup))), want)
			return
		}
		expect(t, err, ErrDamaged)
		<-store.Halted()
	})
}

func readItem(ctx context.Context, store *Store, key driver.Key, like string) (string, error) {
	if strings.HasPrefix(like, "counter") {
		counter, err := store.Counter(ctx, key)
		return fmt.Sprint("counter ", counter), err
	}
	value, err := store.Get(ctx, key)
	return "record " + string(value), err
}

func TestALargeStoreIsCheckedWhileItServes(t *testing.T) {
	// A table needs several blocks, or the damage is in the one that every start reads.
	store, dir := usedStoreOf(t, 50)
	expect(t, store.Close(), nil)
	files := imageOf(t, dir)
	largest := slices.MaxFunc(files.paths(".sst"), func(a, b string) int { return len(files[a]) - len(files[b]) })
	files[largest][len(files[largest])/2] ^= 1
	files.writeOver(t, dir)
	_, err := Open(dir)
	expectMessage(t, err, "damaged", filepath.Base(largest))

	defer func(was int64) { verifyAtStartBytes = was }(verifyAtStartBytes)
	verifyAtStartBytes = 0
	store = open(t, dir)
	<-store.Halted()
	expectMessage(t, store.Err(), "damaged", filepath.Base(largest))
}

// In a power cut, any of a write's sectors may reach the disk, and the marks lag.
func TestATornCommitIsWholeOrAbsent(t *testing.T) {
	t.Parallel()
	store, dir := usedStore(t)
	before, itemsBefore := imageOf(t, dir), itemsOf(t, store)
	large := record("torn")
	large.Value = bytes.Repeat([]byte("0123456789"), 100)
	expect(t, store.Put(t.Context(), large), nil)
	written, itemsAfter := imageOf(t, dir)[FileName], itemsOf(t, store)
	outcomes := map[bool]int{}
	sweep(t, func(t *testing.T, random *rand.Rand) {
		files := before.clone()
		for sector := 0; sector < len(written); sector += 512 {
			if random.IntN(3) > 0 {
				copy(files[FileName][sector:], written[sector:sector+512])
			}
		}
		// A flush may have been cut short too.
		manifests := slices.DeleteFunc(files.paths(""), func(path string) bool {
			return !strings.HasPrefix(filepath.Base(path), "MANIFEST")
		})
		manifest := manifests[len(manifests)-1]
		files[manifest] = append(files[manifest], files[manifest][:random.IntN(20)]...)
		files[filepath.Join(filepath.Dir(manifest), "000900.sst")] = written[:random.IntN(2000)]

		whole := bytes.Equal(files[FileName], written)
		outcomes[whole]++
		store := openWith(t, files.writeOver(t, t.TempDir()), Options{Moved: true})
		expectItems(t, store, map[bool]items{false: itemsBefore, true: itemsAfter}[whole])
		invoicesOn(t, store).issue(3*keysPerRun(), 3*keysPerRun()+1)
	})
	if len(outcomes) != 2 {
		t.Errorf("the commit was always or never whole: %v", outcomes)
	}
}

func TestADamagedBackupNeverPassesForGood(t *testing.T) {
	t.Parallel()
	store, _ := usedStore(t)
	want, whole := itemsOf(t, store), content(t, beginBackup(t, store))
	sweep(t, func(t *testing.T, random *rand.Rand) {
		file, accident := harm(random, bytes.Clone(whole))
		t.Log(accident)
		dir := directoryWith(t, file)
		if err := CheckBackup(filepath.Join(dir, FileName)); err == nil {
			expectItems(t, open(t, dir), want)
			return
		}
		_, err := OpenWith(dir, Options{Logger: quiet})
		expect(t, err, ErrDamaged)
		if left := imageOf(t, dir); len(left) != 1 || !bytes.Equal(left[FileName], file) {
			t.Errorf("the failed restore left %v", left.paths(""))
		}
	})
}

func TestBothHalvesOfTheJournalAreReplayed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	store, large := open(t, dir), record("large")
	// These fill each half about twice. A short run just returns to the first.
	for large.Revision = 1; large.Revision <= int64(unlessShort(60, 30)); large.Revision++ {
		large.Value = bytes.Repeat([]byte{'A' + byte(large.Revision)}, 300<<10)
		expect(t, store.Put(t.Context(), large), nil)
		expect(t, store.Put(t.Context(), record(fmt.Sprint(large.Revision))), nil)
		if large.Revision%int64(unlessShort(9, 30)) != 0 {
			continue
		}
		if flush := store.committer.otherHalf; flush != nil {
			<-flush // Files that change while they are read are no image of a kill.
		}
		killed := openWith(t, imageOf(t, dir).writeOver(t, t.TempDir()), Options{Moved: true})
		expectItems(t, killed, itemsOf(t, store))
	}
	if size := len(imageOf(t, dir)[FileName]); size > bodyStart+2*journal.HalfBytes {
		t.Errorf("the main file has grown to %d bytes", size)
	}
}

func TestAnyFlippedBitInTheHeaderIsRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	expect(t, open(t, dir).Close(), nil)
	whole := imageOf(t, dir)[FileName]
	for at := 0; at < bodyStart; at += unlessShort(7, 251) {
		file := bytes.Clone(whole)
		file[at] ^= 1 << (at % 8)
		_, err := Open(image{FileName: file}.writeOver(t, dir))
		expectMessage(t, err, FileName, "damaged")
	}
}

// Memory may still hold a good copy of what the disk has lost.
func TestABackupChecksTheDiskAndNotTheCache(t *testing.T) {
	t.Parallel()
	store, dir := usedStore(t)
	itemsOf(t, store)
	files := imageOf(t, dir)
	for _, path := range files.paths(".sst") {
		files[path][10] ^= 1
		image{path: files[path]}.writeOver(t, dir)
	}
	_, err := store.Backup(t.Context())
	expect(t, err, ErrDamaged)
}
