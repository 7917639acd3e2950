//go:build !(linux && amd64)

package wallclock

import "time"

// Micros returns the Unix time in microseconds. Here gettimeofday would be a
// system call, which costs more than the second clock.
func Micros() int64 { return time.Now().UnixMicro() }
