package cli

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/envname"
)

// firstMatch runs a verb until the test ends, and matches the lines that it prints.
func firstMatch(t *testing.T, pattern string, args ...string) []string {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	printed, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- Run(ctx, args, nil, stdout, t.Output())
	}()
	t.Cleanup(func() {
		stop()
		if <-status != 0 {
			t.Errorf("%s did not stop cleanly", args[0])
		}
	})
	defer printed.Close()
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(lines.Text()); match != nil {
			return match
		}
	}
	t.Fatalf("%s printed no line like %s", args[0], pattern)
	return nil
}

func expectPage(t *testing.T, url, token string, status int, mention string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status || !strings.Contains(string(body), mention) {
		t.Errorf("%s: got %d %.200s (%v), want %d and %q", url, response.StatusCode, body, err, status, mention)
	}
}

func TestConsoleAdmitsOnlyItsOwnLink(t *testing.T) {
	c := newShell(t, "s3cret")
	t.Setenv(envname.Token, "s3cret")
	c.run(0, "rules apply", c.file("rule.yaml", invoiceYAML))
	start := func() (url, token string) {
		link := firstMatch(t, `^(http://.*)/#token=(.*)$`, "console", "--tenant", "acme")
		if !strings.HasPrefix(link[1], "http://127.0.0.1:") || len(link[2]) < 26 {
			t.Fatalf("want loopback and 128 bits in %s", link[0])
		}
		return link[1], link[2]
	}
	url, token := start()
	_, otherToken := start()
	expectPage(t, url+"/", "", 200, "<html")
	expectPage(t, url+"/console/config.json", token, 200, `"auth":"token","tenant":"acme"`)
	expectPage(t, url+wire.ListRulesPath, token, 200, "INVOICE")
	for _, wrong := range []string{"", "s3cret", otherToken} {
		expectPage(t, url+wire.ListRulesPath, wrong, 401, "token")
	}
	c.run(1, "console --port", url[strings.LastIndex(url, ":")+1:]).says("choose another port")
}

func TestServePrintsTheConsoleAndGuardsIt(t *testing.T) {
	t.Setenv(envname.Token, "s3cret")
	url := firstMatch(t, `^Console: (http://.*)/$`,
		"serve", "--addr", "127.0.0.1:0", "--data", newStore(t), "--time-zone", "UTC")[1]
	expectPage(t, url+"/", "", 200, "<html")
	expectPage(t, url+"/console/config.json", "", 401, "token")
	expectPage(t, url+"/console/config.json", "s3cret", 200, `{"endpoint":"`+url+`","auth":"token","tenant":""}`)
}
