package newfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/codegen/codegen/internal/cli/newfile"
)

func TestFileThatAppearsMeanwhileIsKept(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, "file")
	err := newfile.Write(path, func(*os.File) error { return os.WriteFile(path, []byte("theirs"), 0o600) })
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(directory)
	if err == nil || string(content) != "theirs" || len(entries) != 1 {
		t.Errorf("got %v, %q and %v; want an error and their file alone", err, content, entries)
	}
}
