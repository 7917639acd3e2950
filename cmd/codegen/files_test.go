package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"
)

// tree holds the contents of a directory's files, by their paths within it.
type tree map[string]string

func readTree(t *testing.T, directory string) tree {
	t.Helper()
	files, root := tree{}, os.DirFS(directory)
	must(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, name)
		files[name] = string(content)
		return err
	}))
	return files
}

func expectTree(t *testing.T, directory string, want tree) {
	t.Helper()
	if !maps.Equal(readTree(t, directory), want) {
		t.Errorf("the files in %s were changed", directory)
	}
}

// copyOf returns a new directory with the same files.
func copyOf(t *testing.T, directory string) string {
	t.Helper()
	copied := t.TempDir()
	readTree(t, directory).writeInPlace(t, copied)
	return copied
}

// writeInPlace does as `cp -a`: a file that exists keeps its inode, and other files stay.
func (files tree) writeInPlace(t *testing.T, directory string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(directory, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

// mirrorInPlace does as `rsync --inplace --delete`, and leaves no trace in the directory.
func (files tree) mirrorInPlace(t *testing.T, directory string) {
	t.Helper()
	for name := range readTree(t, directory) {
		if _, kept := files[name]; !kept {
			must(t, os.Remove(filepath.Join(directory, name)))
		}
	}
	files.writeInPlace(t, directory)
}

// replaceEach does as `rsync`: each file is written under another name, and then renamed.
func (files tree) replaceEach(t *testing.T, directory string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(directory, name)
		must(t, os.WriteFile(path+".part", []byte(content), 0o600))
		must(t, os.Rename(path+".part", path))
	}
}

// replaceAll removes the directory first.
func (files tree) replaceAll(t *testing.T, directory string) {
	t.Helper()
	must(t, os.RemoveAll(directory))
	files.writeInPlace(t, directory)
}

// editFile changes a file in place.
func editFile(t *testing.T, path string, edit func([]byte) []byte) {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, edit(content), 0o600))
}
