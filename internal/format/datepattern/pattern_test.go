package datepattern_test

import (
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/format/datepattern"
)

func format(t *testing.T, layout string, at time.Time) string {
	t.Helper()
	pattern, err := datepattern.Parse(layout)
	if err != nil {
		t.Fatalf("%s: %v", layout, err)
	}
	return string(pattern.Append(nil, datepattern.Moment{Time: at}))
}

// The table was printed by Java 17 in the en-GB locale.
func TestPrintsAsJavaDoes(t *testing.T) {
	table, err := os.ReadFile("testdata/java-dates.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	if len(rows) < 700 {
		t.Fatalf("the table has only %d rows", len(rows))
	}
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		at, err := time.Parse(time.RFC3339, cells[1])
		if err != nil {
			t.Fatal(err)
		}
		zone, err := time.LoadLocation(cells[2])
		if err != nil {
			t.Fatal(err)
		}
		if got := format(t, cells[0], at.In(zone)); got != cells[3] {
			t.Errorf("%q printed %q", row, got)
		}
	}
}

func TestRarerStyles(t *testing.T) {
	at := time.Date(2026, time.January, 5, 3, 4, 5, 67e6, time.UTC)
	for layout, want := range map[string]string{
		"y yyy yyyyy u YYY": "2026 2026 02026 2026 2026",
		"w ww D DD DDD":     "2 02 5 05 005",
		"MMM MMMM MMMMM":    "Jan January J",
		"QQQ QQQQ QQQQQ":    "Q1 1st quarter 1",
		"H m s S SS SSSSS":  "3 4 5 0 06 06700",
		"'' 'a''b' '''a'":   "' a'b 'a",
	} {
		if got := format(t, layout, at); got != want {
			t.Errorf("%q printed %q; want %q", layout, got, want)
		}
	}
}

func TestFiscalYears(t *testing.T) {
	pattern, err := datepattern.ParseFiscal("ssss-ee")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		fiscalMonth, month time.Month
		want               string
	}{
		{time.January, time.January, "2026-26"},
		{time.January, time.December, "2026-26"},
		{time.April, time.March, "2025-26"},
		{time.April, time.April, "2026-27"},
		{time.December, time.December, "2026-27"},
	} {
		wall := time.Date(2026, test.month, 1, 0, 0, 0, 0, time.UTC)
		at := datepattern.Moment{Time: wall, FiscalMonth: test.fiscalMonth}
		if got := string(pattern.Append(nil, at)); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	for layout, mention := range map[string]string{
		"yyyyMMddhh":     "use H",
		"FYyy":           "single quotes",
		"yyyy'Q":         "not closed",
		"ddd":            "at most 2",
		"[yyyy]":         "reserved",
		"YYYYMMdd":       "use yyyyMMdd",
		"yyyyMMDD":       "use yyyyMMdd",
		"yyyymmdd":       "use yyyyMMdd",
		"YYYYMMDD":       "use yyyyMMdd",
		"YYYY-mm-DD":     "use yyyy-MM-dd",
		"ddmmyy":         "use ddMMyy",
		"yyyymmddHHmm":   "use yyyyMMddHHmm",
		"yyyyMMddHHMMSS": "use yyyyMMddHHmmss",
		"yy'Y'ww":        "use YY'Y'ww",
	} {
		pattern, err := datepattern.Parse(layout)
		if err == nil {
			err = datepattern.CheckLetterCase(layout, pattern, pattern.Fields())
		}
		if err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("%s: got %v; want a message with %q", layout, err, mention)
		}
	}
}

func TestUnusualButSoundFormatsPass(t *testing.T) {
	for _, layout := range []string{
		"YYYYww", "yyDDD", "yyDDDHHmm", "HHmmddMMyy", "mmss", "yyyyMMddHHmmssSSS", "HHddMMyyyy",
	} {
		pattern, err := datepattern.Parse(layout)
		if err == nil {
			err = datepattern.CheckLetterCase(layout, pattern, pattern.Fields())
		}
		if err != nil {
			t.Errorf("%s: %v", layout, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, layout := range []string{
		"yyyyMMdd", "YYYY'W'ww", "yy''MM", "yyyy年M月d日", "QQQQ MMMM SSSSSSSSS", "'", "YYYYmmDD", "ss-ee",
	} {
		f.Add(layout, uint32(1e9))
	}
	f.Fuzz(func(t *testing.T, layout string, seconds uint32) {
		wall := time.Date(datepattern.FirstYear, 1, 1, 0, 0, int(seconds%3e9), 0, time.UTC)
		at := datepattern.Moment{Time: wall, FiscalMonth: time.April}
		if fiscal, err := datepattern.ParseFiscal(layout); err == nil && len(fiscal.Append(nil, at)) > len(layout) {
			t.Fatalf("%q printed %q as a fiscal year", layout, fiscal.Append(nil, at))
		}
		pattern, err := datepattern.Parse(layout)
		if err != nil || !utf8.ValidString(layout) {
			return
		}
		if text := pattern.Append(nil, at); !utf8.Valid(text) || len(text) == 0 && layout != "" {
			t.Fatalf("%q printed %q", layout, text)
		}
		padded, err := datepattern.Parse(pattern.FixedWidth(layout))
		if err != nil || padded.Fields() != pattern.Fields() {
			t.Fatalf("%q was padded to %q: %v", layout, pattern.FixedWidth(layout), err)
		}
		err = datepattern.CheckLetterCase(layout, pattern, pattern.Fields())
		if err != nil && !strings.Contains(err.Error(), "; use ") {
			t.Fatalf("%q: no suggestion in %v", layout, err)
		}
	})
}
