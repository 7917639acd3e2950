// Package mark keeps a store's high-water mark: the position of its last commit,
// in a small file of its own.
//
// A mark is written after its commit is durable, so it is never ahead of the
// store. A store that is behind its mark has therefore lost commits.
package mark

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
)

const digits = 19

// encode gives every position the same length, so that a mark is always written
// over in place, within one sector of the disk.
func encode(position int64) []byte {
	text := fmt.Appendf(nil, "%0*d", digits, position)
	return fmt.Appendf(text, " %08x\n", disk.Checksum(0, text))
}

// Mark is a locked mark file. Set and Sync may be called concurrently.
type Mark struct {
	file *os.File
}

// Open locks the file at path. The flag is as for [os.OpenFile].
func Open(path string, flag int) (*Mark, error) {
	file, err := os.OpenFile(path, flag, 0o600)
	if err != nil {
		return nil, err
	}
	if err := disk.Lock(file, flag); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Mark{file}, nil
}

// Read returns the position in a mark file, without locking it.
func Read(path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 2*digits))
	if err != nil {
		return 0, err
	}
	position, _ := strconv.ParseInt(string(text[:min(digits, len(text))]), 10, 64)
	if string(text) != string(encode(position)) {
		return 0, disk.Damaged(path, "its checksum is wrong")
	}
	return position, nil
}

// Path is where the file was opened.
func (m *Mark) Path() string { return m.file.Name() }

// Set outlives the process at once, and a power cut only after [Mark.Sync].
func (m *Mark) Set(position int64) error {
	_, err := m.file.WriteAt(encode(position), 0)
	return err
}

// Reset is Set for a file that may be new or damaged. It also syncs the file.
func (m *Mark) Reset(position int64) error {
	if err := m.Set(position); err != nil {
		return err
	}
	return errors.Join(m.file.Truncate(int64(len(encode(position)))), m.Sync())
}

// Sync makes the last position durable.
func (m *Mark) Sync() error { return disk.SyncData(m.file) }

// IsInPlace reports whether the file is still at its path.
func (m *Mark) IsInPlace() (bool, error) { return disk.IsAt(m.file, m.Path()) }

// Close releases the lock.
func (m *Mark) Close() error { return m.file.Close() }
