package codegen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/codegen/codegen/internal/format/datepattern"
)

// Period is how often a [Sequence] starts a new counter.
type Period string

// The periods, in the rule's time zone. Weeks are ISO weeks, and quarters
// those of the calendar year.
const (
	Global       Period = "GLOBAL"
	Year         Period = "YEAR"
	FiscalPeriod Period = "FISCAL_YEAR"
	Quarter      Period = "QUARTER"
	Month        Period = "MONTH"
	Week         Period = "WEEK"
	Day          Period = "DAY"
	Hour         Period = "HOUR"
)

// periodSpec defines a period by the pattern of its reset key.
type periodSpec struct {
	name     Period
	resetKey datepattern.Pattern
	// printer is the segment to suggest for telling its periods apart.
	printer Segment
}

// periods runs from short to long. No two share a reset key.
var periods = []periodSpec{
	newPeriod(Hour, datepattern.Parse, "yyyyMMddHH", Date{"yyyyMMddHH"}),
	newPeriod(Day, datepattern.Parse, "yyyyMMdd", Date{"yyyyMMdd"}),
	newPeriod(Week, datepattern.Parse, "YYYY'W'ww", Date{"YYYYww"}),
	newPeriod(Month, datepattern.Parse, "yyyyMM", Date{"yyyyMM"}),
	newPeriod(Quarter, datepattern.Parse, "yyyyQQQ", Date{"yyyyQQQ"}),
	newPeriod(FiscalPeriod, datepattern.ParseFiscal, "FYssss", FiscalYear{"ss-ee"}),
	newPeriod(Year, datepattern.Parse, "yyyy", Date{"yyyy"}),
	newPeriod(Global, datepattern.Parse, "'GLOBAL'", nil),
}

func newPeriod(
	name Period, parse func(string) (datepattern.Pattern, error), resetKey string, printer Segment,
) periodSpec {
	pattern, err := parse(resetKey)
	if err != nil {
		panic(fmt.Sprint(name, err))
	}
	return periodSpec{name, pattern, printer}
}

// spec is nil for an unknown period.
func (p Period) spec() *periodSpec {
	if i := slices.IndexFunc(periods, func(spec periodSpec) bool { return spec.name == p }); i >= 0 {
		return &periods[i]
	}
	return nil
}

// resetKeyPattern is compiled on first use, since issuing a code never needs it.
var resetKeyPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(GLOBAL|FY\d{4}|\d{4}(Q[1-4]|W\d\d|(\d\d){0,3}))$`)
})

func isResetKey(text string) bool { return resetKeyPattern().MatchString(text) }

func periodNames() string {
	var names []string
	for _, period := range slices.Backward(periods) {
		names = append(names, string(period.name))
	}
	return strings.Join(names, ", ")
}
