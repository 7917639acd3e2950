package atomicfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/codegen/codegen/internal/cli/atomicfile"
)

func TestReplaceKeepsTheOldFileUntilTheNewIsWhole(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, "file")
	for _, step := range []struct {
		content string
		err     error
		want    string
	}{
		{"first", nil, "first"},
		{"half", errors.New("cut short"), "first"},
		{"second", nil, "second"},
	} {
		err := atomicfile.Replace(path, func(file *os.File) error {
			_, err := file.WriteString(step.content)
			return errors.Join(err, step.err)
		})
		content, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(directory)
		if !errors.Is(err, step.err) || string(content) != step.want || len(entries) != 1 {
			t.Errorf("got %v, %q and %v; want %v and only a file with %q", err, content, entries, step.err, step.want)
		}
	}
}

func TestFileThatAppearsMeanwhileIsKept(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, "file")
	err := atomicfile.Create(path, func(*os.File) error { return os.WriteFile(path, []byte("theirs"), 0o600) })
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(directory)
	if err == nil || string(content) != "theirs" || len(entries) != 1 {
		t.Errorf("got %v, %q and %v; want an error and their file alone", err, content, entries)
	}
}
