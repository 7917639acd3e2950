// Package datepattern prints dates from patterns as Java's DateTimeFormatter
// does, in English and with ISO weeks.
package datepattern

import "time"

// The years that a code can be dated in. Within them, two digits name a year.
const (
	FirstYear = 2000
	LastYear  = 2099
)

// Field is one quantity that a pattern can print.
type Field uint8

// The fields, from the longest to the shortest. Callers rely on this order.
// Literal text has the field None.
const (
	None Field = iota
	Year
	WeekYear
	// FiscalStart and FiscalEnd are the years in which the fiscal year starts and ends.
	FiscalStart
	FiscalEnd
	Quarter
	Month
	Week
	YearDay
	Day
	Hour
	Minute
	Second
	Millisecond
)

// Fields is a set of Field values.
type Fields uint32

// Has reports whether the set holds field.
func (s Fields) Has(field Field) bool { return s&(1<<field) != 0 }

// With returns the set with field added.
func (s Fields) With(field Field) Fields { return s | 1<<field }

// Moment is a wall-clock time, with the month that starts the fiscal year.
type Moment struct {
	time.Time
	FiscalMonth time.Month
}

// Of returns the field's value.
func (f Field) Of(wall Moment) int {
	switch f {
	case FiscalStart:
		if wall.Month() < wall.FiscalMonth {
			return wall.Year() - 1
		}
		return wall.Year()
	case FiscalEnd:
		if wall.FiscalMonth == time.January {
			return wall.Year()
		}
		return FiscalStart.Of(wall) + 1
	case Year:
		return wall.Year()
	case WeekYear:
		year, _ := wall.ISOWeek()
		return year
	case Quarter:
		return (int(wall.Month()) + 2) / 3
	case Month:
		return int(wall.Month())
	case Week:
		_, week := wall.ISOWeek()
		return week
	case YearDay:
		return wall.YearDay()
	case Day:
		return wall.Day()
	case Hour:
		return wall.Hour()
	case Minute:
		return wall.Minute()
	case Second:
		return wall.Second()
	case Millisecond:
		return wall.Nanosecond() / 1e6
	default:
		return 0
	}
}

// Range returns the least and the greatest value that the element may print.
//
// The first days of 2000 lie in the ISO year 1999, and perhaps in a fiscal year
// that began then. In two digits, that would print the same as 2099. A two-digit
// element therefore leaves out the earliest year; see [Pattern.Covers].
func (e Element) Range(fiscalMonth time.Month) (low, high int) {
	switch e.Field {
	case Year, WeekYear, FiscalStart, FiscalEnd:
		low = e.Field.Of(Moment{time.Date(FirstYear, time.January, 1, 0, 0, 0, 0, time.UTC), fiscalMonth})
		high = e.Field.Of(Moment{time.Date(LastYear, time.December, 31, 0, 0, 0, 0, time.UTC), fiscalMonth})
		if e.Letters == 2 {
			low = max(low, high-99)
		}
		return low, high
	default:
		return fieldRanges[e.Field][0], fieldRanges[e.Field][1]
	}
}

var fieldRanges = [...][2]int{
	Quarter:     {1, 4},
	Month:       {1, 12},
	Week:        {1, 53},
	YearDay:     {1, 366},
	Day:         {1, 31},
	Hour:        {0, 23},
	Minute:      {0, 59},
	Second:      {0, 59},
	Millisecond: {0, 999},
}
