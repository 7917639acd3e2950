package javaimport

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/codegen/codegen/pkg/codegen"
)

// Place is where a row starts. Line is 0 for the file as a whole.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Finding is something to tell the operator about a row.
type Finding struct {
	Place
	// Code is the API's error number, if it was the generator that refused the row.
	Code    codegen.ErrorCode `json:"code,omitzero"`
	Message string            `json:"message"`
}

func (f Finding) String() string {
	if f.Code != 0 {
		return fmt.Sprintf("%s: error %d: %s", f.Place, int(f.Code), f.Message)
	}
	return fmt.Sprintf("%s: %s", f.Place, f.Message)
}

// Report holds findings, by file and line.
type Report struct {
	// Problems stop the import.
	Problems []Finding `json:"problems"`
	// Notes tell of what the import decided.
	Notes []Finding `json:"notes"`
}

func (r *Report) problem(place Place, format string, args ...any) {
	r.Problems = append(r.Problems, Finding{Place: place, Message: fmt.Sprintf(format, args...)})
}

func (r *Report) note(place Place, format string, args ...any) {
	r.Notes = append(r.Notes, Finding{Place: place, Message: fmt.Sprintf(format, args...)})
}

func (r *Report) sort() {
	for _, findings := range [][]Finding{r.Problems, r.Notes} {
		slices.SortStableFunc(findings, func(a, b Finding) int {
			return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
		})
	}
}
