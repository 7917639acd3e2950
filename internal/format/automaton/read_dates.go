package automaton

import (
	"iter"
	"slices"
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
)

var clockUnits = map[datepattern.Field]time.Duration{
	datepattern.Hour: time.Hour, datepattern.Minute: time.Minute,
	datepattern.Second: time.Second, datepattern.Millisecond: time.Millisecond,
}

// Dates returns up to two wall-clock times that print the dates in the reading.
// The first is the earliest on or after the day of near, or else the earliest of
// all. The second, if there is one, lies in another reset period, and so would
// use another counter. Dates returns none for a date such as 30 February.
func (r *Reading) Dates(near time.Time) []time.Time {
	l := r.language
	var timeOfDay time.Duration
	for field, unit := range clockUnits {
		value := slices.Index(r.possibleValues(field), true)
		if value < 0 && r.prints(field) {
			return nil
		}
		timeOfDay += time.Duration(max(value, 0)) * unit
	}

	period := valuesOn(l.Period, l.FiscalMonth)
	var dates []time.Time
	var firstPeriod dayValues
	for day := range r.days(min(max(dayOf(near), 0), dayCount)) {
		if dates != nil && period(day) == firstPeriod {
			continue
		}
		dates = append(dates, startOf(day).Add(timeOfDay))
		firstPeriod = period(day)
		// An hourly counter whose codes omit the hour has another period an hour later.
		if l.Period.Has(datepattern.Hour) && !r.prints(datepattern.Hour) {
			dates = append(dates, dates[0].Add(time.Hour))
		}
		if len(dates) == 2 || l.Period == 0 {
			break
		}
	}
	return dates
}

func (r *Reading) prints(field datepattern.Field) bool {
	return slices.ContainsFunc(r.language.Parts, func(part Part) bool { return part.Token.dateField == field })
}

// possibleValues returns a table that is true for each value of a field that
// prints as in the reading, wherever the field occurs. It returns nil if the
// language does not print the field.
func (r *Reading) possibleValues(field datepattern.Field) (allowed []bool) {
	for i, part := range r.language.Parts {
		if t := part.Token; t.dateField == field {
			narrowed := make([]bool, t.lowestValue+len(t.dateTexts))
			for offset, text := range t.dateTexts {
				value := t.lowestValue + offset
				allowedSoFar := allowed == nil || value < len(allowed) && allowed[value]
				narrowed[value] = allowedSoFar && text == r.partTexts[i]
			}
			allowed = narrowed
		}
	}
	return allowed
}

// dayConstraint limits one field to some of its values.
type dayConstraint struct {
	field   datepattern.Field
	values  []int16 // indexed by day
	allowed []bool  // indexed by value
}

// days yields the days that print as in the reading: first those from start on,
// then those before it.
func (r *Reading) days(start int) iter.Seq[int] {
	var constraints []dayConstraint
	for field := datepattern.Year; isDayField(field); field++ {
		if allowed := r.possibleValues(field); allowed != nil {
			constraints = append(constraints, dayConstraint{field, dayTable(field, r.language.FiscalMonth), allowed})
		}
	}
	return func(yield func(int) bool) {
		for _, stretch := range [][2]int{{start, dayCount}, {0, start}} {
			for day := stretch[0]; day < stretch[1]; {
				next, fits := tryDay(constraints, day)
				if fits && !yield(day) {
					return
				}
				day = next
			}
		}
	}
}

// tryDay reports whether a day meets all the constraints, and returns the next
// day that is worth trying.
func tryDay(constraints []dayConstraint, day int) (next int, fits bool) {
	for _, c := range constraints {
		switch value := c.values[day]; {
		case int(value) < len(c.allowed) && c.allowed[value]:
		case c.field < datepattern.Quarter:
			// The field is a kind of year. Its table is sorted, so skip to the next year.
			next, _ = slices.BinarySearch(c.values, value+1)
			return next, false
		default:
			return day + 1, false
		}
	}
	return day + 1, true
}
