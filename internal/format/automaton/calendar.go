package automaton

import (
	"sync"
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
)

// In this package a day is a number from 0 to dayCount-1, counted from the first
// date that a code can have. Times are wall-clock times, written as if in UTC.
var (
	firstDay = time.Date(datepattern.FirstYear, time.January, 1, 0, 0, 0, 0, time.UTC)
	dayCount = dayOf(time.Date(datepattern.LastYear+1, time.January, 1, 0, 0, 0, 0, time.UTC))
)

func dayOf(wall time.Time) int { return int(wall.Sub(firstDay) / (24 * time.Hour)) }

func startOf(day int) time.Time { return firstDay.Add(time.Duration(day) * 24 * time.Hour) }

// isDayField reports whether a field keeps its value for a whole day.
func isDayField(field datepattern.Field) bool {
	return field != datepattern.None && field < datepattern.Hour
}

type dayTableKey struct {
	field       datepattern.Field
	fiscalMonth time.Month
}

// dayTables caches the results of dayTable.
var dayTables sync.Map

// dayTable returns a field's value on every day. The caller must not change it.
func dayTable(field datepattern.Field, fiscalMonth time.Month) []int16 {
	if field != datepattern.FiscalStart && field != datepattern.FiscalEnd {
		fiscalMonth = time.January // so that all rules share one table
	}
	key := dayTableKey{field, fiscalMonth}
	if known, ok := dayTables.Load(key); ok {
		return known.([]int16)
	}
	values := make([]int16, dayCount)
	for day := range values {
		values[day] = int16(field.Of(datepattern.Moment{Time: startOf(day), FiscalMonth: fiscalMonth}))
	}
	dayTables.Store(key, values)
	return values
}

// dayValues holds the values of some day fields, indexed by field. The others are 0.
type dayValues [datepattern.Hour]int16

// valuesOn returns a function that gives the fields' values on a day. It ignores
// the hour and shorter fields.
func valuesOn(fields datepattern.Fields, fiscalMonth time.Month) func(day int) dayValues {
	var tables [datepattern.Hour][]int16
	for field := range datepattern.Hour {
		if fields.Has(field) {
			tables[field] = dayTable(field, fiscalMonth)
		}
	}
	return func(day int) (values dayValues) {
		for field, table := range tables {
			if table != nil {
				values[field] = table[day]
			}
		}
		return values
	}
}
