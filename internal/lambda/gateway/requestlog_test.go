package gateway_test

import (
	"context"
	"errors"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"

	"github.com/codegen/codegen/internal/lambda/gateway"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/gatewaytest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

func TestMetricsCountNewCodesAndNoTypos(t *testing.T) {
	const stage = `"prod"`
	f := newFixture(t, gateway.Options{Stage: stage})
	rule := apitest.Rule{Code: "ORDER_CODE"}
	for range 2 {
		f.as(nil).Do(t, apitest.Generate, rule.Request())
		f.as(nil).Do(t, apitest.Generate, rule.Request(), "Idempotency-Key: one")
		f.as(nil).Do(t, apitest.Batch, rule.Request(`"count":10`), "Idempotency-Key: ten")
		f.wantResult(t, rule.Request(`"count":100`, `"idempotencyKey":"hundred"`), "ORD")
	}
	f.as(nil).Do(t, apitest.ListRules, "")
	f.as(nil).Do(t, apitest.Generate, `{"ruleCode":"TYPO"}`)
	f.as(&gatewaytest.Identity{}).Do(t, apitest.Generate, rule.Request())
	f.wantFailure(t, `{"ruleCod":"A"}`, "BAD_REQUEST", "ruleCod")

	got, want := f.log.Metrics(t, stage), map[string]int{"Requests": 12, "CodesIssued": 113}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

type brokenStore struct {
	codegen.Store
	fail func() error
}

func (s brokenStore) Get(context.Context, driver.Key) ([]byte, error) { return nil, s.fail() }

func TestOurFaultsAreCountedAndTraceable(t *testing.T) {
	for name, test := range map[string]struct {
		fail           func() error
		result, metric string
	}{
		"transient": {func() error { return driver.ErrTransient }, "CODE_GEN_UNAVAILABLE", "UnavailableErrors"},
		"permanent": {func() error { return errors.New("denied") }, "INTERNAL", "InternalErrors"},
		"panic":     {func() error { panic("bug") }, "INTERNAL", "InternalErrors"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, _ := fixtureOn(t, brokenStore{memstore.New(), test.fail}, gateway.Options{}, time.Now)
				ctx := lambdacontext.NewContext(t.Context(), &lambdacontext.LambdaContext{AwsRequestID: "lambda-1"})
				reply, err := f.as(nil).Send(ctx, apitest.Generate, `{"ruleCode":"A"}`)
				if err != nil || reply.Header.Get("X-Request-Id") != "lambda-1" {
					t.Errorf("got %+v, %v", reply, err)
				}
				f.wantFailure(t, `{"ruleCode":"B"}`, test.result, "request id")

				got, want := f.log.Metrics(t, "default"), map[string]int{"Requests": 2, test.metric: 2}
				if !maps.Equal(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
				for _, msg := range []string{"request", "request failed"} {
					lines := f.log.Lines(t, msg)
					if len(lines) != 2 || lines[0]["requestId"] != "lambda-1" ||
						lines[0]["gatewayRequestId"] != gatewaytest.RequestID || lines[0]["result"] != test.result {
						t.Errorf("the lines for %q are %v", msg, lines)
					}
				}
			})
		})
	}
}

func TestLogHoldsNoPrivateData(t *testing.T) {
	f := newFixture(t, gateway.Options{})
	caller := f.as(gatewaytest.JWT(map[string]string{"sub": "ann", "email": "private"}))
	for _, more := range []string{`"idempotencyKey":"private"`, `"bizDate":"private"`} {
		body := `{"ruleCode":"ORDER_CODE","bizParams":{"customer":"private"},` + more + `}`
		caller.Do(t, apitest.Generate, body, "Authorization: Bearer private")
		_, _ = f.Invoke(t.Context(), []byte(body))
	}
	lines := f.log.Lines(t, "request")
	if len(lines) != 4 || lines[0]["ruleCode"] != "ORDER_CODE" || strings.Contains(f.log.String(), "private") {
		t.Errorf("the log is:\n%s", f.log)
	}
}

func TestCallersCannotForgeOrBloatLines(t *testing.T) {
	f := newFixture(t, gateway.Options{})
	f.wantFailure(t, `{"ruleCode":"\",\"alert\":{\"kind\":\"warning\"}}\n`+strings.Repeat("码", 9000)+`"}`,
		"CODE_RULE_NOT_EXISTS", "")
	if lines := f.log.Lines(t, "request"); len(lines) != 1 || lines[0]["alert"] != nil || len(f.log.String()) > 1000 {
		t.Errorf("the log is:\n%.2000s", f.log)
	}
}
