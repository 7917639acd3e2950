package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
)

// row is one measurement.
type row struct {
	what string
	ours float64
	// unit is printed straight after a figure.
	unit string
	// baseline, if not 0, comes from the same run. The target is then for the ratio.
	baseline float64
	// target is nil in a row that only informs.
	target *target
}

type target struct {
	relation string
	limit    float64
	holds    func(float64) bool
}

func atMost(limit float64) *target {
	return &target{"<=", limit, func(figure float64) bool { return figure <= limit }}
}

func atLeast(limit float64) *target {
	return &target{">=", limit, func(figure float64) bool { return figure >= limit }}
}

func below(limit float64) *target {
	return &target{"<", limit, func(figure float64) bool { return figure < limit }}
}

// report prints the table, and returns an error for each missed target.
func report(out io.Writer, rows []row) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "what\tours\tbaseline\tratio\ttarget\tresult")
	var misses []error
	for _, r := range rows {
		baseline, ratio, goal, result := "-", "-", "-", "-"
		judged, judgedUnit := r.ours, r.unit
		if r.baseline != 0 {
			judged, judgedUnit = r.ours/r.baseline, "x"
			baseline, ratio = formatFigure(r.baseline)+r.unit, fmt.Sprintf("%.2fx", judged)
		}
		if r.target != nil {
			goal, result = r.target.relation+" "+formatFigure(r.target.limit)+judgedUnit, "ok"
			if !r.target.holds(judged) {
				result = "MISS"
				misses = append(misses, fmt.Errorf("missed: %s", r.what))
			}
		}
		cells := []string{r.what, formatFigure(r.ours) + r.unit, baseline, ratio, goal, result}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return errors.Join(append(misses, table.Flush())...)
}

// formatFigure keeps four significant digits, and never uses an exponent.
func formatFigure(figure float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(figure, 'g', 4, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
