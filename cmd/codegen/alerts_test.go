package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/logtest"
	"github.com/codegen/codegen/pkg/codegen"
)

// take asks for the numbers from first to last, of a rule with one digit.
func (s *service) take(t *testing.T, rule apitest.Rule, first, last int) {
	t.Helper()
	for number := first; number <= last; number++ {
		s.Do(t, apitest.Generate, rule.Request()).WantText(t, fmt.Sprint(rule.Code, number))
	}
}

// webhook writes each body that it gets as a line, and then calls reply.
func webhook(t *testing.T, reply http.HandlerFunc) (url string, bodies *logtest.Log) {
	t.Helper()
	bodies = new(logtest.Log)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(bodies, "%s\n", body)
		reply(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/hook?token=t0ken", bodies
}

func testAlertsAreLoggedWithNoWebhook(t *testing.T, p program) {
	s := p.serve(t, "--data", p.newStore(t))
	rule := s.NewRule(t, 1, apitest.Strict)
	s.take(t, rule, 1, 9)
	for range 3 {
		s.Do(t, apitest.Generate, rule.Request()).WantError(t, 409, codegen.ErrExhausted)
	}
	s.stop(t)
	if lines := s.log.Lines(t, "counter alert"); len(lines) != 2 {
		t.Errorf("got %v, want one warning and one exhaustion", lines)
	}
}

func testAlertsAreSentBeforeStopping(t *testing.T, p program) {
	url, bodies := webhook(t, func(http.ResponseWriter, *http.Request) {})
	s := p.with("CODEGEN_STAGE=prod").
		serve(t, "--data", p.newStore(t), "--alert-webhook-file", writeFile(t, url+"\n"))
	rule := s.NewRule(t, 1, apitest.Strict)
	s.take(t, rule, 1, 8)
	bodies.Await(t, `{"stage":"prod","alerts":[{"kind":"warning"`)

	// This alert has to wait for the interval between posts.
	s.take(t, rule, 9, 9)
	s.stop(t)
	if !strings.Contains(bodies.String(), `"kind":"exhausted"`) {
		t.Errorf("the webhook got only %s", bodies)
	}
}

func testStalledWebhookDelaysNoCaller(t *testing.T, p program) {
	url, bodies := webhook(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s := p.with("CODEGEN_ALERT_WEBHOOK="+url).serve(t, "--data", p.newStore(t))
	rule := s.NewRule(t, 1, apitest.Strict)
	// Half of the time that a post may take.
	s.Client.Timeout = 5 * time.Second
	s.take(t, rule, 1, 8)
	bodies.Await(t, "warning")
	s.take(t, rule, 9, 9)

	s.stop(t)
	dropped := s.log.Lines(t, "alerts dropped")
	if len(dropped) != 1 || dropped[0]["count"] != 2.0 || strings.Contains(s.log.String(), "t0ken") {
		t.Errorf("want two alerts dropped, and no token, in:\n%s", s.log)
	}
}

func testBadAlertFlags(t *testing.T, p program) {
	// No store can open here, so that a missing check cannot start a server.
	file := writeFile(t, "\n")
	p.refuses(t, "--alert-webhook-file: the webhook must be a URL", "--data", file, "--alert-webhook-file", file)
	p.refuses(t, "must name a file", "--data", file, "--alert-webhook-file", file+".missing")
	p.with("CODEGEN_ALERT_WEBHOOK=http://hooks.invalid/").refuses(t, "https://", "--data", file)
}
