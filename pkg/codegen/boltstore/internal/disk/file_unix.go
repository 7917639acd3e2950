//go:build unix && !linux

package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// IDOf returns the identity of an open file. It leaves out the time of creation:
// macOS lets a copy keep that, but does not use an inode's number twice.
func IDOf(file *os.File) (FileID, error) {
	var stat unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &stat); err != nil {
		return FileID{}, &os.PathError{Op: "stat", Path: file.Name(), Err: err}
	}
	return FileID{Inode: stat.Ino}, nil
}

// SyncData makes a file's content durable.
func SyncData(file *os.File) error { return file.Sync() }
