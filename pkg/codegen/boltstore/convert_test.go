package boltstore

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// test/release opens files that the release itself wrote. The ones here are larger,
// so that their trees have several levels and their conversion several batches.

const format2Identity = "AAAAAAAAAAAAAAAAAAAAAAAAAA"

// writeFormat2 returns a directory with a store of format version 2, and its items.
func writeFormat2(t *testing.T, records int) (string, items) {
	dir, want := t.TempDir(), items{}
	db, err := bbolt.Open(filepath.Join(dir, FileName), 0o600, &bbolt.Options{NoSync: true})
	expect(t, err, nil)
	put := func(tx *bbolt.Tx, bucket string, key, value []byte) {
		b, err := tx.CreateBucketIfNotExists([]byte(bucket))
		expect(t, err, nil)
		expect(t, b.Put(key, value), nil)
	}
	for commit := range 4 {
		expect(t, db.Update(func(tx *bbolt.Tx) error {
			put(tx, "meta", []byte("format"), []byte("2"))
			put(tx, "meta", []byte("identity"), []byte(format2Identity))
			counter := driver.Counter{N: int64(commit), Recent: [][]byte{[]byte("entry")}}
			put(tx, "counters", encodeKey(counterKey), encodeCounter(counter)[1:])
			want[counterKey] = fmt.Sprint("counter ", counter)
			for i := commit; i < records; i += 4 {
				r := record(fmt.Sprintf("%06d", i))
				r.Value = bytes.Repeat([]byte(r.Key.Sort), map[bool]int{false: 30, true: 2000}[i%200 == 7])
				put(tx, "records", encodeKey(r.Key), encodeRecord(r)[1:])
				want[r.Key] = "record " + string(r.Value)
			}
			deleted := record(fmt.Sprintf("%06d", commit)).Key
			delete(want, deleted)
			return tx.Bucket([]byte("records")).Delete(encodeKey(deleted))
		}), nil)
	}
	expect(t, db.Close(), nil)
	return dir, want
}

// formatAsBboltReads is what the release that used bbolt goes by.
func formatAsBboltReads(t *testing.T, dir string) (format string) {
	t.Helper()
	db, err := bbolt.Open(filepath.Join(dir, FileName), 0o600, &bbolt.Options{Timeout: time.Second})
	expect(t, err, nil)
	defer db.Close()
	expect(t, db.View(func(tx *bbolt.Tx) error {
		format = string(tx.Bucket([]byte("meta")).Get([]byte("format")))
		return nil
	}), nil)
	return format
}

var update = flag.Bool("update", false, "write notice.db anew")

func TestTheNoticeNamesTheFormatVersion(t *testing.T) {
	dir := t.TempDir()
	db, err := bbolt.Open(filepath.Join(dir, FileName), 0o600, &bbolt.Options{PageSize: 1024})
	expect(t, err, nil)
	defer db.Close()
	expect(t, db.Update(func(tx *bbolt.Tx) error {
		meta, err := tx.CreateBucket([]byte("meta"))
		expect(t, err, nil)
		return meta.Put([]byte("format"), []byte(strconv.Itoa(formatVersion)))
	}), nil)
	var want bytes.Buffer
	expect(t, db.View(func(tx *bbolt.Tx) error {
		_, err := tx.WriteTo(&want)
		return err
	}), nil)
	want.Write(make([]byte, headerStart-want.Len()))
	if *update {
		expect(t, os.WriteFile("notice.db", want.Bytes(), 0o644), nil)
	} else if !bytes.Equal(notice, want.Bytes()) {
		t.Error("notice.db is out of date; run this test with -update")
	}
}

const convertEnv, killAtEnv = "BOLTSTORE_TEST_CONVERT", "BOLTSTORE_TEST_KILL_AT"

// TestMain lets a test run a conversion in a process that it can kill.
func TestMain(m *testing.M) {
	if dir := os.Getenv(convertEnv); dir != "" {
		afterStep = func(step string) {
			if step == os.Getenv(killAtEnv) {
				os.Exit(9)
			}
		}
		fmt.Println("converting")
		if _, err := OpenWith(dir, Options{Logger: quiet}); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

func converter(t *testing.T, dir, killAt string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0])
	command.Env = append(os.Environ(), convertEnv+"="+dir, killAtEnv+"="+killAt)
	command.Stderr = t.Output()
	return command
}

// expectSafeAfterKill wants a directory that is either untouched, or refused by the
// earlier release, and that opens whole.
func expectSafeAfterKill(t *testing.T, dir string, original []byte, want items) {
	t.Helper()
	if !bytes.Equal(imageOf(t, dir)[FileName], original) && formatAsBboltReads(t, dir) != "3" {
		t.Fatal("the earlier release would serve from a file that has been changed")
	}
	if report, err := Check(t.Context(), dir, Options{}); err != nil || report.Records+report.Counters != len(want) {
		t.Fatalf("the check gave %+v, %v", report, err)
	}
	store := open(t, dir)
	expectItems(t, store, want)
	if got := identity(t, store); got != format2Identity {
		t.Errorf("the identity is %s", got)
	}
	expect(t, store.Close(), nil)
	if entries, _ := os.ReadDir(dir); len(entries) != 2 || formatAsBboltReads(t, dir) != "3" {
		t.Errorf("the directory holds %v", entries)
	}
}

func TestAConversionSurvivesAKillAfterEachStep(t *testing.T) {
	t.Parallel()
	source, want := writeFormat2(t, 500)
	original := imageOf(t, source)
	for _, step := range []string{"tables built", "main file written", "main file renamed", "tables renamed"} {
		t.Run(step, func(t *testing.T) {
			dir := original.writeOver(t, t.TempDir())
			command := converter(t, dir, step)
			if err := command.Run(); command.ProcessState.ExitCode() != 9 {
				t.Fatalf("the conversion never got there: %v", err)
			}
			expectSafeAfterKill(t, dir, original[FileName], want)
		})
	}
}

func TestAConversionSurvivesKillsAtRandom(t *testing.T) {
	t.Parallel()
	source, want := writeFormat2(t, unlessShort(20_000, 2000))
	original, random := imageOf(t, source), rand.New(rand.NewPCG(*sweepSeed, 0))
	for range unlessShort(1+*sweepCases/50, 1) {
		dir := original.writeOver(t, t.TempDir())
		for range 3 {
			command := converter(t, dir, "")
			started, err := command.StdoutPipe()
			expect(t, cmp.Or(err, command.Start()), nil)
			_, _ = started.Read(make([]byte, 1))
			time.Sleep(time.Duration(random.IntN(unlessShort(120, 30))) * time.Millisecond)
			_ = command.Process.Kill()
			if err := command.Wait(); command.ProcessState.ExitCode() > 0 {
				t.Fatal(err)
			}
		}
		expectSafeAfterKill(t, dir, original[FileName], want)
	}
}

func TestAFormat2FileThatIsPutBackIsARollback(t *testing.T) {
	source, _ := writeFormat2(t, 10)
	old, options := imageOf(t, source), Options{MarkDir: t.TempDir()}
	store := openWith(t, source, options)
	expect(t, store.Put(t.Context(), record("later")), nil)
	expect(t, store.Close(), nil)

	// One is seen by the mark, and the other by the tables that it finds beside it.
	for dir, options := range map[string]Options{t.TempDir(): options, source: {}} {
		old.writeOver(t, dir)
		if report, err := Check(t.Context(), dir, options); err != nil || report.Origin != RolledBack {
			t.Errorf("the check gave %+v, %v", report, err)
		}
		store = openWith(t, dir, options)
		expectOrigin(t, store, RolledBack)
		if identity(t, store) == format2Identity {
			t.Error("the old file has kept the store's identity")
		}
	}
	if kept := namesWith(source, tablesPrefix); len(kept) != 2 {
		t.Errorf("the later tables were not kept: %v", kept)
	}
}

func TestADamagedMetaPageOfFormat2IsRefused(t *testing.T) {
	dir, _ := writeFormat2(t, 10)
	whole := imageOf(t, dir)[FileName]
	for page := range 2 {
		for offset := 16; offset < 80; offset += unlessShort(1, 7) {
			file := bytes.Clone(whole)
			file[page*os.Getpagesize()+offset] ^= 1 << (offset % 8)
			_, err := Open(image{FileName: file}.writeOver(t, dir))
			expect(t, err, ErrDamaged)
		}
	}
}

// Format 2 has no checksums, so a changed byte within an item can pass. Anything that
// loses items, or brings back older ones, must not.
func TestDamageToFormat2LosesNoItemInSilence(t *testing.T) {
	t.Parallel()
	dir, want := writeFormat2(t, 300)
	whole, pageSize := imageOf(t, dir)[FileName], os.Getpagesize()
	sweep(t, func(t *testing.T, random *rand.Rand) {
		file := bytes.Clone(whole)
		var accident string
		if random.IntN(2) == 0 {
			file, accident = harm(random, file)
		} else {
			// The start of a page holds its structure.
			at := random.IntN(len(bytes.TrimRight(file, "\x00"))/pageSize)*pageSize + random.IntN(64)
			file[at] ^= 1 << random.IntN(8)
			accident = fmt.Sprint("a bit flipped at ", at)
		}
		t.Log(accident)
		report, err := Check(t.Context(), directoryWith(t, file), Options{})
		if err != nil {
			expect(t, err, ErrDamaged)
		} else if got := report.Records + report.Counters; got != len(want) {
			t.Fatalf("%d items of %d passed", got, len(want))
		}
	})
}

func FuzzMainFile(f *testing.F) {
	var backup bytes.Buffer
	oneItem := func(visit visitItem) error { return visit(encodeKey(recordKey), encodeRecord(record("a"))) }
	expect(f, writeBackup(&backup, oneItem), nil)
	f.Add(backup.Bytes())
	f.Add(bytes.Replace(notice, []byte("format3"), []byte("format2"), 1))
	f.Fuzz(func(t *testing.T, file []byte) {
		report, err := Check(t.Context(), directoryWith(t, file), Options{})
		if err == nil && report.Format != 2 && report.Origin != Restored {
			t.Fatalf("a lone file passed as %+v", report)
		}
	})
}

func TestABranchOfFormat2ThatLostAChildIsRefused(t *testing.T) {
	dir, _ := writeFormat2(t, 300)
	file := imageOf(t, dir)[FileName]
	for page := range slices.Chunk(file, os.Getpagesize()) {
		const flagsAt, countAt, branch = 8, 10, 1
		if page[flagsAt] == branch {
			page[countAt]--
		}
	}
	_, err := OpenWith(directoryWith(t, file), Options{Logger: quiet})
	expectMessage(t, err, "damaged", "nothing leads to its page")
}
