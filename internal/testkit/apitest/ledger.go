package apitest

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"testing"

	"github.com/codegen/codegen/pkg/codegen"
)

func testLedger(t *testing.T, target Target) {
	rule := target.NewRule(t, 4, Strict)
	target.Do(t, Generate, rule.Request(keyOne)).WantText(t, rule.Code+"0001")
	target.Do(t, Batch, rule.Request(`"count":9`)).Data[fields](t)
	target.Do(t, Void, rule.voiding("0004", "torn")).Data[bool](t)
	ledger := Ledger + rule.period("GLOBAL")

	first := elements(t, target.Do(t, ledger+"&to=1", "").Data[fields](t)["list"], 1)[0]
	want(t, first, "kind=issued first=1 last=1 version=1 idempotencyKey=one code="+rule.Code+"0001")

	got, cursor := "", ""
	for range 3 {
		query := "&from=3&to=7&limit=2&cursor=" + url.QueryEscape(cursor)
		page := target.Do(t, ledger+query, "").Data[codegen.LedgerPage](t)
		for _, entry := range page.List {
			got += fmt.Sprint(entry.First, entry.Voided != nil, ",")
		}
		got, cursor = got+"|", page.Cursor
	}
	if got != "3 false,4 true,|5 false,6 false,|7 false,|" || cursor != "" {
		t.Errorf("the pages are %s, and the last cursor is %q", got, cursor)
	}
}

func testLeasesAreAudited(t *testing.T, target Target) {
	rule := target.NewRule(t, 6, `"leaseSize":50`)
	target.Do(t, Generate, rule.Request()).WantText(t, rule.Code+"000001")
	want(t, target.Do(t, Audit+rule.period("GLOBAL"), "").Data[fields](t), "issued=0 leased=50 unaccounted=0")
	ledger := target.Do(t, Ledger+rule.period("GLOBAL"), "").Data[fields](t)
	want(t, elements(t, ledger["list"], 1)[0], "kind=leased first=1 last=50")
	target.Do(t, Void, rule.voiding("000001", "leased")).WantError(t, 400, codegen.ErrBadRequest)
}

func testImport(t *testing.T, target Target) {
	// In a tenant of its own, the id that it brings is free.
	tenant, rule := "tenant-id: "+uniqueCode(), Rule{ID: 1000 + rand.Int64N(1000), Code: uniqueCode()}
	importing := func(id int64, last int, members ...string) Reply {
		body := ruleBody(rule.Code, serial(rule.Code, 4), Strict, fmt.Sprintf(`"id":%d,"creator":"admin"`, id))
		ruleAndCounters := fmt.Sprintf(`"rule":%s,"counters":[{"resetKey":"GLOBAL","last":%d}]`, body, last)
		return target.Do(t, Import, object(ruleAndCounters, members), tenant)
	}
	want(t, importing(rule.ID, 41, `"dryRun":true`).Data[fields](t), "created=true raised=1")
	target.Do(t, GetRule+rule.byID(), "", tenant).WantError(t, 404, codegen.ErrRuleNotFound)
	want(t, importing(rule.ID, 41).Data[fields](t), "created=true raised=1")
	want(t, importing(rule.ID, 41).Data[fields](t), "created=false raised=0")
	want(t, importing(rule.ID, 50).Data[fields](t), "created=false raised=1")
	importing(rule.ID+1, 60).WantError(t, 409, codegen.ErrRuleExists)

	want(t, target.Do(t, GetRule+rule.byID(), "", tenant).Data[fields](t), "creator=admin ruleCode="+rule.Code)
	target.Do(t, Generate, rule.Request(), tenant).WantText(t, rule.Code+"0051")
	want(t, target.Do(t, Audit+rule.period("GLOBAL"), "", tenant).Data[fields](t), "issued=51 unaccounted=0")
}

func testBadOperations(t *testing.T, target Target) {
	rule := target.NewRule(t, 4, Strict)
	target.Do(t, Generate, rule.Request()).WantText(t, rule.Code+"0001")
	ledger := Ledger + rule.period("GLOBAL")
	for name, test := range map[string]struct{ route, body, mention string }{
		"lookup without a key":     {Lookup, rule.Request(), "idempotencyKey"},
		"void without a reason":    {Void, rule.voiding("0001", ""), "reason"},
		"advance without a reason": {Advance, rule.Request(`"next":5`), "reason"},
		"advance without next":     {Advance, rule.Request(`"reason":"r"`), "next"},
		"counters of no rule":      {PageCounters, "", "ruleCode"},
		"ledger of no period":      {Ledger + rule.period(""), "", "resetKey"},
		"audit of no period":       {Audit + rule.period(""), "", "resetKey"},
		"limit too large":          {ledger + "&limit=5001", "", "limit"},
		"limit 0":                  {ledger + "&limit=0", "", "limit"},
		"from is no number":        {ledger + "&from=one", "", "from"},
		"to is negative":           {ledger + "&to=-1", "", "to"},
		"made-up cursor":           {ledger + "&cursor=nonsense", "", "cursor"},
		"misspelled import":        {Import, `{"counter":[]}`, "counter"},
	} {
		t.Run(name, func(t *testing.T) {
			target.Do(t, test.route, test.body).WantError(t, 400, codegen.ErrBadRequest, test.mention)
		})
	}
	for _, route := range []string{PageCounters, Ledger, Audit} {
		target.Do(t, route+rule.period("GLOBAL"), "", "tenant-id: "+uniqueCode()).
			WantError(t, 404, codegen.ErrRuleNotFound)
	}
	want(t, target.Do(t, Audit+rule.period("GLOBAL"), "").Data[fields](t), "last=1 voided=0")
}
