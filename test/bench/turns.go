package main

import "slices"

// contender measures one short turn.
type contender func() (float64, error)

// takeTurns returns each contender's median. They alternate, so that a busy
// moment on the machine falls on all alike. One more turn each, first, warms them.
func takeTurns(turns int, contenders ...contender) ([]float64, error) {
	figures := make([][]float64, len(contenders))
	for range 1 + turns {
		for i, measure := range contenders {
			figure, err := measure()
			if err != nil {
				return nil, err
			}
			figures[i] = append(figures[i], figure)
		}
	}
	medians := make([]float64, len(contenders))
	for i, all := range figures {
		medians[i] = slices.Sorted(slices.Values(all[1:]))[turns/2]
	}
	return medians, nil
}
