package main

// pace is the cost of an operation, over all its callers.
type pace struct {
	nanoseconds float64
	allocations float64
}

func repeat(times int, operation func() error) error {
	for range times {
		if err := operation(); err != nil {
			return err
		}
	}
	return nil
}
