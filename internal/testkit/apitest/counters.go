package apitest

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/pkg/codegen"
)

const (
	in2026 = `"bizDate":"2026-07-15"`
	in2027 = `"bizDate":"2027-01-01"`
	keyOne = `"idempotencyKey":"one"`
)

// yearly creates a strict rule whose codes read CODE-2026-001, with any more
// segments before the year.
func (target Target) yearly(t *testing.T, digits int, more string) Rule {
	t.Helper()
	code := uniqueCode()
	segments := fmt.Sprintf(`[{"type":"PREFIX","value":%q},%s{"type":"DATE","format":"yyyy"},`+
		`{"type":"SEQUENCE","resetBy":"YEAR","paddingLen":%d}]`, code, more, digits)
	return target.create(t, code, ruleBody(code, segments, Strict, `"separator":"-"`))
}

func (r Rule) period(resetKey string) string { return "?ruleCode=" + r.Code + "&resetKey=" + resetKey }

func (r Rule) voiding(digits, reason string) string {
	return r.Request(fmt.Sprintf(`"code":%q,"reason":%q`, r.Code+digits, reason))
}

// want compares some fields of an object, by their names on the wire.
func want(t *testing.T, object fields, pairs string) {
	t.Helper()
	for pair := range strings.FieldsSeq(pairs) {
		if name, value, _ := strings.Cut(pair, "="); fmt.Sprint(object[name]) != value {
			t.Errorf("want %s in %v", pair, object)
		}
	}
}

// elements returns a list of objects, which must have that length.
func elements(t *testing.T, list any, length int) (objects []fields) {
	t.Helper()
	items, _ := list.([]any)
	if len(items) != length {
		t.Fatalf("got %v, want %d elements", list, length)
	}
	for _, item := range items {
		objects = append(objects, item.(fields))
	}
	return objects
}

func testLookup(t *testing.T, target Target) {
	for _, strategy := range []string{Strict, `"seqStrategy":"segment"`} {
		rule := target.NewRule(t, 4, strategy)
		if found := target.Do(t, Lookup, rule.Request(keyOne)).Data[fields](t); found != nil {
			t.Errorf("an unused key has %v", found)
		}
		target.Do(t, Generate, rule.Request(keyOne)).WantText(t, rule.Code+"0001")
		want(t, target.Do(t, Lookup, rule.Request(keyOne)).Data[fields](t),
			"sequences=[1] resetKey=GLOBAL voided=[] codes=["+rule.Code+"0001]")
		target.Do(t, DeleteRule+rule.byID(), "").Data[bool](t)
		want(t, target.Do(t, Lookup, rule.Request(), "Idempotency-Key: one").Data[fields](t), "sequences=[1]")
	}
}

func testRetryKey(t *testing.T, target Target) {
	const retry = `"retryKey":"r"`
	strict, leased := target.NewRule(t, 4, Strict), target.NewRule(t, 4)
	for range 2 {
		target.Do(t, Generate, strict.Request(retry)).WantText(t, strict.Code+"0001")
	}
	target.Do(t, Generate, strict.Request(retry, keyOne)).WantText(t, strict.Code+"0002")
	target.Do(t, Void, strict.voiding("0001", "unpaid")).Data[bool](t)
	target.Do(t, Generate, strict.Request(retry)).WantHeader(t, "X-Code-Voided", "true")

	target.Do(t, Generate, leased.Request(retry)).WantText(t, leased.Code+"0001")
	again := target.Do(t, Generate, leased.Request(retry))
	if again.Status != 200 || again.Body == leased.Code+"0001" {
		t.Errorf("got %d %s, want a new code, since a leased rule keeps no retry key", again.Status, again.Body)
	}
}

func testVoid(t *testing.T, target Target) {
	rule := target.NewRule(t, 4, Strict)
	for range 5 {
		want(t, target.Do(t, Preview, rule.Request()).Data[fields](t), "code="+rule.Code+"0001")
	}
	target.Do(t, Generate, rule.Request()).WantText(t, rule.Code+"0001")
	target.Do(t, Generate, rule.Request(keyOne)).WantText(t, rule.Code+"0002")
	target.Do(t, Generate, rule.Request(keyOne)).WantHeader(t, "X-Code-Voided", "")
	for range 2 {
		target.Do(t, Void, rule.voiding("0002", "客户取消")).Data[bool](t)
	}
	target.Do(t, Void, rule.voiding("0003", "not issued yet")).WantError(t, 400, codegen.ErrBadRequest)
	target.Do(t, Generate, rule.Request()).WantText(t, rule.Code+"0003")

	replay := target.Do(t, Generate, rule.Request(keyOne))
	replay.WantText(t, rule.Code+"0002")
	replay.WantHeader(t, "X-Code-Voided", "true")
	voided := "voided=[" + rule.Code + "0002]"
	want(t, target.Do(t, Batch, rule.Request(keyOne, `"count":1`)).Data[fields](t), "replayed=true "+voided)
	want(t, target.Do(t, Lookup, rule.Request(keyOne)).Data[fields](t), voided)

	audit := target.Do(t, Audit+rule.period("GLOBAL"), "").Data[fields](t)
	want(t, audit, "first=1 last=3 issued=3 leased=0 voided=1 skipped=0 unaccounted=0")
	_, author := target.Authors(t, rule)
	counter := elements(t, audit["counters"], 1)[0]
	want(t, elements(t, counter["voids"], 1)[0], "reason=客户取消 code="+rule.Code+"0002 by="+author)
}

func testAdvance(t *testing.T, target Target) {
	rule := target.yearly(t, 5, "")
	const reason = `"reason":"paper"`
	for range 2 {
		target.Do(t, Advance, rule.Request(`"next":15422`, reason, in2026)).Data[bool](t)
	}
	target.Do(t, Generate, rule.Request(in2026)).WantText(t, rule.Code+"-2026-15422")
	target.Do(t, Advance, rule.Request(`"next":100`, reason, in2026)).
		WantError(t, 400, codegen.ErrBadRequest, "next")
	target.Do(t, Generate, rule.Request(in2026)).WantText(t, rule.Code+"-2026-15423")
	target.Do(t, Generate, rule.Request(in2027)).WantText(t, rule.Code+"-2027-00001")

	want(t, target.Do(t, Audit+rule.period("2026"), "").Data[fields](t),
		"last=15423 issued=2 skipped=15421 unaccounted=0")
	_, author := target.Authors(t, rule)
	ledger := target.Do(t, Ledger+rule.period("2026"), "").Data[fields](t)
	want(t, elements(t, ledger["list"], 3)[0], "kind=skipped first=1 last=15421 reason=paper by="+author)

	target.Do(t, Advance, rule.Request(`"next":"20000"`, reason, in2026)).Data[bool](t)
	target.Do(t, Generate, rule.Request(in2026)).WantText(t, rule.Code+"-2026-20000")
}

func testAdvanceEndsLeases(t *testing.T, target Target) {
	rule := target.NewRule(t, 6, `"leaseSize":200`)
	target.Do(t, Generate, rule.Request()).WantText(t, rule.Code+"000001")
	target.Do(t, Advance, rule.Request(`"next":5000,"reason":"paper"`)).Data[bool](t)
	target.await(t, rule.Request(), func(r Reply) bool { return r.Body >= rule.Code+"005000" }).
		WantText(t, rule.Code+"005000")
}

func testClosedPeriod(t *testing.T, target Target) {
	rule := target.yearly(t, 3, "")
	const lastDay = `"bizDate":"2026-12-31"`
	target.Do(t, Generate, rule.Request(lastDay, keyOne)).WantText(t, rule.Code+"-2026-001")
	target.Do(t, UpdateRule, rule.update(`"closedThrough":"2026-12-31"`)).Data[bool](t)
	target.await(t, rule.Request(lastDay), func(r Reply) bool { return r.Status != 200 }).
		WantError(t, 409, codegen.ErrPeriodClosed)
	target.Do(t, Generate, rule.Request(lastDay, keyOne)).WantText(t, rule.Code+"-2026-001")
	target.Do(t, Generate, rule.Request(in2027)).WantText(t, rule.Code+"-2027-001")
	target.Do(t, UpdateRule, rule.update(`"closedThrough":"2026-06-30"`)).
		WantError(t, 400, codegen.ErrBadRequest, "closedThrough")
}

func testOwnCounters(t *testing.T, target Target) {
	rule := target.yearly(t, 3, `{"type":"BIZ_FIELD","field":"client","ownCounter":true},`)
	const a, b = `"bizParams":{"client":"A"}`, `"bizParams":{"client":"B"}`
	target.Do(t, Generate, rule.Request(a, in2026)).WantText(t, rule.Code+"-A-2026-001")
	target.Do(t, Generate, rule.Request(in2026)).WantError(t, 400, codegen.ErrBadRequest, "client")
	target.Do(t, Generate, rule.Request(a, in2026)).WantText(t, rule.Code+"-A-2026-002")
	target.Do(t, Generate, rule.Request(b, in2026)).WantText(t, rule.Code+"-B-2026-001")
	target.Do(t, Generate, rule.Request(a, in2027)).WantText(t, rule.Code+"-A-2027-001")

	newest := target.Do(t, PageCounters+rule.period("")+"&pageSize=1", "").Data[fields](t)
	want(t, newest, "total=3")
	want(t, elements(t, newest["list"], 1)[0], "resetKey=2027 first=1 last=1 maxValue=999")
	want(t, target.Do(t, Audit+rule.period("2026"), "").Data[fields](t), "issued=3 unaccounted=0")
	counters := target.Do(t, PageCounters+rule.period("2026"), "").Data[fields](t)
	for _, counter := range elements(t, counters["list"], 2) {
		one := rule.period("2026") + "&counterId=" + url.QueryEscape(counter["counterId"].(string))
		want(t, target.Do(t, Audit+one, "").Data[fields](t), fmt.Sprint("issued=", counter["last"]))
		elements(t, target.Do(t, Ledger+one, "").Data[fields](t)["list"], int(counter["last"].(float64)))
	}
}

// await gives a change to a rule the 5 s that it may take to reach a process. It
// returns the first reply that obeys, or else one from after that time.
func (target Target) await(t *testing.T, request string, obeys func(Reply) bool) Reply {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		late := time.Now().After(deadline)
		if reply := target.Do(t, Generate, request); obeys(reply) || late {
			return reply
		}
	}
}
