package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/pkg/codegen"
)

// stoppedStore returns a directory whose one rule has issued one code.
func stoppedStore(t *testing.T, p program) (data string, rule apitest.Rule) {
	data = p.newStore(t)
	s := p.serve(t, "--data", data)
	defer s.kill()
	rule = s.NewRule(t, 4, apitest.Strict)
	s.Do(t, apitest.Generate, rule.Request()).WantText(t, rule.Code+"0001")
	return data, rule
}

func expectFiles(t *testing.T, directory string, want int) {
	t.Helper()
	if entries, err := os.ReadDir(directory); err != nil || len(entries) != want {
		t.Errorf("%s holds %v (%v), want %d files", directory, entries, err, want)
	}
}

func testBackupWhenStopped(t *testing.T, p program) {
	data, rule := stoppedStore(t, p)
	restored := t.TempDir()
	file := filepath.Join(restored, "codegen.db")
	before := readTree(t, data)
	p.succeeds(t, `"bytes"`, "backup", file, "--data", data, "--json")
	expectTree(t, data, before)
	expectFiles(t, restored, 1)
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("got %v, %v, want a file of mode 0600", info, err)
	}
	p.serve(t, "--data", restored).Do(t, apitest.Generate, rule.Request()).
		WantError(t, 503, codegen.ErrUnavailable, "codegen recover")
	p.serve(t, "--data", data).Do(t, apitest.Generate, rule.Request()).WantText(t, rule.Code+"0002")
}

func testBackupRefusals(t *testing.T, p program) {
	data, empty := p.newStore(t), t.TempDir()
	file := filepath.Join(empty, "backup.db")
	s := p.serve(t, "--data", data, "--token", "s3cret")
	p.fails(t, "UNAUTHORIZED", "backup", file, "--endpoint", s.URL)
	p.fails(t, "already exists", "backup", filepath.Join(data, "codegen.db"), "--endpoint", s.URL, "--token", "s3cret")
	p.fails(t, "without --data", "backup", file, "--data", data)
	p.fails(t, "holds no store", "backup", file, "--data", filepath.Join(empty, "absent"))
	p.fails(t, "exclude each other", "backup", file, "--data", data, "--endpoint", s.URL)

	endpoint, table := dynamotest.NewTable(t)
	onTable := p.serve(t, "--table", table, "--dynamodb-endpoint", endpoint)
	p.fails(t, "point-in-time recovery", "backup", file, "--endpoint", onTable.URL)
	p.fails(t, "point-in-time recovery", "backup", file, "--table", table)

	whole := s.Do(t, "GET /backup", "", "Authorization: Bearer s3cret").Body
	bodies := map[string]string{"cut short": whole[:len(whole)-1], "not a backup": "<html>Sign in</html>"}
	for mention, body := range bodies {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, body)
		}))
		p.fails(t, mention, "backup", file, "--endpoint", proxy.URL)
		proxy.Close()
	}
	expectFiles(t, empty, 0)
	p.with("CODEGEN_TOKEN=s3cret").succeeds(t, file, "backup", file, "--endpoint", s.URL)
}

func testRecoverRefusals(t *testing.T, p program) {
	data, rule := stoppedStore(t, p)
	stranger, strangersRule := stoppedStore(t, p)
	restored, empty := t.TempDir(), t.TempDir()
	p.succeeds(t, restored, "backup", filepath.Join(restored, "codegen.db"), "--data", data)

	p.fails(t, "--data DIR", "recover", "--margin", "5")
	p.fails(t, "margin", "recover", "--data", restored)
	p.fails(t, "--margin is", "recover", "--data", restored, "--margin", "0")
	p.fails(t, "--through is", "recover", "--data", restored, "--margin", "5", "--through", "15/07/2026")
	p.fails(t, "--through needs", "recover", "--data", restored, "--through", "2026-07-15")
	p.fails(t, "are the same", "recover", "--data", restored, "--from-data", restored+"/.")
	p.fails(t, "holds no store", "recover", "--data", empty, "--margin", "5")
	p.fails(t, "holds no store", "recover", "--data", restored, "--from-data", filepath.Join(empty, "absent"))
	expectFiles(t, empty, 0)
	endpoint := dynamotest.Endpoint(t)
	p.fails(t, "does not exist",
		"recover", "--table", dynamotest.TableName(t, endpoint), "--dynamodb-endpoint", endpoint, "--margin", "5")

	p.fails(t, "BAD_REQUEST", "recover", "--data", restored, "--from-data", stranger)
	p.serve(t, "--data", stranger).Do(t, apitest.Generate, strangersRule.Request()).
		WantText(t, strangersRule.Code+"0002")
	p.serve(t, "--data", restored).Do(t, apitest.Generate, rule.Request()).
		WantError(t, 503, codegen.ErrUnavailable, "codegen recover")
}
