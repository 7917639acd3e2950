package cli

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

const invoiceYAML = `ruleCode: INVOICE
ruleName: 发票
seqStrategy: LOCK
separator: "-"
segments:
  - {type: PREFIX, value: INV}
  - {type: DATE, format: yyyy}
  - {type: SEQUENCE, resetBy: year, paddingLen: 5}
`

// shell runs command lines against a real server on the embedded store.
type shell struct {
	*testing.T
	// intercept, if set, sees each request first, and returns true if it has answered.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
	generator *codegen.Generator
}

func newShell(t *testing.T, token string, wrap ...func(codegen.Store) codegen.Store) *shell {
	t.Helper()
	file, err := boltstore.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	var store codegen.Store = file
	for _, wrapper := range wrap {
		store = wrapper(store)
	}
	c := &shell{T: t}
	if c.generator, err = codegen.New(store, codegen.Options{TimeZone: "Asia/Shanghai"}); err != nil {
		t.Fatal(err)
	}
	routes := api.New(c.generator, slog.New(slog.DiscardHandler), api.RightGenerate, api.RightManage)
	handler := server.NewHandler(routes, token)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := c.intercept.Load(); intercept == nil || !(*intercept)(w, r) {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(service.Close)
	t.Setenv(envname.Endpoint, service.URL)
	t.Setenv(envname.Token, "")
	t.Setenv(envname.Tenant, "")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	return c
}

// newStore returns a directory that serve accepts, and keeps its mark out of the user's home.
func newStore(t *testing.T) string {
	t.Helper()
	t.Setenv(envname.MarkDir, t.TempDir())
	data := t.TempDir()
	(&shell{T: t}).run(0, "init --data", data)
	return data
}

type printed struct {
	*testing.T
	stdout, stderr string
}

// run splits the line at spaces, and adds the further arguments as they are.
func (c *shell) run(status int, line string, more ...string) printed {
	c.Helper()
	var stdout, stderr strings.Builder
	got := Run(c.Context(), append(strings.Fields(line), more...), strings.NewReader(invoiceYAML), &stdout, &stderr)
	if got != status {
		c.Fatalf("codegen %s %q: exit status %d, want %d\n%s%s", line, more, got, status, &stdout, &stderr)
	}
	return printed{c.T, stdout.String(), stderr.String()}
}

func (c *shell) file(name, content string) string {
	c.Helper()
	path := filepath.Join(c.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		c.Fatal(err)
	}
	return path
}

func (p printed) is(stdout string) {
	p.Helper()
	if p.stdout != stdout {
		p.Errorf("printed %q, want %q", p.stdout, stdout)
	}
}

// says looks on both streams, and takes any run of white space for one space.
func (p printed) says(parts ...string) {
	p.Helper()
	all := strings.Join(strings.Fields(p.stdout+p.stderr), " ")
	for _, part := range parts {
		if !strings.Contains(all, part) {
			p.Errorf("%q is not in\n%s%s", part, p.stdout, p.stderr)
		}
	}
}
