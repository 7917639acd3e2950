package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// IDOf returns the identity of an open file.
func IDOf(file *os.File) (FileID, error) {
	var stat unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &stat); err != nil {
		return FileID{}, &os.PathError{Op: "stat", Path: file.Name(), Err: err}
	}
	id := FileID{Inode: stat.Ino}
	// Some file systems keep no time of creation, and some containers forbid this call.
	var extended unix.Statx_t
	err := unix.Statx(int(file.Fd()), "", unix.AT_EMPTY_PATH, unix.STATX_BTIME, &extended)
	if err == nil && extended.Mask&unix.STATX_BTIME != 0 {
		id.Born = extended.Btime.Sec*1e9 + int64(extended.Btime.Nsec)
	}
	return id, nil
}

// SyncData makes a file's content durable. It leaves out the file's times, which
// would cost a second write to the disk.
func SyncData(file *os.File) error {
	return os.NewSyscallError("fdatasync", unix.Fdatasync(int(file.Fd())))
}
