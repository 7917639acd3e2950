package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// ballastBytes counts as live heap, though its pages are never touched. Without
	// it the heap is so small that the collector takes a sixth of the CPU under load.
	ballastBytes = 16 << 20
	// A burst is this much allocation, and it has ended after a second with less than quietBytes.
	burstBytes, quietBytes = 16 << 20, 256 << 10
)

// tuneMemory suits the garbage collector to a server, until stop is called.
func tuneMemory() (stop func()) {
	ballast := make([]byte, ballastBytes)
	done := make(chan struct{})
	go releaseAfterBursts(done)
	return func() {
		close(done)
		runtime.KeepAlive(ballast)
	}
}

// releaseAfterBursts gives a burst's garbage back to the system. Go would keep that
// memory for minutes, since an idle program gives it no cause to collect.
func releaseAfterBursts(done <-chan struct{}) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	released := allocatedBytes()
	for before := released; ; {
		select {
		case <-ticker.C:
		case <-done:
			return
		}
		now := allocatedBytes()
		if now-before < quietBytes && now-released > burstBytes {
			// Buffers in a sync.Pool outlive one collection.
			runtime.GC()
			debug.FreeOSMemory()
			released = now
		}
		before = now
	}
}

// allocatedBytes is the total since the process began.
func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
