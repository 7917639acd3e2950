package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestLostRepliesLeaveNoGap(t *testing.T) {
	r, ctx := start(t), t.Context()
	must(r.CreateRule(ctx, serial("INV", codegen.Strict)))(t)
	for i, fault := range []fault{loseReply, cutReply, gatewayTimeout, refuse(429)} {
		r.inject(fault, fault)
		equal(t, must(r.Generate(ctx, invoice))(t), fmt.Sprintf("INV-%04d", 3*i+1))
		equal(t, r.requests.Load(), 3)
		r.inject(fault)
		equal(t, fmt.Sprint(must(r.GenerateBatch(ctx, invoice, 2))(t).Sequences), fmt.Sprint([]int{3*i + 2, 3*i + 3}))
	}
	r.inject(gatewayTimeout)
	equal(t, must(r.Audit(ctx, "INV", "GLOBAL", ""))(t).Tally, codegen.Tally{First: 1, Last: 12, Issued: 12})
}

func TestKeyCostsALeasedCallNoWrite(t *testing.T) {
	r := start(t)
	must(r.CreateRule(t.Context(), serial("INV", codegen.Leased)))(t)
	must(r.Generate(t.Context(), invoice))(t)
	r.inject(loseReply)
	for range 10 {
		must(r.Generate(t.Context(), invoice))(t)
		must(r.GenerateBatch(t.Context(), invoice, 2))(t)
	}
	equal(t, r.writes.Load(), 0)
}

func TestFailedCallNamesItsKey(t *testing.T) {
	for want, faults := range map[codegen.ErrorCode][]fault{
		codegen.ErrUnavailable: {loseReply, loseReply, loseReply, loseReply},
		codegen.ErrForbidden:   {loseReply, refuse(403)},
	} {
		r, ctx := start(t), t.Context()
		must(r.CreateRule(ctx, serial("INV", codegen.Strict)))(t)
		r.inject(faults...)
		_, err := r.Generate(ctx, invoice)
		wantError(t, err, want)
		unsettled, ok := errors.AsType[*client.UnsettledError](err)
		if !ok {
			t.Fatalf("%v is not unsettled", err)
		}
		equal(t, must(r.Lookup(ctx, "INV", unsettled.Key))(t).Codes[0], "INV-0001")
		equal(t, must(r.Generate(ctx, codegen.Request{RuleCode: "INV", RetryKey: unsettled.Key}))(t), "INV-0001")
		equal(t, must(r.Generate(ctx, invoice))(t), "INV-0002")
	}
}

func TestSavesAreRepeatedOnlyIfSurelyNotApplied(t *testing.T) {
	for name, save := range map[string]func(context.Context, *rig, codegen.Rule) error{
		"create": func(ctx context.Context, r *rig, _ codegen.Rule) error {
			return errorOf(r.CreateRule(ctx, serial("NEW", codegen.Strict)))
		},
		"update": func(ctx context.Context, r *rig, rule codegen.Rule) error { return r.UpdateRule(ctx, rule) },
		"delete": func(ctx context.Context, r *rig, rule codegen.Rule) error { return r.DeleteRule(ctx, rule.ID) },
		"advance": func(ctx context.Context, r *rig, _ codegen.Rule) error {
			return r.Advance(ctx, codegen.Advance{RuleCode: "INV", Next: 50, Reason: "paper"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			rule := must(r.CreateRule(t.Context(), serial("INV", codegen.Strict)))(t)
			r.inject(refuse(429), loseReply)
			err := save(t.Context(), r, rule)
			wantError(t, err, codegen.ErrUnavailable)
			equal(t, isUnsettled(err), true)
			equal(t, r.requests.Load(), 2)
		})
	}
}

func TestRefusedConnectionIsSettled(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	_, err := must(client.New(closed.URL, client.Options{Attempts: 1}))(t).Generate(t.Context(), invoice)
	wantError(t, err, codegen.ErrUnavailable)
	equal(t, isUnsettled(err), false)
}

func TestSlowAttemptIsRetried(t *testing.T) {
	r := start(t)
	must(r.CreateRule(t.Context(), serial("INV", codegen.Strict)))(t)
	r.inject(func(service http.Handler, _ http.ResponseWriter, request *http.Request) {
		service.ServeHTTP(httptest.NewRecorder(), request)
		<-request.Context().Done()
	})
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	impatient := must(client.New(r.url, client.Options{Token: token, Timeout: 500 * time.Millisecond}))(t)
	equal(t, must(impatient.Generate(ctx, invoice))(t), "INV-0001")
}

func TestPausesGrowAndEndWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var times []time.Time
		busy := answering(func(*http.Request) *http.Response {
			times = append(times, time.Now())
			reply := response(503, "application/json", `{"code":503,"msg":"busy","data":null}`)
			reply.Header.Set("Retry-After", "1")
			return reply
		})
		c := must(client.New("https://codes.invalid", client.Options{HTTPClient: busy.client()}))(t)
		wantError(t, errorOf(c.Rule(t.Context(), 1)), codegen.ErrUnavailable)
		equal(t, len(times), 4)
		for i := range len(times) - 1 {
			backoff := times[i+1].Sub(times[i]) - time.Second
			if backoff < 50*time.Millisecond<<i || backoff > 100*time.Millisecond<<i {
				t.Errorf("pause %d is %v beyond Retry-After", i, backoff)
			}
		}

		ctx, cancel := context.WithTimeout(t.Context(), time.Second/2)
		defer cancel()
		wantError(t, errorOf(c.Rule(ctx, 1)), context.DeadlineExceeded)
		equal(t, time.Since(times[len(times)-1]), time.Second/2)
	})
}
