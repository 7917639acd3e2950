package main

import (
	"encoding/binary"
	"path/filepath"
	"testing"

	"github.com/codegen/codegen/test/release"
)

const page = 4096

// damage changes the content of a file.
type damage = func([]byte) []byte

func flipBit(offset int) damage {
	return func(content []byte) []byte {
		content[offset] ^= 4
		return content
	}
}

func zeroPage(number int) damage {
	return func(content []byte) []byte {
		clear(content[number*page : min((number+1)*page, len(content))])
		return content
	}
}

func cutTo(size int) damage { return func(content []byte) []byte { return content[:size] } }

func cutInHalf(content []byte) []byte { return content[:len(content)/2] }

func cutLastByte(content []byte) []byte { return content[:len(content)-1] }

// flipNewestMeta damages a file of format version 2 so that bbolt would go back one commit.
func flipNewestMeta(content []byte) []byte {
	const transactionAt = 64
	transaction := func(meta int) uint64 { return binary.NativeEndian.Uint64(content[meta*page+transactionAt:]) }
	if transaction(1) > transaction(0) {
		return flipBit(page + transactionAt)(content)
	}
	return flipBit(transactionAt)(content)
}

// newestTable returns the path of the table that was written last.
func newestTable(t *testing.T, data string) string {
	t.Helper()
	tables, err := filepath.Glob(filepath.Join(data, "tables-*", "*.sst"))
	if len(tables) == 0 {
		t.Fatalf("no table in %s: %v", data, err)
	}
	return tables[len(tables)-1]
}

func testDamage(t *testing.T, p program) {
	// Each of these returns a directory, and the file in it to damage.
	stopped := func(t *testing.T) (data, file string) {
		data, _ = p.newSeries(t, (*service).stop)
		return data, mainFile(data)
	}
	journal := func(t *testing.T) (data, file string) {
		data, _ = p.newSeries(t, killed)
		return data, mainFile(data)
	}
	table := func(t *testing.T) (data, file string) {
		data, _ = stopped(t)
		return data, newestTable(t, data)
	}
	backup := func(t *testing.T) (data, file string) {
		original, _ := stopped(t)
		data = t.TempDir()
		p.succeeds(t, "Wrote", "backup", mainFile(data), "--data", original)
		return data, mainFile(data)
	}
	released := func(name string) func(*testing.T) (data, file string) {
		return func(t *testing.T) (data, file string) {
			data = release.Unpack(t, name)
			return data, mainFile(data)
		}
	}
	restored, _ := backup(t)

	for name, test := range map[string]struct {
		prepare func(*testing.T) (data, file string)
		damage  damage
	}{
		"main file/bit in the first page":  {stopped, flipBit(64)},
		"main file/bit in the second page": {stopped, flipBit(page + 64)},
		"main file/bit in the header":      {stopped, flipBit(2*page - 400)},
		"main file/first page zeroed":      {stopped, zeroPage(0)},
		"main file/second page zeroed":     {stopped, zeroPage(1)},
		"main file/truncated":              {stopped, cutInHalf},
		"journal/bit":                      {journal, flipBit(2*page + 40)},
		"journal/page zeroed":              {journal, zeroPage(2)},
		"journal/truncated":                {journal, cutTo(2 * page)},
		"table/bit":                        {table, flipBit(40)},
		"table/page zeroed":                {table, zeroPage(0)},
		"table/truncated":                  {table, cutInHalf},
		"backup/bit":                       {backup, flipBit(2*page + 100)},
		"backup/page zeroed":               {backup, zeroPage(2)},
		"backup/only its header":           {backup, cutTo(2 * page)},
		"backup/one byte short":            {backup, cutLastByte},
		"format 2/bit in the newest meta":  {released(release.EmbeddedStore), flipNewestMeta},
		"format 2/page zeroed":             {released(release.Backup), zeroPage(4)},
		"format 2/truncated":               {released(release.EmbeddedStore), cutTo(8 * page)},
		"format 2/truncated backup":        {released(release.Backup), cutInHalf},
	} {
		t.Run(name, func(t *testing.T) {
			data, file := test.prepare(t)
			editFile(t, file, test.damage)
			expectEveryVerbToRefuse(t, p, data, restored)
		})
	}
}

// expectEveryVerbToRefuse also offers the damaged store for a merge into restored.
func expectEveryVerbToRefuse(t *testing.T, p program, data, restored string) {
	const mention = "is damaged: "
	damaged, untouched, backups := readTree(t, data), readTree(t, restored), t.TempDir()
	if status := p.fails(t, mention, "check", "--data", data); status != 2 {
		t.Errorf("check exited with %d, want 2", status)
	}
	p.fails(t, mention, "backup", filepath.Join(backups, "backup.db"), "--data", data)
	p.fails(t, mention, "recover", "--data", data, "--margin", "5")
	p.fails(t, mention, "recover", "--data", restored, "--from-data", data)
	p.start(t, "--data", data).expectFailure(t, mention)
	expectFiles(t, backups, 0)
	expectTree(t, data, damaged)
	expectTree(t, restored, untouched)
}

func testDamageWhileServed(t *testing.T, p program) {
	for name, damage := range map[string]damage{"bit": flipBit(40), "zeroed": zeroPage(0), "truncated": cutInHalf} {
		t.Run(name, func(t *testing.T) {
			data, invoices := p.newSeries(t, (*service).stop)
			s, backups := p.serve(t, "--data", data), t.TempDir()
			// The table is then in the server's cache, which must not hide the damage.
			invoices.expect(t, s, 1, 2)
			table := newestTable(t, data)
			editFile(t, table, damage)

			p.fails(t, "the store is damaged", "backup", filepath.Join(backups, "backup.db"), "--endpoint", s.URL)
			expectFiles(t, backups, 0)
			s.expectFailure(t, filepath.Base(table)+" is damaged")
		})
	}
}
