package connector_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
)

func TestTheExampleMapsAnOrder(t *testing.T) {
	session := serve(t, `{}`, answering(http.StatusOK, "\uFEFF"+`{"order":`+exampleOrder+`}`))
	const want = `{"buyer":{},"created":"2026-03-01T10:00:00Z","id":"A1",` +
		`"lines":[{"id":"1","quantity":2,"sku":"TEA"}],` +
		`"modified":"2026-03-01T11:00:00Z","status":"paid","total":"19.90"}`
	if got := must(session.Detail(t.Context(), "orders", "A1")); string(got.Data) != want {
		t.Errorf("got %s, want %s", got.Data, want)
	}
	_, err := session.Detail(t.Context(), "orders", "A2")
	wantReason(t, err, failure.Permanent, failure.Malformed, false, "another record")
}

func TestTimesAreReadInTheShopsZone(t *testing.T) {
	order := strings.NewReplacer(
		"2026-03-01T10:00:00Z", "2026-03-28 12:00:00",
		"2026-03-01T11:00:00Z", "2026-03-29 12:00:00",
	).Replace(exampleOrder)
	session := serve(t, `{"time":{"format":"yyyy-MM-dd HH:mm:ss"}}`, answering(http.StatusOK, `{"order":`+order+`}`))
	session.Params["timeZone"] = "Europe/Berlin"
	got := must(session.Detail(t.Context(), "orders", "A1"))
	if got.Created.Hour() != 11 || got.Modified.Sub(got.Created) != 23*time.Hour {
		t.Errorf("got %v and %v, want 11:00 UTC and 23 hours on", got.Created, got.Modified)
	}
}

func TestAStrayReplyIsNeverAnEmptyPage(t *testing.T) {
	for body, want := range map[string]string{
		``:                             "orders is missing",
		`<html>Back soon</html>`:       "is not JSON",
		`{"message":"back soon"}`:      "orders is missing",
		`{"orders":null,"count":0}`:    "orders is missing",
		`{"orders":{},"count":0}`:      "has no array",
		`{"orders":[]}`:                "count is missing",
		`{"orders":[],"count":"some"}`: "count is not a whole number",
		`{"orders":[],"count":-1}`:     "out of range",
		`{"orders":[],"count":3}`:      "too few for its total",
		`{"orders":[],"count":0`:       "is not JSON",
		`{"orders":[],"count":0}<br>`:  "is not JSON",
		`{"count":51,"orders":[` + strings.Repeat("{},", 50) + `{}]}`:                    "more records than",
		`{"count":1,"orders":` + strings.Repeat("[", 64) + strings.Repeat("]", 64) + `}`: "nested too deeply",
	} {
		_, err := serve(t, `{}`, answering(http.StatusOK, body)).List(t.Context(), anyWindow)
		wantReason(t, err, failure.Transient, failure.Malformed, false, want)
	}
}

func TestAnOversizeReplyIsRefused(t *testing.T) {
	session := serve(t, `{}`, answering(http.StatusOK, anyAnswer+strings.Repeat(" ", 8<<20)))
	wantReason(t, session.Ship(t.Context(), exampleParcel), failure.Permanent, failure.Malformed, true, "over 8 MB")
}

func TestAMalformedRecordFailsAlone(t *testing.T) {
	for _, test := range []struct{ old, with, wantID, want string }{
		{`1990`, `"Zhang Wuji"`, "A1", "cents is not a decimal number"},
		{`1990`, `1e999999999`, "A1", "cents is not a decimal number"},
		{`"2026-03-01T10:00:00Z"`, `"0000-00-00"`, "A1", "placed is not a time"},
		{`"count":2`, `"count":1.5`, "A1", "items.#.count is not a whole number"},
		{`"count":2`, `"count":-1`, "A1", "lines[0].quantity"},
		{`"count":2}`, `"count":2},{"id":"1","sku":"B","count":1}`, "A1", "lines[1].id repeats"},
		{`"TEA"`, `"` + strings.Repeat("x", 128<<10) + `"`, "A1", "over 128 KB"},
		{`"no"`, `"customer":{"name":{"a":1,"a":2}},"no"`, "A1", "repeats a name"},
		{`"A1"`, `null`, "", "no is missing"},
		{`"A1"`, `{"a":1}`, "", "no is an object or array"},
		{`"A1"`, `"A\n1"`, "", "id must have"},
		{`"A1"`, "\"A\xff\"", "", "id must have"},
		{`"A1"`, strings.Repeat("9", 129), "", "id must have"},
	} {
		spoiled := strings.Replace(exampleOrder, test.old, test.with, 1)
		body := `{"count":2,"orders":[` + spoiled + `,` + exampleOrder + `]}`
		page := must(serve(t, `{}`, answering(http.StatusOK, body)).List(t.Context(), anyWindow))
		bad, good := page.Records[0], page.Records[1]
		wantReason(t, bad.Problem, failure.Permanent, failure.Malformed, false, test.want)
		if bad.ID != test.wantID || !bad.Modified.Equal(good.Modified) || bad.Data != nil || good.Problem != nil {
			t.Errorf("%s: got %+v, then %+v", test.want, bad, good)
		}
	}
}

func TestAnErrorKeepsOnlyAHarmlessCode(t *testing.T) {
	for code, want := range map[string]string{
		`"NO_STOCK"`: " (code NO_STOCK)", `41`: " (code 41)",
		`"no stock for Zhang Wuji"`: "", `"phone:139-1234-5678"`: "", `"bad-S3CR3T"`: "", `{"a":1}`: "",
	} {
		session := serve(t, `{}`, answering(http.StatusOK, `{"error":{"code":`+code+`,"message":"Zhang Wuji"}}`))
		session.Credentials["token"] = "s3cr3t"
		got := failure.Of(session.Ship(t.Context(), exampleParcel))
		if got.Reason != "the platform refused the request"+want {
			t.Errorf("%s: got %q", code, got.Reason)
		}
	}
}

func TestARuleForAnyErrorLeavesAFailingStatusItsMeaning(t *testing.T) {
	ship := func(patch string, status int) error {
		return serve(t, patch, answering(status, `{"error":{"code":"OOPS"}}`)).Ship(t.Context(), exampleParcel)
	}
	wantReason(t, ship(`{}`, http.StatusBadGateway), failure.Transient, failure.Service, true, "OOPS")
	wantReason(t, ship(`{}`, http.StatusTooManyRequests), failure.Throttled, failure.RateLimit, false, "OOPS")
	wantReason(t, ship(`{}`, http.StatusUnauthorized), failure.Permanent, failure.Credentials, false, "OOPS")
	for _, narrowed := range []string{`"status":[500]`, `"values":["OOPS"]`} {
		patch := `{"errors":[{"path":"error.code","means":"refused",` + narrowed + `}]}`
		err := ship(patch, http.StatusInternalServerError)
		wantReason(t, err, failure.Permanent, failure.Refused, false, "OOPS")
	}
}

func TestThrottlingWaitsForTheLongerPause(t *testing.T) {
	for header, want := range map[string]time.Duration{"": 30 * time.Second, "90": 90 * time.Second} {
		session := serve(t, `{}`, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			_, _ = io.WriteString(w, `{"error":{"code":"SLOW_DOWN"}}`)
		})
		got := failure.Of(session.Ship(t.Context(), exampleParcel))
		if got.Class != failure.Throttled || got.Wait != want {
			t.Errorf("got %+v, want a wait of %v", *got, want)
		}
	}
}

func TestAnErrorPastTheEndIsAnEmptyPage(t *testing.T) {
	const patch = `{"errors":[{"status":[416],"means":"pastEnd"}]}`
	session := serve(t, patch, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("skip") != "0" {
			w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
		}
		_, _ = io.WriteString(w, `{"count":7,"orders":[`+exampleOrder+`]}`)
	})
	q := anyWindow
	q.Page = 2
	if got := must(session.List(t.Context(), q)); len(got.Records) != 0 || got.Total != 7 || got.More {
		t.Errorf("got %+v, want no records of 7", got)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(`{"count":1,"orders":[` + exampleOrder + `]}`)
	f.Add(`{"count":2,"orders":[null,{"no":1.0e3,"items":{},"customer":{"name":"\ud800"}}],"error":null}`)
	var reply atomic.Value
	session := serve(f, `{}`, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, reply.Load().(string))
	})
	f.Fuzz(func(t *testing.T, body string) {
		reply.Store(body)
		page, err := session.List(t.Context(), anyWindow)
		if err != nil && failure.Of(err).Cause == failure.Internal {
			t.Fatalf("got the unclassified error %v", err)
		}
		for _, record := range page.Records {
			if record.Problem == nil && !usable(record) {
				t.Errorf("accepted %+v", record)
			}
		}
	})
}

func usable(r connector.Record) bool {
	return r.ID != "" && len(r.ID) <= 128 && !r.Created.IsZero() && !r.Modified.IsZero() && r.Data.IsValid()
}
