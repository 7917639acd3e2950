package boltstore

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/journal"
)

// mainFile is an open [FileName], or a backup.
type mainFile struct {
	path string
	file *os.File
	// start is the file's notice and header, as they should be on the disk.
	start []byte
	// header is zero for a file of format version 2, which has none.
	header header
}

// lockMainFile opens and locks the main file of a directory. The flag is
// [os.O_RDONLY] or [os.O_RDWR].
func lockMainFile(dir string, flag int) (*mainFile, error) {
	path := filepath.Join(dir, FileName)
	// A conversion would replace the link, and leave a stale store where it pointed.
	if _, err := os.Readlink(path); err == nil {
		return nil, fmt.Errorf("%s is a symbolic link; use the directory that holds the file itself", path)
	}
	file, err := lockNamed(dir, FileName, flag)
	if errors.Is(err, fs.ErrNotExist) {
		if hasTables(dir) {
			return nil, disk.Damaged(dir, "it has a store's tables, but no %s", FileName)
		}
		return nil, fmt.Errorf("%s holds %w", dir, ErrNoStore)
	} else if err != nil {
		return nil, err
	}
	m, err := readMainFile(path, file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return m, nil
}

// lockNamed makes sure that the file which it locks still has the name. Another
// process may have replaced it while this one waited for the lock.
func lockNamed(dir, name string, flag int) (*os.File, error) {
	// Windows can rename or remove an open file only if a Root opened it.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for {
		file, err := root.OpenFile(name, flag, 0o600)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		inPlace := false
		if err = disk.Lock(file, flag); err == nil {
			inPlace, err = disk.IsAt(file, filepath.Join(dir, name))
		}
		if inPlace {
			return file, nil
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
	}
}

func readMainFile(path string, file *os.File) (*mainFile, error) {
	m := &mainFile{path: path, file: file}
	var err error
	if m.start, err = m.readStart(); err != nil {
		return nil, err
	}
	if len(m.start) == 0 {
		return nil, disk.Damaged(path, "it is empty")
	}
	if hasHeader(m.start) {
		m.header, err = parseHeader(path, m.start)
	} else if bytes.HasPrefix(notice, m.start[:min(len(m.start), len(notice))]) {
		err = disk.Damaged(path, "its header is cut short or overwritten")
	}
	return m, err
}

func (m *mainFile) readStart() ([]byte, error) {
	start := make([]byte, bodyStart)
	n, err := m.file.ReadAt(start, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return start[:n], err
}

func (m *mainFile) dir() string { return filepath.Dir(m.path) }

// isStore is false for a backup and for format version 2, which are converted first.
func (m *mainFile) isStore() bool { return m.header.Format == formatVersion && !m.header.Backup }

const tablesPrefix = "tables-"

func (m *mainFile) tablesDir() string { return filepath.Join(m.dir(), tablesPrefix+m.header.Tables) }

func hasTables(dir string) bool { return len(namesWith(dir, tablesPrefix)) > 0 }

// namesWith returns the paths in a directory whose names are a prefix and random text.
func namesWith(dir, prefix string) (paths []string) {
	entries, _ := os.ReadDir(dir) // Whatever is wrong with the directory, opening a file in it will say.
	for _, entry := range entries {
		if rest, found := strings.CutPrefix(entry.Name(), prefix); found && randomName.MatchString(rest) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func (m *mainFile) journalPlace() journal.Place {
	return journal.Place{Start: bodyStart, Salt: disk.Checksum(0, []byte(m.header.Tables))}
}

// writeHeader replaces the header in place, and syncs it.
func (m *mainFile) writeHeader(h header) error {
	start, err := h.appendTo(m.start[:headerStart])
	if err != nil {
		return err
	}
	if _, err := m.file.WriteAt(start[headerStart:], headerStart); err != nil {
		return err
	}
	m.start, m.header = start, h
	return disk.SyncData(m.file)
}

// dropBody empties the journal.
func (m *mainFile) dropBody() error {
	if err := m.file.Truncate(bodyStart); err != nil {
		return err
	}
	return m.file.Sync()
}
