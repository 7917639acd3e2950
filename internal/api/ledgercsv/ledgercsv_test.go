package ledgercsv

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/codegen/codegen/pkg/codegen"
)

func export(t *testing.T, entries ...codegen.LedgerEntry) string {
	t.Helper()
	var out strings.Builder
	writer, err := NewWriter(&out)
	if err == nil {
		err = writer.Write("202607", entries)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryTextCellIsMarked(t *testing.T) {
	values := []string{"=1+1", "+1", "-1", "@SUM(1)", "0042", "1E5", "2026-07-15", "12345678901234567890", `发票, "甲"`}
	for _, value := range values {
		voided := &codegen.Voiding{By: value, Reason: value}
		file := export(t, codegen.LedgerEntry{
			CounterID: value, Code: value, IdempotencyKey: value, By: value, Reason: value, Voided: voided,
		})
		rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
		if err != nil || rows[0][0] != "\uFEFFresetKey" {
			t.Fatalf("%q: %v", file, err)
		}
		for _, column := range []int{1, 5, 8, 10, 11, 13, 14} {
			if rows[1][column] != "\t"+value {
				t.Errorf("%s is %q, want %q after a tab", rows[0][column], rows[1][column], value)
			}
		}
	}
}

func TestLongNumbersAreText(t *testing.T) {
	file := export(t, codegen.LedgerEntry{First: 99_999_999_999, Last: 100_000_000_000})
	if !strings.Contains(file, ",99999999999,\"\t100000000000\",") {
		t.Errorf("got %q", file)
	}
}

func TestNoFormulaBeginsAfterASemicolonOrLineBreak(t *testing.T) {
	if file := export(t, codegen.LedgerEntry{Reason: "a;=1+1\n@b; c"}); !strings.Contains(file, "a;'=1+1\r\n'@b; c") {
		t.Errorf("got %q", file)
	}
}
