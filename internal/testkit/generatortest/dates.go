package generatortest

import (
	"fmt"

	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

var dateTests = []generatorTest{
	{"the day turns in the rule's zone", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		p.Create(ruletest.Daily(code, strategy))
		p.SetClock("2026-07-14T15:59:59Z")
		p.Next(code, code+"202607140001")
		p.SetClock("2026-07-14T16:00:00Z")
		p.Next(code, code+"202607150001")
		p.SetClock("2026-07-15T00:00:01Z")
		p.Next(code, code+"202607150002")
	})},

	{"a block held past midnight serves only its own day", func(f fixture) {
		punctual, slow := f.start(), f.start()
		rule := ruletest.Daily("POS", codegen.Leased)
		rule.LeaseSize = 100
		punctual.Create(rule)
		punctual.SetClock("2026-07-15T23:59:59+08:00")
		punctual.Next("POS", "POS202607150001")
		punctual.SetClock("2026-07-16T00:00:01+08:00")
		punctual.Next("POS", "POS202607160001")
		slow.SetClock("2026-07-15T23:59:59+08:00")
		slow.Next("POS", "POS202607150101")
		slow.SetClock("2026-07-16T00:00:00+08:00")
		slow.Next("POS", "POS202607160101")
		punctual.SetClock("2026-07-15T23:59:58+08:00")
		punctual.Next("POS", "POS202607150002")
	}},

	{"a dated request counts in its own period", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		p.Create(ruletest.Rule(code, strategy, text(code), date("yyyy"), sequence(4, codegen.Year)))
		p.Batch(plain(code), 41)
		p.SetClock("2027-01-02T02:00:00Z")
		p.Gives(dated(code, "2026-12-31"), code+"20260042")
		p.Next(code, code+"20270001")
		p.Gives(dated(code, "2026-12-31T16:00:00Z"), code+"20270002")
		badDates := []string{"2026-02-30", "31/12/2026", "2026-12-31T10:00:00", "1999-12-31", "2099-12-31T16:00:00Z"}
		for _, bad := range badDates {
			p.Refuses(dated(code, bad), codegen.ErrBadRequest, "bizDate")
		}
		p.Next(code, code+"20270003")
	})},

	{"an ISO week runs on over the new year", func(f fixture) {
		p := f.start()
		p.Create(ruletest.Rule("W", codegen.Strict, date("YYYYww"), sequence(3, codegen.Week)))
		rows := [][2]string{{"2026-12-31", "202653001"}, {"2027-01-01", "202653002"}, {"2027-01-04", "202701001"}}
		for _, row := range rows {
			p.SetClock(row[0] + "T12:00:00+08:00")
			p.Next("W", row[1])
		}
	}},

	{"each period has its reset key", func(f fixture) {
		p := f.start()
		for period, want := range map[codegen.Period]string{
			codegen.Global: "GLOBAL", codegen.Year: "2026", codegen.Month: "202607", codegen.Day: "20260715",
			codegen.FiscalPeriod: "FY2026", codegen.Quarter: "2026Q3",
			codegen.Week: "2026W29", codegen.Hour: "2026071510",
		} {
			code := string(period)
			p.Create(ruletest.Rule(code, codegen.Strict, text(code), date("yyyyMMddHH"), sequence(2, period)))
			if got := p.Batch(plain(code), 2); got.ResetKey != want || fmt.Sprint(got.Sequences) != "[1 2]" {
				f.Errorf("%s: got %+v; want the reset key %s", period, got, want)
			}
		}
	}},
}
