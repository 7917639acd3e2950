package automaton

import (
	"sync"
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
)

// isPeriodField reports whether a field can help to decide a reset key. No
// counter resets more often than hourly.
func isPeriodField(field datepattern.Field) bool {
	return isDayField(field) || field == datepattern.Hour
}

// samePeriod reports whether a request to a and one to b must have the same
// reset key, given only that their dates are equal in some fields. For example,
// the year and the day of the year decide the month, but the year alone does not.
func samePeriod(equal datepattern.Fields, a, b *Language) bool {
	switch missing := a.Period &^ equal; {
	case a.Period != b.Period:
		return false
	case missing.Has(datepattern.Hour): // no other field says anything about the hour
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

// periodQuestion asks whether the fields in equal decide those in period.
type periodQuestion struct {
	equal, period              datepattern.Fields
	fiscalMonthA, fiscalMonthB time.Month
}

// periodAnswers caches a bool for each periodQuestion, since an answer takes milliseconds.
var periodAnswers sync.Map

// answer tries every day of the century, under both fiscal years. It looks for
// two days that agree in the equal fields and yet lie in different periods.
func (q periodQuestion) answer() bool {
	periods := map[dayValues]dayValues{}
	for _, fiscalMonth := range []time.Month{q.fiscalMonthA, q.fiscalMonthB} {
		printedOn, periodOn := valuesOn(q.equal, fiscalMonth), valuesOn(q.period, fiscalMonth)
		for day := range dayCount {
			printed, period := printedOn(day), periodOn(day)
			if other, seen := periods[printed]; seen && other != period {
				return false
			}
			periods[printed] = period
		}
	}
	return true
}
