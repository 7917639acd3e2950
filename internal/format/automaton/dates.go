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

// Dates returns a wall-clock time that prints the reading's dates, the first
// from the day of near, and one in another reset period if there is any. It
// returns none if there is no such date.
func (r *Reading) Dates(near time.Time) []time.Time {
	l := r.language
	var clock time.Duration
	for field, unit := range clockUnits {
		value := slices.Index(r.allowed(field), true)
		if value < 0 && r.prints(field) {
			return nil
		}
		clock += time.Duration(max(value, 0)) * unit
	}

	period := project(l.Period, l.FiscalMonth)
	var dates []time.Time
	var firstPeriod projection
	for day := range r.days(min(max(dayOf(near), 0), dayCount)) {
		if dates != nil && period(day) == firstPeriod {
			continue
		}
		dates, firstPeriod = append(dates, startOf(day).Add(clock)), period(day)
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
	return slices.ContainsFunc(r.language.Parts, func(part Part) bool { return part.Token.field == field })
}

// allowed says, by value, whether the field prints as read. It is nil for a
// field that is not printed.
func (r *Reading) allowed(field datepattern.Field) (allowed []bool) {
	for i, part := range r.language.Parts {
		if t := part.Token; t.field == field {
			narrowed := make([]bool, t.low+len(t.texts))
			for offset, text := range t.texts {
				value := t.low + offset
				narrowed[value] = text == r.texts[i] && (allowed == nil || value < len(allowed) && allowed[value])
			}
			allowed = narrowed
		}
	}
	return allowed
}

// dayConstraint allows some values of one field.
type dayConstraint struct {
	field   datepattern.Field
	values  []int16
	allowed []bool
}

// days yields the days that print as read, from start on and then those before it.
func (r *Reading) days(start int) iter.Seq[int] {
	var constraints []dayConstraint
	for field := datepattern.Year; isDayField(field); field++ {
		if allowed := r.allowed(field); allowed != nil {
			constraints = append(constraints, dayConstraint{field, column(field, r.language.FiscalMonth), allowed})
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

// tryDay also returns the next day that is worth trying.
func tryDay(constraints []dayConstraint, day int) (next int, fits bool) {
	for _, c := range constraints {
		switch value := c.values[day]; {
		case int(value) < len(c.allowed) && c.allowed[value]:
		case c.field < datepattern.Quarter: // years only rise
			next, _ = slices.BinarySearch(c.values, value+1)
			return next, false
		default:
			return day + 1, false
		}
	}
	return day + 1, true
}
