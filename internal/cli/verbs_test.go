package cli

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/cli/terminal"
	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

func TestAnInvoicesLife(t *testing.T) {
	c := newShell(t, "")
	c.run(exitOK, "rules apply -").says("created INVOICE")
	c.run(exitOK, "preview INVOICE --date 2026-07-15").is("INV-2026-00001\n")
	for range 2 {
		c.run(exitOK, "generate invoice -n 2 --key order-17 --date 2026-07-15").is("INV-2026-00001\nINV-2026-00002\n")
	}
	c.run(exitRefused, "generate INVOICE --key order-17 --date 2026-07-15").says("15 CODE_GEN_KEY_REUSED")
	c.run(exitAnswerNo, "lookup INVOICE order-18 --json").is("null\n")
	c.run(exitOK, "advance INVOICE 0042 --date 2026-07-15 --reason paper")
	c.run(exitOK, "generate INVOICE --date 2026-07-15 --key order-18").is("INV-2026-00042\n")
	c.run(exitOK, "generate INVOICE --date 2025-07-15 --json").says(`"INV-2025-00001"`)
	c.run(exitOK, "void INVOICE INV-2026-00042 --reason cancelled")
	c.run(exitOK, "lookup INVOICE order-18").says("INV-2026-00042 has been voided")

	c.run(exitOK, "parse INVOICE INV-2026-00042").says("number 42 period 2026")
	c.run(exitAnswerNo, "parse INVOICE INV-2026-42 --json").says(`"valid": false`, "length")
	c.run(exitOK, "ledger INVOICE --code INV-2026-00042").says("42 voided INV-2026-00042", "order-18", "cancelled")
	c.run(exitOK, "ledger INVOICE --number 0042").says("42 voided")
	c.run(exitOK, "ledger INVOICE --code INV-2026-00010").says("skipped", "paper")
	c.run(exitAnswerNo, "ledger INVOICE --code INV-2026-00043").says("no record")
	c.run(exitAnswerNo, "ledger INVOICE --code INV-2030-00001").says("no record")
	c.run(exitOK, "counters INVOICE").says("1 42 99999 0.0% 2025")
	c.run(exitOK, "audit INVOICE").says("1 1 1 0 0 0 0 2026", "1 42 3 0 1 39 0")
	c.run(exitFailed, "audit INVOICE 2062").says("it has 2026, 2025")
	c.run(exitFailed, "audit INVOICE --counter nowhere").says("no counter")
	c.run(exitOK, "__complete audit INVOICE", "").says("2026 2025")
	c.run(exitOK, "__complete generate inv").says("INVOICE 发票")

	c.run(exitOK, "rules list").says("1 INVOICE 发票 lock enabled 1")
	c.run(exitOK, "rules delete INVOICE").says("id was 1")
	c.run(exitOK, "rules history --id 1").says("created", "deleted")
	c.run(exitRefused, "generate INVOICE").says("9 CODE_RULE_NOT_EXISTS")
	c.run(exitOK, "ledger INVOICE 2026 --number 42").says("INV-2026-00042")
}

func TestMistakesTakeNoNumber(t *testing.T) {
	c := newShell(t, "")
	c.run(exitOK, "rules apply -")
	c.run(exitFailed, "generate").says("RULE is missing")
	c.run(exitFailed, "generate INVOICE 5").says("one argument too many")
	c.run(exitFailed, "generate INVOICE --key", "").says("--key is empty")
	c.run(exitFailed, "generate INVOICE -p shop").says("NAME=VALUE")
	c.run(exitFailed, "advance INVOICE 50").says("--reason")
	c.run(exitFailed, "rules aply").says("unknown command")
	c.run(exitOK, "counters INVOICE --json").is("[]\n")
}

func TestLedgerTellsACodeFromAnotherWithItsNumber(t *testing.T) {
	c := newShell(t, "")
	c.run(exitOK, "rules apply", c.file("r.yaml", strings.Replace(invoiceYAML, "yyyy", "yyyyMM", 1)))
	c.run(exitOK, "generate INVOICE --date 2026-07-15")
	c.run(exitAnswerNo, "ledger INVOICE --code INV-202608-00001").says("INV-202607-00001", "never issued")
}

// forgetful hides the ledger's pages, as if they had been deleted.
type forgetful struct {
	codegen.Store
	hide *atomic.Bool
}

func (f forgetful) Query(ctx context.Context, query driver.Query) ([]driver.Record, bool, error) {
	if f.hide.Load() && strings.HasPrefix(query.Partition, keyspace.Ledgers) {
		return nil, false, nil
	}
	return f.Store.Query(ctx, query)
}

func TestAuditNamesWhatIsMissing(t *testing.T) {
	var hide atomic.Bool
	c := newShell(t, "", func(store codegen.Store) codegen.Store { return forgetful{store, &hide} })
	c.run(exitOK, "rules apply -")
	for range 100 {
		c.run(exitOK, "generate INVOICE --date 2026-07-15")
	}
	c.run(exitOK, "audit INVOICE 2026")
	hide.Store(true)
	c.run(exitAnswerNo, "audit INVOICE 2026").says("does not account for", ": 1 to ")
}

func TestExportIsWholeOrAbsent(t *testing.T) {
	c := newShell(t, "")
	c.run(exitOK, "rules apply -")
	c.run(exitOK, "generate INVOICE -n 6000 --date 2026-07-15")
	if lines := c.run(exitOK, "ledger INVOICE --json").stdout; strings.Count(lines, `{"resetKey":"2026"`) != 6000 {
		t.Errorf("got %d lines, want 6000", strings.Count(lines, "\n"))
	}
	path := filepath.Join(t.TempDir(), "ledger.csv")
	c.run(exitOK, "ledger INVOICE -o", path).is("")

	c.intercept.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Get("cursor") == "" {
			return false
		}
		http.Error(w, `{"code":403,"msg":"no longer allowed"}`, http.StatusForbidden)
		return true
	}))
	c.run(exitDenied, "ledger INVOICE -o", path)
	content, err := os.ReadFile(path)
	left, _ := os.ReadDir(filepath.Dir(path))
	if err != nil || strings.Count(string(content), "\tINV-2026-") != 6000 || len(left) != 1 {
		t.Errorf("a failed export left %v, with %d lines: %v", left, strings.Count(string(content), "\n"), err)
	}
}

func TestStoredTextStaysText(t *testing.T) {
	c := newShell(t, "")
	c.run(exitOK, "rules apply", c.file("r.yaml", invoiceYAML+`remark: "one\nFORGED\u0085"`))
	c.run(exitOK, "rules apply", c.file("r.yaml", invoiceYAML+`remark: "two\nFORGED\u2028"`))
	for _, out := range []printed{
		c.run(exitOK, "rules get INVOICE"),
		c.run(exitOK, "rules get INVOICE --json"),
		c.run(exitOK, "rules history INVOICE"),
		c.run(exitFailed, "rules apply", c.file("r.yaml", invoiceYAML+`"\e[2JFORGED": 1`)),
	} {
		all := out.stdout + out.stderr
		obeyed := strings.ContainsFunc(strings.ReplaceAll(all, "\n", ""), terminal.IsControl)
		if !strings.Contains(all, "FORGED") || strings.Contains(all, "\nFORGED") || obeyed {
			t.Errorf("printed %q", all)
		}
	}
}
