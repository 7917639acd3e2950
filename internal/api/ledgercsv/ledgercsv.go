// Package ledgercsv writes ledger entries for a spreadsheet to open.
package ledgercsv

import (
	"encoding/csv"
	"encoding/json/v2"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/codegen/codegen/pkg/codegen"
)

const (
	// Without the byte order mark, Excel reads UTF-8 in the system's code page.
	header = "\uFEFFresetKey,counterId,kind,first,last,code,time,version,idempotencyKey," +
		"bizParams,by,reason,voidedTime,voidedBy,voidedReason\r\n"
	// textMark makes a spreadsheet keep a cell as text, and does not show.
	textMark = "\t"
	// From 12 digits Excel shows a number rounded, and saves it so.
	largestPlainNumber = 99_999_999_999
)

// formulaInside finds where a formula would begin if the spreadsheet splits at
// semicolons, as it does in much of Europe, and so misses the cell's quotes.
var formulaInside = regexp.MustCompile(`([;\n\r\t])([ "]*[-=+@])`)

// Writer streams entries as CSV.
type Writer struct{ rows *csv.Writer }

// NewWriter writes the header.
func NewWriter(out io.Writer) (*Writer, error) {
	rows := csv.NewWriter(out)
	rows.UseCRLF = true
	_, err := io.WriteString(out, header)
	return &Writer{rows}, err
}

// Write adds the entries of one period, and flushes them.
func (w *Writer) Write(resetKey string, entries []codegen.LedgerEntry) error {
	for _, entry := range entries {
		var params []byte
		if len(entry.BizParams) > 0 {
			var err error
			if params, err = json.Marshal(entry.BizParams, json.Deterministic(true)); err != nil {
				return err
			}
		}
		var voided codegen.Voiding
		if entry.Voided != nil {
			voided = *entry.Voided
		}
		version := ""
		if entry.Version != 0 {
			version = number(entry.Version)
		}
		err := w.rows.Write([]string{
			text(resetKey), text(entry.CounterID), string(entry.Kind), number(entry.First), number(entry.Last),
			text(entry.Code), instant(entry.Time), version, text(entry.IdempotencyKey), text(string(params)),
			text(entry.By), text(entry.Reason), instant(voided.Time), text(voided.By), text(voided.Reason),
		})
		if err != nil {
			return err
		}
	}
	w.rows.Flush()
	return w.rows.Error()
}

// text marks every value, since what passes for a date or a number depends on
// the reader's language.
func text(value string) string {
	if value == "" {
		return ""
	}
	if strings.ContainsAny(value, ";\n\r\t") {
		value = formulaInside.ReplaceAllString(value, "$1'$2")
	}
	return textMark + value
}

func number(value codegen.Int) string {
	digits := strconv.FormatInt(int64(value), 10)
	if value > largestPlainNumber {
		return text(digits)
	}
	return digits
}

func instant(milliseconds codegen.Int) string {
	if milliseconds == 0 {
		return ""
	}
	return text(time.UnixMilli(int64(milliseconds)).UTC().Format("2006-01-02T15:04:05.000Z"))
}
