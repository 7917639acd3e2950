package javaimport

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// row is one row of a table, or one segment of a rule. NULL cells are absent.
type row struct {
	table *table
	line  int
	// within is put before a cell's name in findings.
	within string
	cells  map[string]string
	bad    bool
}

func (r *row) place() Place { return Place{r.table.file, r.line} }

func (r *row) refuse(column, format string, args ...any) {
	r.bad = true
	r.table.report.problem(r.place(), "%s%s %s", r.within, column, fmt.Sprintf(format, args...))
}

func (r *row) note(column, format string, args ...any) {
	r.table.report.note(r.place(), "%s%s %s", r.within, column, fmt.Sprintf(format, args...))
}

func (r *row) word(column string) string { return strings.TrimSpace(r.cells[column]) }

const exportAgain = "export the table again, and do not save it from a spreadsheet"

var (
	// wholeNumber allows 42.0 and 42.00, but not 42.000, which may mean 42000.
	wholeNumber = regexp.MustCompile(`^(-?\d+)(?:[.,]00?)?$`)
	scientific  = regexp.MustCompile(`^-?\d+(?:[.,]\d+)?[eE][+-]?\d+$`)
)

func (r *row) integer(column string) int64 {
	word := r.word(column)
	digits := wholeNumber.FindStringSubmatch(word)
	switch {
	case word == "":
		r.refuse(column, "is empty; it must be a whole number")
	case scientific.MatchString(word):
		r.refuse(column, "is %s, which may have lost digits; %s", quote(word), exportAgain)
	case digits == nil:
		r.refuse(column, "is %s; it must be a whole number, in plain digits with no separators", quote(word))
	default:
		number, err := strconv.ParseInt(digits[1], 10, 64)
		if err == nil {
			return number
		}
		r.refuse(column, "is %s, which is more than a BIGINT holds", quote(word))
	}
	return 0
}

func (r *row) integerOr(column string, fallback int64) int64 {
	if r.word(column) == "" {
		return fallback
	}
	return r.integer(column)
}

// spreadsheetDigits is how many a spreadsheet keeps. It writes zeros for the rest.
const spreadsheetDigits = 15

// exactInteger is [row.integer] for ids and counters. It also refuses a number that
// a spreadsheet seems to have rounded.
func (r *row) exactInteger(column string) int64 {
	number := r.integer(column)
	digits := strconv.FormatInt(number, 10)
	if r.table.isText && len(digits) > spreadsheetDigits && strings.Trim(digits[spreadsheetDigits:], "0") == "" {
		r.refuse(column, "is %s, which looks cut to %d digits; %s. If it is exact, export JSON",
			digits, spreadsheetDigits, exportAgain)
	}
	return number
}

// bitSpellings holds a TINYINT or BIT(1) as export tools write it, in lower case.
var bitSpellings = map[string]bool{
	"0": false, "0.0": false, "false": false,
	"\x00": false, `\0`: false, "b'0'": false, "0x00": false, "aa==": false, "base64:type16:aa==": false,
	"1": true, "1.0": true, "true": true,
	"\x01": true, "b'1'": true, "0x01": true, "aq==": true, "base64:type16:aq==": true,
}

func (r *row) bit(column string) bool {
	set, known := bitSpellings[strings.ToLower(r.word(column))]
	if !known {
		r.refuse(column, "is %s; it must be 0 or 1. Export a BIT column as %s+0", quote(r.word(column)), column)
	}
	return set
}

// timeLayouts all start with the year: 01/02/2026 could be either of two days.
var timeLayouts = []string{"2006-1-2 15:04:05", "2006-1-2T15:04:05", time.RFC3339, "2006-1-2 15:04", "2006-1-2"}

// epochMillis is 0 for a time that cannot be read, as no code depends on it.
func (r *row) epochMillis(column string, zone *time.Location) int64 {
	word := r.word(column)
	millis, err := strconv.ParseInt(word, 10, 64)
	if word == "" || err == nil && len(word) == len("1784080800000") {
		return millis
	}
	for _, layout := range timeLayouts {
		if moment, err := time.ParseInLocation(layout, strings.ReplaceAll(word, "/", "-"), zone); err == nil {
			return moment.UnixMilli()
		}
	}
	r.note(column, "is %s, not a time such as 2026-07-15 09:30:00, so the time of the import is recorded instead",
		quote(word))
	return 0
}
