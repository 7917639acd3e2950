package stress

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const aloneVariable = "CODEGEN_STRESS_ALONE"

// alone runs a test in a process of its own, where the memory that other tests
// take or free cannot show or hide growth.
func alone(t *testing.T, test func()) {
	t.Helper()
	if os.Getenv(aloneVariable) != "" {
		test()
		return
	}
	t.Parallel()
	pattern := "^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$"
	process := exec.CommandContext(t.Context(), os.Args[0],
		"-test.v", "-test.timeout=5m", "-test.run="+pattern, fmt.Sprint("-seed=", *seed))
	process.Env = append(os.Environ(), aloneVariable+"=1")
	output, err := process.CombinedOutput()
	t.Logf("%s", output)
	if err != nil || !bytes.Contains(output, []byte("--- PASS: "+t.Name())) {
		t.Errorf("the test's process did not pass: %v", err)
	}
}

// liveHeap leaves out [pebbleHeap], which grows up to a limit of its own.
func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // pools empty on the second
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc) - pebbleHeap()
}

// pebbleHeap estimates what the embedded store's cache and write buffers held at the
// last collection. It is only as exact as [runtime.MemProfileRate] is low.
func pebbleHeap() (total int64) {
	var records []runtime.MemProfileRecord
	count, complete := runtime.MemProfile(nil, false)
	for !complete {
		records = make([]runtime.MemProfileRecord, 2*count)
		count, complete = runtime.MemProfile(records, false)
	}
	inPebble := func(pc uintptr) bool {
		return strings.HasPrefix(runtime.FuncForPC(pc-1).Name(), "github.com/cockroachdb/pebble")
	}
	for _, record := range records[:count] {
		if record.InUseObjects() > 0 && slices.ContainsFunc(record.Stack(), inPebble) {
			// The profile holds a sample, in which larger objects are likelier to be.
			size := float64(record.InUseBytes() / record.InUseObjects())
			chance := 1 - math.Exp(-size/float64(runtime.MemProfileRate))
			total += int64(float64(record.InUseBytes()) / chance)
		}
	}
	return total
}

func wantFlatHeap(t *testing.T, before int64) {
	t.Helper()
	// A full cache's map still grows for a while, as evictions leave tombstones.
	after, slack := liveHeap(), max(1<<20, before/5)
	t.Logf("the live heap went from %d to %d KiB", before>>10, after>>10)
	if after-before > slack {
		t.Errorf("it grew by more than %d KiB", slack>>10)
	}
}
