// Package newfile creates a file that appears whole or not at all.
package newfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write has fill write a temporary file of mode 0600, syncs it, and gives it
// the path. It never replaces a file, even one that appears meanwhile.
func Write(path string, fill func(*os.File) error) error {
	if err := checkAbsent(path); err != nil {
		return err
	}
	directory := filepath.Dir(path)
	file, err := os.CreateTemp(directory, ".partial-*")
	if err != nil {
		return fmt.Errorf("cannot create %s: %w", path, err)
	}
	defer os.Remove(file.Name())
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := publish(file.Name(), path); err != nil {
		return err
	}
	if parent, err := os.Open(directory); err == nil {
		// Not every system can sync a directory.
		_ = parent.Sync()
		_ = parent.Close()
	}
	return nil
}

func publish(temporary, path string) error {
	if os.Link(temporary, path) == nil {
		return nil
	}
	// Without hard links, as on FAT, the check and the rename are two steps.
	if err := checkAbsent(path); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

func checkAbsent(path string) error {
	_, err := os.Lstat(path)
	switch {
	case err == nil:
		return fmt.Errorf("%s already exists; choose another name", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	default:
		return err
	}
}
