//go:build race

package stress

// shrink divides the large workloads, which the race detector slows tenfold.
const shrink = 10
