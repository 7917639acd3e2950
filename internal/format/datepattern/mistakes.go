package datepattern

import (
	"fmt"
	"slices"
	"strings"
)

// CheckLetterCase refuses a format in which a letter is surely in the wrong
// case, such as YYYYMMdd. Java accepts these, and prints dates that are wrong
// for part of the year or of the day. The pattern must be Parse(format), and
// printed holds the fields of all the patterns in the same code.
func CheckLetterCase(format string, pattern Pattern, printed Fields) error {
	elements := slices.DeleteFunc(slices.Clone(pattern), func(e Element) bool { return e.Field == None })
	fixed := []byte(format)
	var reasons []string
	for i, element := range elements {
		var beside Fields
		for _, neighbour := range elements[max(i-1, 0):min(i+2, len(elements))] {
			beside = beside.With(neighbour.Field)
		}
		if letter, reason := intendedLetter(element.Field, beside, printed); reason != "" {
			copy(fixed[element.offset:], strings.Repeat(letter, element.Letters))
			reasons = append(reasons, reason)
		}
	}
	if reasons == nil {
		return nil
	}
	return fmt.Errorf("%s; use %s", strings.Join(slices.Compact(reasons), ", and "), fixed)
}

// intendedLetter returns the letter that the author probably meant, or no reason
// if the field looks right. beside holds the field and its neighbours in the format.
func intendedLetter(field Field, beside, printed Fields) (letter, reason string) {
	besideDate := beside.Has(Year) || beside.Has(WeekYear) || beside.Has(Day) || beside.Has(YearDay)
	switch {
	case field == WeekYear && !printed.Has(Week):
		return "y", "Y is the year of the ISO week, which is another year around 1 January"
	case field == Year && printed.Has(Week) && !printed.Has(WeekYear):
		return "Y", "y is the calendar year, which is not the year of the ISO week around 1 January"
	case field == YearDay && !printed.Has(Day) && (printed.Has(Month) || beside.Has(Minute) && !printed.Has(Hour)):
		return "d", "D is the day of the year, not of the month"
	case field == Minute && besideDate && !printed.Has(Month) && !beside.Has(Hour) && !beside.Has(Second):
		return "M", "m is the minute, not the month"
	case field == Month && beside.Has(Hour) && !besideDate && !printed.Has(Minute):
		return "m", "M is the month, not the minute"
	case field == Millisecond && (beside.Has(Minute) || beside.Has(Month)) && !printed.Has(Second):
		return "s", "S is a fraction of a second, not the second"
	}
	return "", ""
}
