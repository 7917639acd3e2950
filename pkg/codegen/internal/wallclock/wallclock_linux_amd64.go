package wallclock

import "syscall"

// Micros returns the Unix time in microseconds. Here gettimeofday goes through
// the vDSO, and cannot fail.
func Micros() int64 {
	var now syscall.Timeval
	_ = syscall.Gettimeofday(&now)
	return now.Sec*1e6 + now.Usec
}
