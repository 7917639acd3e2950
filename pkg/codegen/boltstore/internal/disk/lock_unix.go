//go:build unix

package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

var fullErrors = []error{unix.ENOSPC, unix.EDQUOT, unix.EFBIG}

func tryLock(file *os.File, exclusive bool) (locked bool, err error) {
	kind := unix.LOCK_SH
	if exclusive {
		kind = unix.LOCK_EX
	}
	err = unix.Flock(int(file.Fd()), kind|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, os.NewSyscallError("flock", err)
}
