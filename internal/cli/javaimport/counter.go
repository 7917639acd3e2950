package javaimport

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/format/numeral"
	"github.com/codegen/codegen/pkg/codegen"
)

// defaultMaxValue is that of the max_value column.
const defaultMaxValue = 9999

// resetKeyLayouts holds Java's periods.
var resetKeyLayouts = map[codegen.Period]string{
	codegen.Day: "20060102", codegen.Month: "200601", codegen.Year: "2006", codegen.Global: "GLOBAL",
}

// counter is one row of base_code_sequence.
type counter struct {
	place          Place
	resetKey       string
	period         codegen.Period
	last, maxValue int64
	deleted        bool
}

func (r *row) counter() counter {
	c := counter{
		place:    r.place(),
		resetKey: strings.ToUpper(r.word("reset_key")),
		last:     r.exactInteger("current_value"),
		maxValue: r.integerOr("max_value", defaultMaxValue),
		deleted:  bitSpellings[strings.ToLower(r.word("deleted"))],
	}
	c.period = periodOf(c.resetKey)
	if c.period == "" {
		r.refuse("reset_key",
			"is %s, not GLOBAL or a key of the years 2000 to 2099 such as 2026, 202607 or 20260715; %s",
			quote(r.word("reset_key")), exportAgain)
	}
	// A counter that starts at 0 stands at -1 before its first number.
	if c.last < -1 || c.last > numeral.Max {
		r.refuse("current_value", "is %d; it must be from 0 to %d", c.last, int64(numeral.Max))
	}
	return c
}

func periodOf(resetKey string) codegen.Period {
	for period, layout := range resetKeyLayouts {
		day, err := time.Parse(layout, resetKey)
		if err == nil && (period == codegen.Global || day.Year()/100 == 20) {
			return period
		}
	}
	return ""
}

// addCounter keeps the highest counter of each period. A row that is marked deleted
// counts too, since its numbers are still on documents.
func (r *Rule) addCounter(c counter) {
	r.rowLimit = max(r.rowLimit, c.maxValue)
	highest, seen := r.highest[c.resetKey]
	if !seen || c.last > highest.last || c.last == highest.last && highest.deleted {
		r.highest[c.resetKey] = c
	}
}

// finish fills in Counters once all rows are read, and the maxValue of a rule that has none.
func (r *Rule) finish(report *Report) {
	index := slices.IndexFunc(r.Rule.Segments, func(segment codegen.Segment) bool {
		return segment.Type() == codegen.Sequence{}.Type()
	})
	if index < 0 {
		return // Check will refuse a rule with no sequence.
	}
	sequence := r.Rule.Segments[index].(codegen.Sequence)
	if sequence.MaxValue == nil {
		sequence.MaxValue = new(codegen.Int(min(cmp.Or(r.rowLimit, defaultMaxValue), numeral.Max)))
		r.Rule.Segments[index] = sequence
		report.note(r.Place, "%s has no maxValue, so it keeps the limit of the max_value column, %d",
			r.Rule.RuleCode, *sequence.MaxValue)
	}

	noted := map[codegen.Period]bool{sequence.ResetBy: true}
	// Newest first, so that an interrupted import has sent the counter in use.
	for _, resetKey := range slices.Backward(slices.Sorted(maps.Keys(r.highest))) {
		c := r.highest[resetKey]
		if c.last < min(1, int64(*sequence.StartAt)) {
			continue // This counter has issued no number.
		}
		if !noted[c.period] {
			noted[c.period] = true
			report.note(c.place, "%s counts by %s, but the resetBy of %s is %s, so such counters are kept and not used",
				resetKey, c.period, r.Rule.RuleCode, sequence.ResetBy)
		}
		if c.last < int64(*sequence.StartAt)-1 {
			report.note(c.place, "current_value is below the startAt of %s, so %s continues at %d",
				r.Rule.RuleCode, resetKey, *sequence.StartAt)
		}
		if c.deleted {
			report.note(c.place,
				"the row is marked deleted, but its numbers were issued, so %s continues after %d in %s",
				r.Rule.RuleCode, c.last, resetKey)
		}
		r.Counters = append(r.Counters, codegen.ImportedCounter{ResetKey: resetKey, Last: codegen.Int(c.last)})
	}
	if len(r.Counters) == 0 && !r.Deleted {
		report.note(r.Place, "%s has no counter in the export, so it starts at %d", r.Rule.RuleCode, *sequence.StartAt)
	}
}
