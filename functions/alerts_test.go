package functions_test

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/logtest"
)

// testAlerts uses up a rule with one digit, and takes the log to functions/alert.
func testAlerts(t *testing.T, rule apitest.Rule, generate *runtimeAPI) {
	for range 11 {
		_, _ = generate.Invoke(t.Context(), []byte(rule.Request())) // the last two fail
	}
	_, _ = generate.Invoke(t.Context(), []byte(`{"ruleCode":"LAST"}`))
	generate.log.Await(t, "LAST")
	want := map[string]int{"Requests": 12, "CodesIssued": 9, "CounterWarnings": 1, "CountersExhausted": 1}
	if got := generate.log.Metrics(t, "prod"); !maps.Equal(got, want) {
		t.Errorf("the metrics are %v, want %v", got, want)
	}
	if lines := generate.log.Lines(t, "counter alert"); len(lines) != 2 || lines[0]["requestId"] != "invocation-1" {
		t.Errorf("the alert lines are %v", lines)
	}

	const arn = "arn:aws:secretsmanager:us-east-1:123456789012:secret:robot-AbCdEf"
	var posts logtest.Log
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	mux.HandleFunc("POST /{$}", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("X-Amz-Target") != "secretsmanager.GetSecretValue" || !bytes.Contains(body, []byte(arn)) {
			t.Errorf("Secrets Manager got %v %s", r.Header, body)
		}
		fmt.Fprintf(w, `{"SecretString":%q}`, `{"url":"`+server.URL+`/robot/send?access_token=t0ken","secret":"SEC1"}`)
	})
	mux.HandleFunc("POST /robot/send", func(w http.ResponseWriter, r *http.Request) {
		errcode := 0
		if posts.String() == "" {
			errcode = 130101
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(&posts, "%s\n", body)
		fmt.Fprintf(w, `{"errcode":%d}`, errcode)
	})
	forwarder := startFunction(t, apitest.Build(t, "./alert"),
		"AWS_ENDPOINT_URL_SECRETS_MANAGER="+server.URL, "CODEGEN_ALERT_SECRET="+arn, "CODEGEN_STAGE=prod")

	event, err := json.Marshal(generate.log.Subscription(t))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := forwarder.Invoke(t.Context(), event); err == nil || !strings.Contains(err.Error(), "130101") {
		t.Errorf("a refused message gave %v, so Lambda would not retry", err)
	}
	if _, err := forwarder.Invoke(t.Context(), event); err != nil {
		t.Errorf("the retry: %v", err)
	}
	message := fmt.Sprintf(`codegen prod: counter alerts\n`+
		`EXHAUSTED: rule \"%s\", period GLOBAL: 9 of 9 numbers used\nWARNING`, rule.Code)
	if got := posts.String(); strings.Count(got, "\n") != 2 || strings.Count(got, message) != 2 {
		t.Errorf("the robot got %s, want twice %s", got, message)
	}
	forwarder.log.Await(t, "130101")
	got := forwarder.log.Metrics(t, "prod")
	if !maps.Equal(got, map[string]int{"FailedAlertDeliveries": 1}) ||
		strings.Contains(forwarder.log.String(), "t0ken") {
		t.Errorf("want one failure, and no token, in:\n%s", &forwarder.log)
	}
}
