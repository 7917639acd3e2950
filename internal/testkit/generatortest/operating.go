package generatortest

import (
	"fmt"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

func yearly(code string, strategy codegen.Strategy) codegen.Rule {
	return ruletest.Rule(code, strategy, text(code), date("yyyy"), sequence(5, codegen.Year))
}

func advance(code string, next codegen.Int) codegen.Advance {
	return codegen.Advance{RuleCode: code, Next: next, Reason: "moved from paper"}
}

// wantTally takes first, last, issued, leased, voided, skipped and unaccounted.
func (f fixture) wantTally(code, resetKey, want string) codegen.Audit {
	f.Helper()
	audit, err := f.start().Audit(f.Context(), code, resetKey, "")
	if got := strings.Trim(fmt.Sprint(audit.Tally), "{}"); err != nil || got != want {
		f.Fatalf("the audit shows %s, %v; want %s", got, err, want)
	}
	return audit
}

// ledger reads all pages.
func (f fixture) ledger(query codegen.LedgerQuery) (entries []codegen.LedgerEntry) {
	f.Helper()
	for p := f.start(); ; {
		page, err := p.Ledger(f.Context(), query)
		p.Must(err)
		entries, query.Cursor = append(entries, page.List...), page.Cursor
		if page.Cursor == "" {
			return entries
		}
	}
}

var operatingTests = []generatorTest{
	{"a counter advances, and only forward", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		p.Create(yearly(code, strategy))
		for range 2 {
			p.Must(p.As("clerk").Advance(f.Context(), advance(code, 15422)))
		}
		p.Next(code, code+"202615422", code+"202615423")
		p.Gives(dated(code, "2027-01-01"), code+"202700001")
		err := p.Advance(f.Context(), advance(code, 15423))
		ruletest.WantError(f, err, codegen.ErrBadRequest, "only moves forward")
		ruletest.WantError(f, p.Advance(f.Context(), advance(code, 100000)), codegen.ErrBadRequest, "next is 100000")

		first := f.ledger(codegen.LedgerQuery{RuleCode: code, ResetKey: "2026"})[0]
		got := fmt.Sprintln(first.Kind, first.First, first.Last, first.By, first.Reason)
		if got != "skipped 1 15421 clerk moved from paper\n" {
			f.Errorf("the ledger starts with %+v", first)
		}
		counters, err := p.Counters(f.Context(), code, "")
		if got := fmt.Sprint(counters); err != nil || got != "[{2027 - 1 1 99999 0} {2026 - 1 15423 99999 15.42}]" {
			f.Errorf("the counters are %s, %v", got, err)
		}
		if history, err := p.RuleHistory(f.Context(), p.Find(code).ID); err != nil || len(history) != 1 {
			f.Errorf("the history is %+v, %v", history, err)
		}
	})},

	{"an advance that races a request skips only what is left", func(f fixture) {
		p, user := f.start(), f.start()
		p.Create(yearly("P", codegen.Strict))
		p.Intercept(func(call faultstore.Call) error {
			if call.Method == "Add" {
				p.Intercept(nil)
				user.Next("P", "P202600001")
			}
			return call.Apply()
		})
		p.Must(p.Advance(f.Context(), advance("P", 50)))
		user.Next("P", "P202600050")
		f.wantTally("P", "2026", "1 50 2 0 0 48 0")
	}},

	{"warm processes with leases obey an advance and a disable within 5 s", func(f fixture) {
		admin, warm := f.start(), []*ruletest.Process{f.start(), f.start()}
		rule := yearly("P", codegen.Leased)
		rule.LeaseSize = 100
		rule = admin.Create(rule)
		warm[0].Next("P", "P202600001")
		warm[1].Next("P", "P202600101")
		admin.Must(admin.Advance(f.Context(), advance("P", 5000)))
		for i, p := range warm {
			p.Pass(5 * time.Second)
			p.Next("P", fmt.Sprint("P20260", 5000+100*i))
		}
		admin.Edit(rule, func(r *codegen.Rule) { r.Status = codegen.Disabled })
		for _, p := range warm {
			p.Pass(5 * time.Second)
			p.Refuses(plain("P"), codegen.ErrRuleDisabled)
		}
		f.wantTally("P", "2026", "1 5199 0 400 0 4799 0")
		ruletest.WantError(f, admin.Void(f.Context(), "P", "P202600001", "typo"), codegen.ErrBadRequest, "leased range")
	}},

	{"a closed period issues nothing new", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		rule := p.Create(yearly(code, strategy))
		p.Gives(keyed(code, "k"), code+"202600001")
		p.Edit(rule, func(r *codegen.Rule) { r.ClosedThrough = "2026-12-31" })
		p.Refuses(plain(code), codegen.ErrPeriodClosed)
		p.SetClock("2026-12-31T16:00:00Z")
		p.Refuses(dated(code, "2026-12-31"), codegen.ErrPeriodClosed, "2026-12-31")
		p.Gives(keyed(code, "k"), code+"202600001")
		p.Next(code, code+"202700001")

		for day, mention := range map[string]string{
			"2026-12-30": "only moves forward", "2062-12-31": "over a year", "31.12.2027": "a day such as",
		} {
			err := p.TryEdit(rule, func(r *codegen.Rule) { r.ClosedThrough = day })
			ruletest.WantError(f, err, codegen.ErrBadRequest, mention)
		}
		p.Must(p.DeleteRule(f.Context(), rule.ID))
		p.Create(yearly(code, strategy))
		p.Refuses(dated(code, "2026-01-01"), codegen.ErrPeriodClosed)
	})},

	{"a voided number stays used, and says so", func(f fixture) {
		p := f.start()
		rule := p.Create(ruletest.Rule("P", codegen.Strict, sequence(4, codegen.Global)))
		for range 5 {
			_, err := p.Preview(f.Context(), plain("P"))
			p.Must(err)
		}
		p.Next("P", "0001")
		p.Gives(keyed("P", "k"), "0002")
		for _, reason := range []string{"printer jam", "again"} {
			p.Must(p.As("clerk").Void(f.Context(), "P", "0002", reason))
		}
		ruletest.WantError(f, p.Void(f.Context(), "P", "0003", "early"), codegen.ErrBadRequest, "has not been issued")
		ruletest.WantError(f, p.Void(f.Context(), "P", "003", "typo"), codegen.ErrBadRequest, "length")
		ruletest.WantError(f, p.Void(f.Context(), "P", "0001", " "), codegen.ErrBadRequest, "reason is required")
		p.Next("P", "0003")
		p.Must(p.DeleteRule(f.Context(), rule.ID))

		voids := f.wantTally("P", "GLOBAL", "1 3 3 0 1 0 0").Counters[0].Voids
		if fmt.Sprint(voids) != "[{0002 1784080800000 clerk printer jam}]" {
			f.Errorf("the audit shows the voids %v", voids)
		}
		found, err := p.Lookup(f.Context(), "P", "k")
		replay := p.Batch(keyed("P", "k"), 1)
		if err != nil || fmt.Sprint(replay.Voided, found.Voided, found.Codes) != "[0002] [0002] [0002]" {
			f.Errorf("the replay is %+v, and the lookup %+v, %v", replay, found, err)
		}
	}},

	{"a lookup takes no number", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		p.Create(yearly(code, strategy))
		p.Intercept(func(call faultstore.Call) error {
			if call.Method == "Add" {
				return errCrash
			}
			return call.Apply()
		})
		p.Refuses(keyed(code, "unserved"), codegen.ErrInternal)
		p.Intercept(nil)
		for _, key := range []string{"unserved", "unknown"} {
			if found, err := p.Lookup(f.Context(), code, key); found != nil || err != nil {
				f.Fatalf("%s: got %+v, %v", key, found, err)
			}
		}
		p.Next(code, code+"202600001")
	})},

	{"a retry key binds only strict numbers", underBoth(func(f fixture, code string, strategy codegen.Strategy) {
		p := f.start()
		p.Create(yearly(code, strategy))
		request := codegen.Request{RuleCode: code, RetryKey: "r"}
		p.Gives(request, code+"202600001")
		p.Gives(request, map[string]string{"S": "S202600001", "L": "L202600002"}[code])
	})},

	{"the ledger prints every code as it was issued", func(f fixture) {
		p := f.start()
		rule := p.Create(ruletest.Rule("P", codegen.Strict, text("P"), date("yyyyMMddHHmm"), sequence(3, codegen.Year)))
		want := map[string][]string{}
		for turn := range 90 {
			if turn == 45 {
				p.Edit(rule, func(r *codegen.Rule) {
					r.Segments = append(r.Segments,
						codegen.BizField{Field: "shop", OwnCounter: true, Pattern: "[A-Z].*"},
						codegen.Random{Length: 3})
				})
			}
			shop := []string{"A", "A#", "B"}[turn%3]
			request := codegen.Request{RuleCode: "P", BizParams: codegen.Params{"shop": shop}}
			if turn%4 == 0 {
				request.IdempotencyKey = fmt.Sprint("k", turn)
			} else if turn%5 == 0 {
				request.BizDate = "2026-01-31"
			}
			batch := p.Batch(request, 1+turn%3)
			for i, code := range batch.Codes {
				version, millis := 1+turn/45, 1784080800000+60000*turn
				line := fmt.Sprintln(batch.Sequences[i], code, request.IdempotencyKey, version, millis)
				want[batch.CounterID] = append(want[batch.CounterID], line)
			}
			p.Pass(time.Minute)
		}
		p.Must(p.Void(f.Context(), "P", strings.Fields(want["A#"][3])[1], "spoilt"))

		got, voided := map[string][]string{}, ""
		for _, e := range f.ledger(codegen.LedgerQuery{RuleCode: "P", ResetKey: "2026", Limit: 7}) {
			line := fmt.Sprintln(e.First, e.Code, e.IdempotencyKey, e.Version, e.Time)
			got[e.CounterID] = append(got[e.CounterID], line)
			if e.Voided != nil {
				voided += fmt.Sprint(e.CounterID, e.First, e.Voided.Reason)
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) || voided != "A#4spoilt" {
			f.Fatalf("got %v\nwant %v\nvoided %s", got, want, voided)
		}
		part := f.ledger(codegen.LedgerQuery{
			RuleCode: "P", ResetKey: "2026", CounterID: "B",
			From: new(codegen.Int(5)), To: new(codegen.Int(7)), Limit: 2,
		})
		if len(part) != 3 || part[0].First != 5 {
			f.Errorf("numbers 5 to 7 are %+v", part)
		}
		if audit := f.wantTally("P", "2026", "1 90 180 0 1 0 0"); len(audit.Counters) != 4 {
			f.Errorf("the audit lists %+v", audit.Counters)
		}
	}},

	{"the audit names the numbers of deleted pages", func(f fixture) {
		p := f.start()
		p.Create(yearly("P", codegen.Strict))
		for range 70 {
			p.Batch(plain("P"), 1)
		}
		f.wantTally("P", "2026", "1 70 70 0 0 0 0")
		pages, _, err := f.store.Query(f.Context(), driver.Query{Partition: keyspace.Ledgers + "#P#2026#-"})
		p.Must(err)
		for _, page := range []driver.Record{pages[0], pages[2]} {
			p.Must(f.store.Delete(f.Context(), page.Key, page.Value))
		}
		missing := f.wantTally("P", "2026", "1 70 38 0 0 0 32").Counters[0].Missing
		if fmt.Sprint(missing) != "[{1 16} {33 48}]" {
			f.Errorf("the audit misses %v", missing)
		}
		first := f.ledger(codegen.LedgerQuery{RuleCode: "P", ResetKey: "2026"})[0]
		if first.Kind != codegen.KindUnaccounted || first.Last != 16 {
			f.Errorf("the ledger starts with %+v", first)
		}
	}},

	{"imported numbers count as issued", func(f fixture) {
		p := f.start()
		counters := []codegen.ImportedCounter{{ResetKey: "2026", Last: 41}, {ResetKey: "2025", Last: 0}}
		in := codegen.Import{Rule: yearly("P", codegen.Strict), Counters: counters}
		in.Rule.ID = 1 << 62
		gone := codegen.Import{Rule: yearly("GONE", codegen.Leased), Deleted: true, Counters: in.Counters}
		gone.Rule.ID = 7
		for _, want := range []string{"dry {true 1}", "{true 1}", "{false 0}"} {
			for _, in := range []codegen.Import{in, gone} {
				in.DryRun = strings.HasPrefix(want, "dry")
				if got, err := p.Import(f.Context(), in); err != nil || !strings.HasSuffix(want, fmt.Sprint(got)) {
					f.Fatalf("got %v, %v; want %s", got, err, want)
				}
			}
		}
		p.Next("P", "P202600042")
		p.Must(p.Void(f.Context(), "P", "P202600007", "cancelled before the move"))
		f.wantTally("P", "2026", "1 42 42 0 1 0 0")
		var lines strings.Builder
		for _, e := range f.ledger(codegen.LedgerQuery{RuleCode: "P", ResetKey: "2026", Limit: 1}) {
			fmt.Fprintln(&lines, e.First, e.Last, e.Code, e.Voided != nil)
		}
		if lines.String() != "1 6  false\n7 7 P202600007 true\n8 41  false\n42 42 P202600042 false\n" {
			f.Errorf("the ledger is\n%s", &lines)
		}
		p.Refuses(plain("GONE"), codegen.ErrRuleNotFound)
		if again := p.Create(gone.Rule); again.ID != 1<<62+1 {
			f.Errorf("the next id is %d", again.ID)
		}
		p.Next("GONE", "GONE202600042")

		in.Rule.ID = 7
		_, err := p.Import(f.Context(), in)
		ruletest.WantError(f, err, codegen.ErrRuleExists, "id 7")
	}},
}
