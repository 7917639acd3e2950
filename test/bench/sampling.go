package main

import (
	"slices"
	"syscall"
	"time"
)

// sampler takes one short measurement.
type sampler func() (float64, error)

// interleavedMedians returns each sampler's median. The samplers alternate, so that a busy
// moment on the machine affects them all. Each first takes a sample that is
// discarded, to warm up.
func interleavedMedians(samples int, samplers ...sampler) ([]float64, error) {
	figures := make([][]float64, len(samplers))
	for range 1 + samples {
		for i, measure := range samplers {
			figure, err := measure()
			if err != nil {
				return nil, err
			}
			figures[i] = append(figures[i], figure)
		}
	}
	medians := make([]float64, len(samplers))
	for i, all := range figures {
		medians[i] = median(all[1:])
	}
	return medians, nil
}

func median(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }

func repeat(times int, operation func() error) error {
	for range times {
		if err := operation(); err != nil {
			return err
		}
	}
	return nil
}

// cpuTime is what this process has used so far, on all its threads.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err) // only for a bad argument
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
