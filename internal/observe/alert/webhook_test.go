package alert

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codegen/codegen/pkg/codegen"
)

const robotPath = "/robot/send?access_token=t0ken"

var warning = codegen.Alert{
	Kind:      codegen.AlertWarning,
	Tenant:    "acme",
	RuleCode:  "ORDER",
	ResetKey:  "2026",
	CounterID: "SH",
	Used:      80,
	Size:      100,
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func send(t *testing.T, setting string, alerts ...codegen.Alert) error {
	t.Helper()
	webhook, err := ParseWebhook(setting)
	if err != nil {
		t.Fatal(err)
	}
	return webhook.Send(t.Context(), "prod", alerts)
}

func TestParseWebhook(t *testing.T) {
	for setting, valid := range map[string]bool{
		"https://hooks.invalid/t0ken":                        true,
		"\uFEFF https://hooks.invalid/t0ken\r\n":             true,
		`{"url":"https://hooks.invalid/t0ken","secret":"S"}`: true,
		"http://localhost:1/t0ken":                           true,
		"http://[::1]:1/t0ken":                               true,
		"":                                                   false,
		"hooks.invalid/t0ken":                                false,
		"http://hooks.invalid/t0ken":                         false,
		"http://127.0.0.1.invalid/t0ken":                     false,
		"http://localhost@hooks.invalid/t0ken":               false,
		"ftp://localhost/t0ken":                              false,
		"https://hooks.invalid/%zz/t0ken":                    false,
		`{"url":"https://hooks.invalid/","sekret":"t0ken"}`:  false,
		`{"secret":"t0ken"}`:                                 false,
	} {
		if _, err := ParseWebhook(setting); (err == nil) != valid || strings.Contains(fmt.Sprint(err), "t0ken") {
			t.Errorf("%q: got %v", setting, err)
		}
	}
}

func TestPlainWebhook(t *testing.T) {
	got := make(chan string, 1)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, password, _ := r.BasicAuth()
		got <- fmt.Sprintf("%s %s %s %s %s", r.Method, r.URL, password, r.Header.Get("Content-Type"), body)
		w.WriteHeader(http.StatusNoContent)
	})
	if err := send(t, strings.Replace(address, "//", "//ops:pass@", 1)+"/hook?a=b", warning); err != nil {
		t.Fatal(err)
	}
	const want = `POST /hook?a=b pass application/json {"stage":"prod","alerts":[` +
		`{"kind":"warning","tenant":"acme","ruleCode":"ORDER","resetKey":"2026",` +
		`"counterId":"SH","used":80,"size":100}]}`
	if got := <-got; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSignature(t *testing.T) {
	// printf '1784077200000\nSEC1' | openssl dgst -sha256 -hmac SEC1 -binary | base64
	const want = "jhtVNjAbeVGn7syQ8Au1EJxuj6wuok/POJ+f4MwmonE="
	got := signed(url.URL{RawQuery: "access_token=t0ken&sign=old"}, "SEC1", time.UnixMilli(1784077200000)).Query()
	if !slices.Equal(got["sign"], []string{want}) || got.Get("timestamp") != "1784077200000" ||
		got.Get("access_token") != "t0ken" {
		t.Errorf("got %v, want the signature %s", got, want)
	}
}

func TestRobotGetsABurstAsOneBoundedText(t *testing.T) {
	bodies := make(chan []byte, 1)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		millis, _ := strconv.ParseInt(r.URL.Query().Get("timestamp"), 10, 64)
		if time.Since(time.UnixMilli(millis)).Abs() > time.Minute || r.URL.Query().Get("sign") == "" {
			t.Errorf("%s is not signed now", r.URL)
		}
		body, _ := io.ReadAll(r.Body)
		bodies <- body
		fmt.Fprint(w, `{"errcode":0,"errmsg":"ok"}`)
	})
	exhausted := codegen.Alert{
		Kind:      codegen.AlertExhausted,
		RuleCode:  "单",
		ResetKey:  "GLOBAL",
		CounterID: "[a](b)\"\nWARNING: x",
		Used:      9,
		Size:      9,
	}
	alerts := append(slices.Repeat([]codegen.Alert{warning}, 999), exhausted)
	err := send(t, `{"url":"`+address+robotPath+`","secret":"SEC1"}`, alerts...)
	if err != nil {
		t.Fatal(err)
	}

	var message struct {
		Type string            `json:"msgtype"`
		Text map[string]string `json:"text"`
	}
	body := <-bodies
	err = json.Unmarshal(body, &message, json.RejectUnknownMembers(true))
	if err != nil || message.Type != "text" || len(body) > 20_000 {
		t.Fatalf("got %d bytes of %.200s (%v)", len(body), body, err)
	}
	lines := strings.Split(message.Text["content"], "\n")
	want := []string{
		"codegen prod: counter alerts",
		`EXHAUSTED: rule "单", counter "[a](b)\"\nWARNING: x", period GLOBAL: 9 of 9 numbers used`,
		`WARNING: rule "ORDER", tenant "acme", counter "SH", period 2026: 80 of 100 numbers used`,
		fmt.Sprintf("and %d more, which are in the log", 1000-(len(lines)-2)),
	}
	if got := append(slices.Clone(lines[:3]), lines[len(lines)-1]); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFailuresAreReportedWithoutTheToken(t *testing.T) {
	var redirected atomic.Bool
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { redirected.Store(true) })
	for mention, handler := range map[string]http.HandlerFunc{
		"errcode 310000": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"errcode":310000,"errmsg":%q}`, r.URL)
		},
		"HTTP 500": func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.URL.String(), 500) },
		"HTTP 307": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere+robotPath, http.StatusTemporaryRedirect)
		},
		"has no errcode": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{}`) },
		"not from a DingTalk robot": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, strings.Repeat(" ", maxReplyBytes)+`{"errcode":0}`)
		},
		"no valid HTTP reply": func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				fmt.Fprintf(conn, "POST %s HTTP/1.1\r\n\r\n", r.URL)
				_ = conn.Close()
			}
		},
	} {
		err := send(t, serve(t, handler)+robotPath, warning)
		if err == nil || !strings.Contains(err.Error(), mention) || strings.Contains(err.Error(), "t0ken") {
			t.Errorf("got %v, want %q", err, mention)
		}
	}
	if redirected.Load() {
		t.Error("a redirect was followed")
	}

	selfSigned := httptest.NewTLSServer(http.NotFoundHandler())
	defer selfSigned.Close()
	err := send(t, selfSigned.URL+robotPath, warning)
	if err == nil || !strings.Contains(err.Error(), "certificate") || strings.Contains(err.Error(), "t0ken") {
		t.Errorf("got %v, want the certificate refused", err)
	}
}

func TestSilentWebhookTimesOut(t *testing.T) {
	webhook, err := ParseWebhook(serve(t, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := webhook.Send(ctx, "prod", []codegen.Alert{warning}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
