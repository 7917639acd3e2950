// Package wallclock reads the wall clock alone. time.Now reads the monotonic
// clock too, which doubles the cost of a leased code.
package wallclock
