package connector_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
)

type received struct {
	*http.Request
	body string
}

const anyAnswer = `{"orders":[],"count":0,"parcel":{"id":1},` +
	`"parcels":[{"number":"N1"},{"number":20},{"number":null}],"locked":true}`

func recording(t *testing.T, patch string) (*connector.Session, <-chan received) {
	requests := make(chan received, 16)
	return serve(t, patch, func(w http.ResponseWriter, r *http.Request) {
		requests <- received{r, string(must(io.ReadAll(r.Body)))}
		_, _ = io.WriteString(w, anyAnswer)
	}), requests
}

var exampleParcel = connector.Parcel{
	OrderID: "A1", Level: "item", Carrier: "SF", TrackingNo: "N1", IdempotencyKey: "SH-1",
	Lines: []connector.Line{{ID: "9007199254740993", Quantity: 2}},
}

func TestValuesStayInTheirPlace(t *testing.T) {
	session, requests := recording(t, `{}`)
	session.BaseURL += "/v2/"
	parcel := exampleParcel
	parcel.OrderID, parcel.TrackingNo = "a/b?c#d %2e@e", `","admin":true,"x":"{{credentials.token}}`
	wantError(t, session.Ship(t.Context(), parcel), "")
	got := <-requests
	if want := "/v2/orders/a%2Fb%3Fc%23d%20%252e@e/parcels"; got.RequestURI != want || got.Method != http.MethodPost {
		t.Errorf("got %s %s, want POST %s", got.Method, got.RequestURI, want)
	}
	want := `{"carrier":"sf-express","items":[{"count":2,"id":9007199254740993}],` +
		`"number":"\",\"admin\":true,\"x\":\"{{credentials.token}}"}`
	if got.body != want {
		t.Errorf("got %s, want %s", got.body, want)
	}
	for name, want := range map[string]string{
		"Idempotency-Key": "SH-1",
		"X-Store":         "7",
		"Authorization":   "Bearer " + exampleToken,
		"Content-Type":    "application/json",
	} {
		if got.Header.Get(name) != want {
			t.Errorf("%s is %q, want %q", name, got.Header.Get(name), want)
		}
	}
	if numbers := must(session.TrackingNumbers(t.Context(), "A1")); fmt.Sprint(numbers) != "[N1 20]" {
		t.Errorf("read back %q", numbers)
	}
}

func TestAnUnsafeRequestIsNotSent(t *testing.T) {
	session, requests := recording(t, `{}`)
	for _, spoil := range []func(*connector.Parcel){
		func(p *connector.Parcel) { p.OrderID = "" },
		func(p *connector.Parcel) { p.OrderID = ".." },
		func(p *connector.Parcel) { p.OrderID = "1/../../users" },
		func(p *connector.Parcel) { p.IdempotencyKey = "a\r\nX-Admin: 1" },
		func(p *connector.Parcel) { p.Lines = nil },
		func(p *connector.Parcel) { p.Level = "box" },
	} {
		parcel := exampleParcel
		spoil(&parcel)
		wantFailure(t, session.Ship(t.Context(), parcel), failure.Permanent, failure.Settings, false)
	}
	for _, spoil := range []func(*connector.Query){
		func(q *connector.Query) { q.Type = "refunds" },
		func(q *connector.Query) { q.By = connector.Created },
		func(q *connector.Query) { q.Size = 51 },
		func(q *connector.Query) { q.To = q.From },
		func(q *connector.Query) { q.To = q.To.Add(time.Millisecond) },
	} {
		q := anyWindow
		spoil(&q)
		_, err := session.List(t.Context(), q)
		wantFailure(t, err, failure.Permanent, failure.Settings, false)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	wantFailure(t, session.Ship(cancelled, exampleParcel), failure.Transient, failure.Network, false)
	session.Credentials = nil
	wantReason(t, session.Ship(t.Context(), exampleParcel), failure.Permanent, failure.Credentials, false, "lack token")
	session.Local = false
	wantFailure(t, session.Ship(t.Context(), exampleParcel), failure.Permanent, failure.Settings, false)
	if len(requests) > 0 {
		t.Errorf("sent %s", (<-requests).RequestURI)
	}
}

func TestTaobaoSignatureMatchesThePublishedVector(t *testing.T) {
	session, requests := recording(t, `{}`)
	session.Connector = must(connector.Parse([]byte(`{"extends":"taobao","actions":{"vector":{
		"expect":"$status",
		"request":{"form":{
			"method":"taobao.item.seller.get","timestamp":"2016-01-01 12:00:00",
			"fields":"num_iid,title,nick,price,num","num_iid":11223344,"empty":""
		}}
	}}}`)))
	session.Params = nil
	session.Credentials = map[string]string{"appKey": "12345678", "appSecret": "helloworld", "session": "test"}
	must(session.Act(t.Context(), "vector", nil, ""))
	got := (<-requests).body
	if !strings.Contains(got, "&sign=66987CB115214E59E6EC978214934FB8&") || strings.Contains(got, "empty") {
		t.Errorf("sent %s", got)
	}
}

func TestHMACCoversTheRequestAsSent(t *testing.T) {
	session, requests := recording(t, `{"request":{"query":{"z":"a b","at":"{{nowUnix}}"},"sign":{
		"type":"hmac-sha256","encoding":"base64","header":"X-Sign",
		"message":"{{request.method}} {{request.path}}?{{request.query}}\n{{request.body}}"}}}`)
	wantError(t, session.Ship(t.Context(), exampleParcel), "")
	got := <-requests
	mac := hmac.New(sha256.New, []byte(exampleToken))
	fmt.Fprintf(mac, "POST %s\n%s", got.RequestURI, got.body)
	if want := base64.StdEncoding.EncodeToString(mac.Sum(nil)); got.Header.Get("X-Sign") != want {
		t.Errorf("got %s, want %s", got.Header.Get("X-Sign"), want)
	}
}

func TestHMACMatchesRFC4231(t *testing.T) {
	session, requests := recording(t,
		`{"request":{"sign":{"type":"hmac-sha256","query":"sig","message":"what do ya want for nothing?"}}}`)
	session.Credentials["token"] = "Jefe"
	must(session.List(t.Context(), anyWindow))
	const want = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
	if got := (<-requests).URL.Query().Get("sig"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestBounds(t *testing.T) {
	const newYork = `"format":"yyyy-MM-dd HH:mm:ss","zone":"America/New_York"`
	for _, test := range []struct{ rules, from, length, want string }{
		{``, "2026-03-01T10:00:00Z", "1h", "2026-03-01T10:00:00Z 2026-03-01T11:00:00Z"},
		{`"from":"exclusive","to":"inclusive","format":"unix"`, "1970-01-01T00:01:40Z", "10s", "99 109"},
		{`"to":"inclusive","format":"unixMillis","resolution":"1ms"`, "1970-01-01T00:01:40Z", "10s", "100000 109999"},
		{
			`"to":"inclusive","resolution":"1m","format":"yyyyMMddHHmmss"`,
			"2026-03-01T10:00:00Z", "1h", "20260301100000 20260301105900",
		},
		{`"to":"inclusive","format":"unix"`, "1970-01-01T00:01:40Z", "1s", "100 101"},
		{newYork, "2026-07-01T12:00:00Z", "1h", "2026-07-01 08:00:00 2026-07-01 09:00:00"},
		{newYork + `,"from":"exclusive"`, "2026-03-08T07:00:00Z", "1h", "2026-03-08 01:59:59 2026-03-08 04:00:00"},
		// From 01:50 summer time to 01:10 winter time.
		{newYork, "2026-11-01T05:50:00Z", "20m", "2026-11-01 00:59:59 2026-11-01 02:00:00"},
		{newYork, "2026-11-01T07:00:00Z", "20m", "2026-11-01 02:00:00 2026-11-01 02:20:00"},
		{
			`"zone":"America/New_York"`,
			"2026-11-01T05:50:00Z", "20m", "2026-11-01T01:50:00-04:00 2026-11-01T01:10:00-05:00",
		},
	} {
		session, requests := recording(t, `{"time":{`+test.rules+`}}`)
		from, length := must(time.Parse(time.RFC3339, test.from)), must(time.ParseDuration(test.length))
		must(session.List(t.Context(), window(connector.Modified, from, length)))
		query := (<-requests).URL.Query()
		if got := query.Get("since") + " " + query.Get("until"); got != test.want {
			t.Errorf("{%s} from %s: got %s, want %s", test.rules, test.from, got, test.want)
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	other, requests := recording(t, `{}`)
	session := serve(t, `{}`, http.RedirectHandler(other.BaseURL, http.StatusTemporaryRedirect).ServeHTTP)
	wantFailure(t, session.Ship(t.Context(), exampleParcel), failure.Permanent, failure.Settings, false)
	if len(requests) > 0 {
		t.Error("the other server was called")
	}
}

func TestATokenEndpointGetsNothingOfTheSharedRequest(t *testing.T) {
	var refreshes, calls atomic.Int32
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("X-Store") != "" || r.FormValue("key") != "k" {
			t.Errorf("the issuer got %v and %v", r.Header, r.Form)
		}
		fmt.Fprintf(w, `{"access_token":"s3cr3t-%d"}`, refreshes.Add(1))
	}))
	defer issuer.Close()
	session := serve(t, `{"errors":[{"status":[401],"means":"expired"}],"refresh":{
		"request":{"url":"`+issuer.URL+`/token","form":{"key":"{{credentials.key}}"}},
		"result":{"token":"{{access_token}}"}}}`,
		func(w http.ResponseWriter, _ *http.Request) {
			if calls.Add(1) > 1 {
				w.WriteHeader(http.StatusUnauthorized)
			}
			_, _ = io.WriteString(w, anyAnswer)
		})
	session.Credentials = map[string]string{"key": "k"}
	must(session.List(t.Context(), anyWindow))
	wantFailure(t, session.Ship(t.Context(), exampleParcel), failure.Permanent, failure.Credentials, false)
	if refreshes.Load() != 2 || calls.Load() != 3 {
		t.Errorf("%d refreshes and %d calls, want a first token, one renewal and one repeat",
			refreshes.Load(), calls.Load())
	}
}

func TestASecondRequestThatFailsLeavesDoubt(t *testing.T) {
	const patch = `{"ship":{"quantity":{
		"result":"{{parcel.id}}","then":{"request":{"path":"/confirm/{{previous}}"},"expect":"ok"}}}}`
	replies := map[string]string{"/orders/A1/parcels": anyAnswer, "/confirm/1": `{"ok":false}`}
	session := serve(t, patch, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, replies[r.URL.Path])
	})
	wantFailure(t, session.Ship(t.Context(), exampleParcel), failure.Permanent, failure.Refused, true)
}
