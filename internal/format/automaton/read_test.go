package automaton_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/format/automaton"
)

func TestReadSplitsACode(t *testing.T) {
	lowerCaseField := fieldOf(automaton.FieldSpec{Pattern: "[a-z]+", LetterCase: upper})
	for _, test := range []struct {
		language *automaton.Language
		code     string
		splits   string
		numbers  []int64
	}{
		{language(literal("INV"), date("yyyyMM"), number(4, 9999)), "INV2026070042", "INV|202607|0042", []int64{42}},
		{language(numberIn(lettered, 1, 297)), "B01", "B01", []int64{100}},
		// A field comes back as a value that its pattern accepts.
		{language(lowerCaseField, number(1, 9)), "SH7", "sh|7", []int64{7}},
		{language(field(`\d+`), number(0, 999)), "123", "12|3 1|23", []int64{3, 23}},
	} {
		var numbers []int64
		for _, reading := range readings(test.language, test.code) {
			numbers = append(numbers, reading.Number)
			if reading.Code != test.code {
				t.Errorf("%s was read as the code %s", test.code, reading.Code)
			}
		}
		slices.Sort(numbers)
		got := strings.Join(splits(test.language, test.code), " ")
		if got != test.splits || !slices.Equal(numbers, test.numbers) {
			t.Errorf("%s: got %s with numbers %v; want %s with %v", test.code, got, numbers, test.splits, test.numbers)
		}
	}
}

func TestReadSaysWhereACodeGoesWrong(t *testing.T) {
	l := language(literal("ID"), date("MM"), number(2, 99))
	l.Parts = slices.Insert(l.Parts, 2, automaton.Part{Token: automaton.Literal("-"), Segment: automaton.Separator})
	if got := splits(l, "ID07-42"); !slices.Equal(got, []string{"ID|07|42"}) {
		t.Errorf("got %q; want the segments without the separator", got)
	}
	for code, want := range map[string]automaton.Mismatch{
		"":         {Position: 0, Segment: 0},
		"IX07-42":  {Position: 1, Segment: 0},
		"ID13-42":  {Position: 3, Segment: 1},
		"ID07/42":  {Position: 4, Segment: automaton.Separator},
		"ID07-4":   {Position: 6, Segment: 2},
		"ID07-42!": {Position: 7, Segment: automaton.Separator},
	} {
		if got := l.Read(code, func(*automaton.Reading) bool { return true }); got == nil || *got != want {
			t.Errorf("%q: got %+v; want %+v", code, got, want)
		}
	}
}

func TestReadBoundsItsWork(t *testing.T) {
	// Forty characters can be shared among ten fields in over 200 million ways.
	l := language(slices.Repeat([]segment{field("a+")}, 10)...)
	code := strings.Repeat("a", 40)

	offers := 0
	l.Read(code, func(*automaton.Reading) bool {
		offers++
		return offers == 3
	})
	if offers != 3 {
		t.Errorf("made %d offers; want none after the third was accepted", offers)
	}
	if got := len(readings(l, code)); got != 2000 {
		t.Errorf("made %d offers; want it to stop at 2000", got)
	}
	// This would take minutes if each way were tried to its end.
	if holds(l, code+"b") {
		t.Error("read a code with a wrong last character")
	}
}

func TestDatesOfAReading(t *testing.T) {
	for _, test := range []struct{ name, resetKey, format, text, want string }{
		{"whole date", "yyyyMMdd", "yyyyMMdd", "20310228", "2031-02-28 00:00:00"},
		{"time of day", "", "HHmmssSSS", "093015250", "2026-07-15 09:30:15.25"},
		{"the next such day", "", "MMdd", "0229", "2028-02-29 00:00:00"},
		{"a past day if there is no other", "", "yyyy", "2001", "2001-01-01 00:00:00"},
		{"ISO week", "", "YYYYww", "203001", "2029-12-31 00:00:00"},
		{"another month", "yyyyMM", "yyyy", "2026", "2026-07-15 00:00:00, 2026-08-01 00:00:00"},
		{"another hour", "yyyyMMddHH", "yyMMdd", "260715", "2026-07-15 00:00:00, 2026-07-15 01:00:00"},
		{"no such day", "", "MMdd", "0230", ""},
		{"two different months", "", "MM-MMM", "01-Feb", ""},
		{"two different hours", "", "HH-HH", "01-02", ""},
	} {
		var dates []string
		for _, at := range readings(resetting(test.resetKey, date(test.format)), test.text)[0].Dates(today) {
			dates = append(dates, at.Format(time.DateTime+".999"))
		}
		if got := strings.Join(dates, ", "); got != test.want {
			t.Errorf("%s: got %q; want %q", test.name, got, test.want)
		}
	}
}
