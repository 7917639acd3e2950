// Package atomicfile writes a file that appears whole or not at all. The file has
// mode 0600, and is on disk before it gets its name.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Create has fill write a new file. It never replaces a file, even one that
// appears while fill runs.
func Create(path string, fill func(*os.File) error) error {
	if err := checkAbsent(path); err != nil {
		return err
	}
	return write(path, fill, renameIfAbsent)
}

// Replace has fill write a file. If that fails, an earlier file at path is kept.
func Replace(path string, fill func(*os.File) error) error {
	return write(path, fill, os.Rename)
}

func write(path string, fill func(*os.File) error, publish func(temporary, path string) error) error {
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

func renameIfAbsent(temporary, path string) error {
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
