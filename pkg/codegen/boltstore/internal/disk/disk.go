// Package disk holds what the embedded store needs from the file system beyond
// package os: locks, durable names, and the identity of a file.
package disk

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

var (
	// ErrDamaged means that a file does not hold what was written to it.
	ErrDamaged = errors.New("damaged")
	// ErrInUse means that another process holds a file's lock.
	ErrInUse = errors.New("in use by another process")
)

// Damaged returns an ErrDamaged that names the file and says what is wrong with it.
func Damaged(path, format string, args ...any) error {
	return fmt.Errorf("%s is %w: %s", path, ErrDamaged, fmt.Sprintf(format, args...))
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum is the CRC-32C of data, continued from the checksum of what precedes it.
func Checksum(before uint32, data []byte) uint32 { return crc32.Update(before, castagnoli, data) }

// lockTimeout lets a process that was just killed finish releasing its files.
const lockTimeout = 500 * time.Millisecond

// Lock holds the file until it is closed, or fails with ErrInUse. It takes the
// same lock as bbolt does, so it also shuts out the release that used bbolt.
//
// The flag is the one that the file was opened with. Readers share the lock, as NFS
// refuses an exclusive one on a file that is not open for writing.
func Lock(file *os.File, flag int) error {
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		locked, err := tryLock(file, flag != os.O_RDONLY)
		if locked || err != nil {
			return err
		}
		if time.Since(began) > lockTimeout {
			return fmt.Errorf("%s is %w", file.Name(), ErrInUse)
		}
	}
}

// IsAt reports whether a path still leads to an open file.
func IsAt(file *os.File, path string) (bool, error) {
	opened, err := file.Stat()
	if err != nil {
		return false, err
	}
	named, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && os.SameFile(opened, named), err
}

// FileID tells a file from a copy of it. It survives a reboot, a rename, a change
// of owner and another mount. The device's number does not, so it is left out.
type FileID struct {
	Inode uint64 `json:"inode"`
	// Born is the time of creation in nanoseconds, or 0 if the system does not say.
	// It is needed because a new file often gets the inode of one just deleted.
	Born int64 `json:"born"`
}

// Matches ignores a time of creation that is known on one side only.
func (id FileID) Matches(other FileID) bool {
	return id.Inode == other.Inode && (id.Born == other.Born || id.Born == 0 || other.Born == 0)
}

// IsFull reports whether a write failed for want of space.
func IsFull(err error) bool { return isAny(err, fullErrors...) }

// SyncDirectory makes the names in a directory durable.
func SyncDirectory(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows cannot sync a directory.
	}
	file, err := os.Open(dir)
	if err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	// We cannot have changed a directory that is unreadable, or on a read-only mount.
	if isAny(err, fs.ErrPermission, errors.ErrUnsupported, syscall.EINVAL, syscall.EROFS) {
		return nil
	}
	return err
}

// SyncPath syncs a directory and all above it, since this process or a killed
// one may have just created any part of the path.
func SyncPath(dir string) error {
	for {
		if err := SyncDirectory(dir); err != nil {
			return err
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return nil
		}
		dir = parent
	}
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}
