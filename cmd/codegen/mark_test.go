package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const markMissing = "high-water mark is missing"

func expectNoWarning(t *testing.T, log string) {
	t.Helper()
	if strings.Contains(log, "WARN") || strings.Contains(log, "ERROR") {
		t.Errorf("got a false alarm: %s", log)
	}
}

func testNoFalseAlarm(t *testing.T, p program) {
	for name, change := range map[string]func(t *testing.T, data string) string{
		"restart": func(_ *testing.T, data string) string { return data },
		"chown":   func(t *testing.T, data string) string { changeOwner(t, data); return data },
		"rename": func(t *testing.T, data string) string {
			renamed := filepath.Join(t.TempDir(), "renamed")
			must(t, os.Rename(data, renamed))
			return renamed
		},
	} {
		for ended, end := range endings {
			t.Run(name+"/"+ended, func(t *testing.T) {
				data, invoices := p.newSeries(t, end)
				data = change(t, data)
				p.succeeds(t, `"origin": "original"`, "check", "--data", data, "--json")
				expectNoWarning(t, invoices.issue(t, p, data, 2, 1))
			})
		}
	}
}

// changeOwner gives every file to another user. Where that is not permitted, it
// gives them to their present owner, which changes their times in the same way.
func changeOwner(t *testing.T, directory string) {
	const nobody = 65534
	must(t, filepath.WalkDir(directory, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && os.Chown(path, nobody, nobody) != nil {
			err = os.Chown(path, os.Getuid(), os.Getgid())
		}
		return err
	}))
}

func testNewStateDirectory(t *testing.T, p program) {
	data, invoices := p.newSeries(t, killed)
	container := p.withNewState(t)
	expectMention(t, invoices.issue(t, container, data, 2, 1), markMissing)
	expectNoWarning(t, invoices.issue(t, container, data, 3))
	// The first mark is now behind the store, which is no sign of a rollback.
	expectNoWarning(t, invoices.issue(t, p, data, 4))
}

func testNoHome(t *testing.T, p program) {
	// No directory can be made below a file, not even by root.
	for _, home := range []string{"", writeFile(t, "")} {
		homeless := p.with("XDG_STATE_HOME=", "HOME="+home)
		data, invoices := homeless.newSeries(t, killed)
		log := invoices.issue(t, homeless, data, 2, 1)
		expectMention(t, log, markMissing)
		expectMention(t, log, "--mark-dir")
	}
}

func testMarkDir(t *testing.T, p program) {
	marks, state := filepath.Join(t.TempDir(), "marks"), filepath.Join(t.TempDir(), "state")
	p = p.with("XDG_STATE_HOME=" + state)
	r := p.with("CODEGEN_MARK_DIR="+marks).rollBack(t, killed, tree.mirrorInPlace)
	p.with("CODEGEN_MARK_DIR="+t.TempDir()).succeeds(t, olderCopy, "check", "--data", r.data, "--mark-dir", marks)
	if _, err := os.Stat(state); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the state directory was used: %v", err)
	}

	data, file := p.newStore(t), writeFile(t, "")
	p.refuses(t, "cannot keep the high-water mark", "--data", data, "--mark-dir", file)
	p.with("CODEGEN_MARK_DIR="+file).refuses(t, "cannot keep the high-water mark", "--data", data)
	p.refuses(t, "cannot keep the high-water mark", "--data", data, "--mark-dir", filepath.Join(file, "marks"))
	p.fails(t, "cannot keep the high-water mark", "check", "--data", data, "--mark-dir", file)
	empty := t.TempDir()
	p.fails(t, "cannot keep the high-water mark", "init", "--data", empty, "--mark-dir", file)
	expectFiles(t, empty, 0)
	p.refuses(t, "inside the data directory", "--data", data, "--mark-dir", filepath.Join(data, "marks"))
}
