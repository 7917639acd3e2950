package disk

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

var fullErrors = []error{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL}

// tryLock locks one byte far past the file's end, since a locked byte cannot be read.
func tryLock(file *os.File, exclusive bool) (locked bool, err error) {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	place := &windows.Overlapped{Offset: math.MaxUint32, OffsetHigh: math.MaxUint32}
	err = windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, place)
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, os.NewSyscallError("LockFileEx", err)
}

// IDOf returns the identity of an open file. It leaves out the time of creation,
// which Windows may change when a file takes the name of another.
func IDOf(file *os.File) (FileID, error) {
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info); err != nil {
		return FileID{}, &os.PathError{Op: "stat", Path: file.Name(), Err: err}
	}
	return FileID{Inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)}, nil
}

// SyncData makes a file's content durable.
func SyncData(file *os.File) error { return file.Sync() }
