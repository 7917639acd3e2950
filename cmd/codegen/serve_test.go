package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestServe(t *testing.T) {
	runEach(t, map[string]func(*testing.T, program){
		"Embedded":      testEmbedded,
		"DynamoDB":      testDynamoDB,
		"Samples":       testSamples,
		"Token":         testToken,
		"BadFlags":      testBadFlags,
		"SecondProcess": testSecondProcess,
		"Drain":         testDrain,
		"AlertLog":      testAlertsAreLoggedWithNoWebhook,
		"AlertDrain":    testAlertsAreSentBeforeStopping,
		"AlertStall":    testStalledWebhookDelaysNoCaller,
		"AlertFlags":    testBadAlertFlags,
		"Kill":          testKill,
	})
}

func testEmbedded(t *testing.T, p program) {
	s := p.with("TZ=Asia/Kolkata").serve(t, "--data", p.newStore(t))
	if !strings.Contains(s.banner, "Asia/Kolkata") {
		t.Errorf("%q does not name the machine's zone", s.banner)
	}
	s.Do(t, "GET /healthz", "").WantText(t, "ok\n")
	if rules := s.Do(t, apitest.ListRules, "").Data[[]any](t); rules == nil || len(rules) > 0 {
		t.Errorf("a new store lists %v, want []", rules)
	}
	apitest.Run(t, s.Target)
}

func testDynamoDB(t *testing.T, p program) {
	endpoint := dynamotest.Endpoint(t)
	table := dynamotest.TableName(t, endpoint)
	p.with("AWS_ENDPOINT_URL_DYNAMODB="+endpoint).refuses(t, table, "--table", table)

	first := p.serve(t, "--table", table, "--dynamodb-endpoint", endpoint)
	second := p.serve(t, "--table", table, "--dynamodb-endpoint", endpoint)
	rule := first.NewRule(t, 4, apitest.Strict)
	first.Do(t, apitest.Generate, rule.Request()).WantText(t, rule.Code+"0001")
	second.Do(t, apitest.Generate, rule.Request()).WantText(t, rule.Code+"0002")
}

func testSamples(t *testing.T, p program) {
	flags := []string{"--data", t.TempDir(), "--samples", "--time-zone", "Etc/GMT-14"}
	today := func() string { return time.Now().UTC().Add(14 * time.Hour).Format("20060102") }
	s := p.serve(t, flags...)
	s.line(t)
	line := s.line(t)
	curl := regexp.MustCompile(`^curl ` + s.URL + `(\S+) -d '(.+)'$`).FindStringSubmatch(line)
	if curl == nil {
		t.Fatalf("%q is not the curl line", line)
	}
	before, got, after := today(), s.Do(t, "POST "+curl[1], curl[2]).Body, today()
	if got != "ORD"+before+"0001" && got != "ORD"+after+"0001" {
		t.Errorf("the curl line gives %s, want ORD%s0001", got, after)
	}
	for code, want := range map[string]string{
		"INBOUND_CODE":  "CK202607150001",
		"DAILY_SERIAL":  "TS2026071500001",
		"GLOBAL_SERIAL": "X0001",
	} {
		s.Do(t, apitest.Generate, apitest.Rule{Code: code}.Request(`"bizDate":"2026-07-15"`)).WantText(t, want)
	}

	id := s.Do(t, apitest.GetRule+"?ruleCode=ORDER_CODE", "").Data[struct {
		ID int64 `json:"id"`
	}](t).ID
	s.Do(t, apitest.UpdateRule, fmt.Sprintf(`{"id":%d,"status":1}`, id)).Data[bool](t)
	s.kill()

	s = p.serve(t, flags...)
	s.Do(t, apitest.Generate, `{"ruleCode":"ORDER_CODE"}`).WantError(t, 409, codegen.ErrRuleDisabled)
	s.Do(t, apitest.Generate, `{"ruleCode":"GLOBAL_SERIAL"}`).WantText(t, "X0002")
}

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func testToken(t *testing.T, p program) {
	for _, s := range []*service{
		p.with("CODEGEN_TOKEN=s3cret").serve(t, "--samples", "--data", t.TempDir()),
		p.with("CODEGEN_TOKEN=other").serve(t, "--samples", "--data", t.TempDir(), "--token", "s3cret"),
		p.serve(t, "--samples", "--data", t.TempDir(), "--token-file", writeFile(t, "\uFEFFs3cret\r\n")),
	} {
		const request = `{"ruleCode":"GLOBAL_SERIAL"}`
		s.Do(t, apitest.Generate, request).WantError(t, 401, codegen.ErrUnauthorized)
		s.Do(t, apitest.Generate, request, "Authorization: Bearer s3cret").WantText(t, "X0001")
		printed := s.banner + s.line(t) + s.line(t)
		if strings.Contains(printed, "s3cret") || !strings.Contains(printed, "Bearer $CODEGEN_TOKEN") {
			t.Errorf("%q should ask for the token without showing it", printed)
		}
	}
}

func testBadFlags(t *testing.T, p program) {
	// No store can open here, so that a missing check cannot start a server.
	file := writeFile(t, " \n")
	p.refuses(t, file, "--data", file)
	p.refuses(t, "needs a token", "--data", file, "--addr", ":0")
	p.refuses(t, "HOST:PORT", "--data", file, "--addr", "8080")
	p.refuses(t, "--token must hold", "--data", file, "--token", "")
	p.refuses(t, "--token-file must hold", "--data", file, "--token-file", file)
	p.refuses(t, "--token-file", "--data", file, "--token-file", file+".missing")
	p.refuses(t, "exclude each other", "--data", file, "--token", "a", "--token-file", file)
	p.refuses(t, "needs --table", "--data", file, "--dynamodb-endpoint", dynamotest.Endpoint(t))
	p.refuses(t, "exclude each other",
		"--data", file, "--table", "codes", "--dynamodb-endpoint", dynamotest.Endpoint(t))
	p.refuses(t, "--time-zone", "--data", file, "--time-zone", "Beijing")
	p.refuses(t, "--time-zone", "--data", file, "--time-zone", "Local")
	p.refuses(t, "--time-zone", "--data", file, "--time-zone", "posix/UTC")
	p.with("TZ=CST-8").refuses(t, "give --time-zone", "--data", file)
	p.refuses(t, "--data DIR")
	p.refuses(t, "--help", "--port", "8080")
}

func testSecondProcess(t *testing.T, p program) {
	data := p.newStore(t)
	first := p.serve(t, "--data", data)
	p.refuses(t, "another process", "--data", data)
	p.refuses(t, "--addr", "--data", p.newStore(t), "--addr", strings.TrimPrefix(first.URL, "http://"))

	rule := first.NewRule(t, 4)
	first.Do(t, apitest.Generate, rule.Request()).WantText(t, rule.Code+"0001")
}

func testDrain(t *testing.T, p program) {
	for _, signal := range []os.Signal{syscall.SIGTERM, os.Interrupt} {
		s := p.serve(t, "--data", p.newStore(t))
		rule := s.NewRule(t, 4, apitest.Strict)
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		replies := bufio.NewReader(conn)

		// The server says 100 Continue once the handler is waiting for the body.
		fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n",
			apitest.Generate, len(rule.Request()))
		wantReply(t, replies, 100, "")
		if err := s.process.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		awaitRefusal(t, s)
		fmt.Fprint(conn, rule.Request())
		wantReply(t, replies, 200, rule.Code+"0001")
		if err := s.process.Wait(); err != nil {
			t.Errorf("after %v: %v", signal, err)
		}
	}
}

func wantReply(t *testing.T, replies *bufio.Reader, status int, body string) {
	t.Helper()
	response, err := http.ReadResponse(replies, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, err := io.ReadAll(response.Body); err != nil || response.StatusCode != status || string(got) != body {
		t.Fatalf("got %d %q, %v; want %d %q", response.StatusCode, got, err, status, body)
	}
}

func awaitRefusal(t *testing.T, s *service) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if _, err := s.Send(t.Context(), "GET /healthz", ""); err != nil {
			return
		}
	}
	t.Fatal("the server still takes new requests")
}
