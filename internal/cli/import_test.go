package cli

import (
	"bufio"
	"context"
	"encoding/json/v2"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	javaRules     = "javaimport/testdata/rules-batch.tsv"
	javaSequences = "javaimport/testdata/sequences-batch.tsv"
)

// cutOver is a `codegen serve` with no rules, in another zone than the Java service's.
type cutOver struct {
	*testing.T
	endpoint string
}

func startCutOver(t *testing.T) cutOver {
	t.Setenv(envname.Token, "")
	t.Setenv(envname.Tenant, "from-the-environment")
	args := []string{"serve", "--addr", "127.0.0.1:0", "--data", newStore(t), "--time-zone", "UTC"}
	ctx, stop := context.WithCancel(t.Context())
	announcements, stdout := io.Pipe()
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		defer stdout.Close()
		Run(ctx, args, nil, stdout, io.Discard)
	}()
	t.Cleanup(func() { stop(); <-stopped })
	line, err := bufio.NewReader(announcements).ReadString('\n')
	if err != nil {
		t.Fatal("the server did not start: ", err)
	}
	announcements.Close()
	return cutOver{t, regexp.MustCompile(`http://\S+`).FindString(line)}
}

// runImport takes the sample exports, unless the flags name others.
func (c cutOver) runImport(wantStatus int, want string, flags ...string) string {
	c.Helper()
	var output strings.Builder
	args := slices.Concat([]string{
		"import", "--endpoint", c.endpoint,
		"--rules", javaRules, "--sequences", javaSequences,
	}, flags)
	status := Run(c.Context(), args, nil, &output, &output)
	if status != wantStatus || !regexp.MustCompile("(?s)"+want).MatchString(output.String()) {
		c.Fatalf("%v: got status %d, want %d and %s in:\n%s", flags, status, wantStatus, want, &output)
	}
	return output.String()
}

func (c cutOver) tenant(name string) *client.Client {
	service, err := client.New(c.endpoint, client.Options{Tenant: name})
	if err != nil {
		c.Fatal(err)
	}
	return service
}

func (c cutOver) expectRules(tenant string, want int) {
	c.Helper()
	if rules, err := c.tenant(tenant).Rules(c.Context(), codegen.RuleFilter{}); err != nil || len(rules) != want {
		c.Errorf("tenant %q has %d rules (%v), want %d", tenant, len(rules), err, want)
	}
}

func (c cutOver) expectCode(ruleCode, bizDate, want string) {
	c.Helper()
	code, err := c.tenant("").Generate(c.Context(), codegen.Request{RuleCode: ruleCode, BizDate: bizDate})
	if code != want {
		c.Errorf("got %q (%v), want %s", code, err, want)
	}
}

func TestImportContinuesTheJavaServicesNumbering(t *testing.T) {
	c := startCutOver(t)
	service, flags := c.tenant(""), []string{"--time-zone", "Asia/Shanghai", "--default-tenant"}
	c.runImport(exitOK, "票-000042.*Rules to create: 3. Counters to raise: 4", append(flags, "--dry-run")...)
	c.expectRules("", 0)

	c.runImport(exitOK, "Rules created: 3. Counters raised: 4", flags...)
	c.expectRules("from-the-environment", 0)
	c.expectCode("INVOICE", "", "票-000042")
	c.expectCode("ORDER_CODE", "2026-07-15T16:30:00Z", "ORD202607161201")
	c.expectCode("ORDER_CODE", "2026-07-17", "ORD202607170001")
	_, err := service.Generate(t.Context(), codegen.Request{RuleCode: "OLD_STOCK_IN"})
	if !errors.Is(err, codegen.ErrRuleNotFound) {
		t.Errorf("the deleted rule gave %v", err)
	}

	c.runImport(exitOK, "Rules created: 0. Counters raised: 0", flags...)
	c.expectCode("INVOICE", "", "票-000043")
	rule, err := service.Rule(t.Context(), 194501234567890127)
	if rule.RuleName != "发票" || rule.Version != 1 || rule.CreateTime != 1784167200000 {
		t.Errorf("by its Java id, the rule is %+v (%v)", rule, err)
	}
	for ruleCode, period := range map[string]struct {
		resetKey string
		issued   codegen.Int
	}{"INVOICE": {"GLOBAL", 43}, "ORDER_CODE": {"20260715", 300}, "OLD_STOCK_IN": {"202607", 12}} {
		audit, err := service.Audit(t.Context(), ruleCode, period.resetKey, "")
		if want := (codegen.Tally{First: 1, Last: period.issued, Issued: period.issued}); audit.Tally != want {
			t.Errorf("%s: the audit is %+v (%v), want %+v", ruleCode, audit.Tally, err, want)
		}
	}
}

func TestImportAsksForTheZoneAndTheTenant(t *testing.T) {
	c := startCutOver(t)
	c.runImport(exitFailed, "give --time-zone", "--default-tenant")
	c.runImport(exitFailed, "unknown time zone", "--default-tenant", "--time-zone", "Local")
	c.runImport(exitFailed, "give either --tenant", "--time-zone", "UTC")
	c.runImport(exitFailed, "give either --tenant", "--time-zone", "UTC", "--tenant", "1", "--default-tenant")
	c.runImport(exitOK, "Rules created: 3", "--time-zone", "UTC", "--tenant", "1")
	c.expectRules("1", 2)
	c.expectRules("", 0)
}

func TestImportOfABadRowWritesNothing(t *testing.T) {
	c := startCutOver(t)
	export, err := os.ReadFile(javaRules)
	if err != nil {
		t.Fatal(err)
	}
	rules := filepath.Join(t.TempDir(), "rules.tsv")
	if err := os.WriteFile(rules, []byte(strings.Replace(string(export), "yyyyMMdd", "yyyy", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	flags := []string{"--time-zone", "UTC", "--default-tenant", "--rules", rules}
	c.runImport(exitFailed, `rules.tsv:2: error 14: .*"yyyyMMdd".*nothing was imported`, flags...)
	c.expectRules("", 0)

	var report importReport
	output := c.runImport(exitOK, "",
		append(flags, "--allow-repeats", "ORDER_CODE", "--skip-rule", "INVOICE", "--json")...)
	err = json.Unmarshal([]byte(output), &report)
	if err != nil || report.Created != 2 || len(report.Notes) != 1 || report.Notes[0].Line != 4 {
		t.Errorf("got %s (%v)", output, err)
	}
}
