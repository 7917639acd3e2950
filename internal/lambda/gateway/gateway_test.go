package gateway_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/lambda/messages"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/lambda/gateway"
	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/gatewaytest"
	"github.com/codegen/codegen/internal/testkit/logtest"
	"github.com/codegen/codegen/pkg/codegen"
	samples "github.com/codegen/codegen/template-local"
)

// fixture is a handler with both rights and the sample rules, on 2026-07-15.
type fixture struct {
	*gateway.Handler
	log *logtest.Log
}

func newFixture(t *testing.T, options gateway.Options) fixture {
	t.Helper()
	store := memstore.New()
	now := func() time.Time { return time.Date(2026, 7, 15, 1, 0, 0, 0, time.UTC) }
	f, generator := fixtureOn(t, store, options, now)
	rules, err := samples.Rules()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range rules {
		if _, err := generator.CreateRule(t.Context(), rule); err != nil {
			t.Fatal(err)
		}
	}
	return f
}

func fixtureOn(
	t *testing.T, store codegen.Store, options gateway.Options, now func() time.Time,
) (fixture, *codegen.Generator) {
	t.Helper()
	log := new(logtest.Log)
	generator, err := codegen.New(store, codegen.Options{TimeZone: "Asia/Shanghai", Now: now, Logger: logging.New(log)})
	if err != nil {
		t.Fatal(err)
	}
	options.Log = log
	handler, err := gateway.New(api.New(generator, logging.New(log), api.RightGenerate, api.RightManage), options)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{handler, log}, generator
}

// as calls through the gateway with an identity, or with nil the default one.
func (f fixture) as(identity *gatewaytest.Identity) apitest.Target {
	return through(gatewaytest.Transport{Stage: "$default", Generate: f, Rules: f, Identity: identity})
}

func through(transport gatewaytest.Transport) apitest.Target {
	return apitest.Target{URL: "https://gateway.invalid", Client: &http.Client{Transport: transport}}
}

func (f fixture) wantResult(t *testing.T, payload, fragment string) {
	t.Helper()
	if got, err := f.Invoke(t.Context(), []byte(payload)); err != nil || !strings.Contains(string(got), fragment) {
		t.Errorf("%.200s: got %s, %v; want %s", payload, got, err, fragment)
	}
}

func (f fixture) wantFailure(t *testing.T, payload, errorType, mention string) {
	t.Helper()
	got, err := f.Invoke(t.Context(), []byte(payload))
	failure, ok := err.(messages.InvokeResponse_Error) //nolint:errorlint // Lambda does not unwrap either
	if !ok || failure.Type != errorType || !strings.Contains(failure.Message, mention) {
		t.Errorf("%.200s: got %s, %#v; want %s with a mention of %q", payload, got, err, errorType, mention)
	}
}

func TestAPI(t *testing.T) {
	// The last stage is also how the generate routes begin.
	for _, stage := range []string{"$default", "prod", "api"} {
		t.Run(stage, func(t *testing.T) {
			f, _ := fixtureOn(t, memstore.New(), gateway.Options{}, time.Now)
			apitest.Run(t, through(gatewaytest.Transport{Stage: stage, Generate: f, Rules: f}))
		})
	}
}

const sampleEvents = "../../../template-local/events/"

func sampleEvent(t *testing.T, name string) string {
	t.Helper()
	event, err := os.ReadFile(sampleEvents + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(event)
}

func TestSampleEvents(t *testing.T) {
	want := map[string]string{
		"generate.json": `"body":"ORD202607150001"`,
		"batch.json":    `[\"X0001\",\"X0002\",\"X0003\"]`,
		"get-rule.json": `\"ruleCode\":\"ORDER_CODE\"`,
		"direct.json":   `"code":"CK202607150001"`,
	}
	files, err := os.ReadDir(sampleEvents)
	if err != nil || len(files) != len(want) {
		t.Fatalf("found %d sample events, want %d (%v)", len(files), len(want), err)
	}
	f := newFixture(t, gateway.Options{})
	for name, fragment := range want {
		f.wantResult(t, sampleEvent(t, name), fragment)
	}
}

func TestOtherEventsFailTheInvocation(t *testing.T) {
	f := newFixture(t, gateway.Options{})
	for _, payload := range []string{
		`{"requestContext":{}}`, `{"version":"2.0","requestContext":{}}`,
		`{"version":"2.0","requestContext":{"http":{"method":"POST"}},"body":{}}`,
		`{"version":"1.0","httpMethod":"POST","path":"/api/base/code-gen/generate","requestContext":{"stage":"prod"}}`,
	} {
		f.wantFailure(t, payload, "BAD_REQUEST", "payload format 2.0")
	}
}

func TestBrokenBase64(t *testing.T) {
	event := strings.Replace(sampleEvent(t, "generate.json"), `"isBase64Encoded": false`, `"isBase64Encoded": true`, 1)
	newFixture(t, gateway.Options{}).wantResult(t, event, `\"code\":400,\"msg\":\"the event's body is marked as base64`)
}
