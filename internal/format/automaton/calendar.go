package automaton

import (
	"sync"
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
)

// Days are counted from the first that a code can be dated.
var (
	firstDay = time.Date(datepattern.FirstYear, time.January, 1, 0, 0, 0, 0, time.UTC)
	dayCount = dayOf(time.Date(datepattern.LastYear+1, time.January, 1, 0, 0, 0, 0, time.UTC))
)

func dayOf(wall time.Time) int { return int(wall.Sub(firstDay) / (24 * time.Hour)) }

func startOf(day int) time.Time { return firstDay.Add(time.Duration(day) * 24 * time.Hour) }

func isDayField(field datepattern.Field) bool {
	return field != datepattern.None && field < datepattern.Hour
}

type columnKey struct {
	field       datepattern.Field
	fiscalMonth time.Month
}

var columns sync.Map

// column returns a field's value on every day.
func column(field datepattern.Field, fiscalMonth time.Month) []int16 {
	if field != datepattern.FiscalStart && field != datepattern.FiscalEnd {
		fiscalMonth = time.January
	}
	key := columnKey{field, fiscalMonth}
	if known, ok := columns.Load(key); ok {
		return known.([]int16)
	}
	values := make([]int16, dayCount)
	for day := range values {
		values[day] = int16(field.Of(datepattern.Moment{Time: startOf(day), FiscalMonth: fiscalMonth}))
	}
	columns.Store(key, values)
	return values
}

// projection holds the values of some fields on one day.
type projection [datepattern.Hour]int16

func project(fields datepattern.Fields, fiscalMonth time.Month) func(day int) projection {
	var chosen [datepattern.Hour][]int16
	for field := range datepattern.Hour {
		if fields.Has(field) {
			chosen[field] = column(field, fiscalMonth)
		}
	}
	return func(day int) (p projection) {
		for field, values := range chosen {
			if values != nil {
				p[field] = values[day]
			}
		}
		return p
	}
}

type periodQuestion struct {
	equal, period              datepattern.Fields
	fiscalMonthA, fiscalMonthB time.Month
}

var periodAnswers sync.Map

// samePeriod reports whether a request to a and one to b must have the same
// reset key, given that their dates agree in some fields. It tries every day.
func samePeriod(equal datepattern.Fields, a, b *Language) bool {
	switch missing := a.Period &^ equal; {
	case a.Period != b.Period || missing.Has(datepattern.Hour):
		return false
	case missing == 0:
		return true
	}
	question := periodQuestion{equal, a.Period, a.FiscalMonth, b.FiscalMonth}
	if known, ok := periodAnswers.Load(question); ok {
		return known.(bool)
	}
	answer := question.answer()
	periodAnswers.Store(question, answer)
	return answer
}

func (q periodQuestion) answer() bool {
	periods := map[projection]projection{}
	for _, fiscalMonth := range []time.Month{q.fiscalMonthA, q.fiscalMonthB} {
		printed, period := project(q.equal, fiscalMonth), project(q.period, fiscalMonth)
		for day := range dayCount {
			text, key := printed(day), period(day)
			if other, seen := periods[text]; seen && other != key {
				return false
			}
			periods[text] = key
		}
	}
	return true
}
