package automaton_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/numeral"
)

var lettered = numeral.Style{Alphabet: numeral.Decimal, Width: 2, Padding: "0", Letters: 1, LetterAlphabet: "ABC"}

func TestTokensHoldTheirTexts(t *testing.T) {
	type spec = automaton.FieldSpec
	for _, test := range []struct {
		name         string
		tokens       segment
		holds, lacks string // texts, with spaces between
	}{
		{"literal", literal("单号"), "单号", "单 单号号"},
		{"places", places("AB", "012"), "A0 B2", "A C0 A3 A00"},

		{"number", number(0, 120), "1 99 120", "0 01 121 200"},
		{"padded number", number(3, 1000), "001 099 999 1000", "1 000 0001 1001"},
		{"number with letters", numberIn(lettered, 1, 150), "A01 A99 B01 B51", "A00 B00 B52 C01"},
		{"hexadecimal", numberIn(numeral.Style{Alphabet: "0123456789ABCDEF"}, 10, 255), "A 10 FF", "9 0A 100"},

		{"year", date("yyyy"), "2000 2099", "1999 2100"},
		{"ISO year, which is 1999 on 1 January 2000", date("YYYY"), "1999 2099", "1998 2100"},
		{"fiscal year's end", dateIn("FYeeee", time.April, asIs), "2000 2100", "1999 2101"},
		{"unpadded month", date("M"), "1 12", "0 01 13"},
		{"month's name", date("MMM"), "Jan Dec", "JAN Ja"},
		{"date in upper case", dateIn("'m'MMM", time.January, upper), "MJAN", "mJAN MJan"},
		{"fraction of a second", date("SS"), "00 57 99", "0 100"},
		{"date fields are independent", date("MMdd"), "0101 0230", "0001 0132"},

		{"any value", field(""), "a 茶 any-text", "a\x00 \x7f \u009f"},
		{"pattern matches the whole value", field("[A-C]{2}|x+"), "AC x xxx", "A ACx xA"},
		{"anchors", field("^a$|b$c|d^e"), "a", "bc de"},
		{"pattern that ignores case", field("(?i)k"), "k K \u212a", "x"},
		{"exact length", fieldOf(spec{Pattern: `\d+`, Length: 2}), "00 42", "4 420"},
		{"reserved characters", fieldOf(spec{Reserved: "-/"}), "a_b", "a-b /"},
		{"every alphabet", fieldOf(spec{Alphabets: []string{"abc", "bcd"}}), "bc", "a d"},
		{"case changes after the match", fieldOf(spec{Pattern: "[a-c]1", LetterCase: upper}), "A1", "a1 D1"},
		{"reserved after the change", fieldOf(spec{Pattern: "[ab]", LetterCase: upper, Reserved: "A"}), "B", "A"},
	} {
		t.Run(test.name, func(t *testing.T) {
			l := language(test.tokens)
			for text := range strings.SplitSeq(test.holds, " ") {
				if !holds(l, text) {
					t.Errorf("lacks %q", text)
				}
			}
			for text := range strings.SplitSeq(test.lacks+" ", " ") { // and the empty text
				if holds(l, text) {
					t.Errorf("holds %q", text)
				}
			}
		})
	}
}

func TestFieldRefusals(t *testing.T) {
	for _, test := range []struct {
		spec automaton.FieldSpec
		want string
		// early means that CheckPattern refuses it too.
		early bool
	}{
		{automaton.FieldSpec{Pattern: "("}, "missing closing )", true},
		{automaton.FieldSpec{Pattern: `\bA`}, "not supported", true},
		{automaton.FieldSpec{Pattern: `A\BB`}, "not supported", true},
		{automaton.FieldSpec{Pattern: "a{500}"}, "too intricate", true},
		{automaton.FieldSpec{Pattern: "(?:a?){100}", Length: 64}, "too intricate", false},
		{automaton.FieldSpec{Pattern: "a{3}", Length: 2}, "no value", false},
		{automaton.FieldSpec{Pattern: "a-b", Reserved: "-"}, "no value", false},
		{automaton.FieldSpec{Pattern: "^$"}, "no value", false},
	} {
		test.spec.LetterCase = asIs
		if _, err := automaton.Field(test.spec); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v; want %q", test.spec.Pattern, err, test.want)
		}
		if err := automaton.CheckPattern(test.spec.Pattern); (err != nil) != test.early {
			t.Errorf("%s: CheckPattern gave %v", test.spec.Pattern, err)
		}
	}
}

func TestLengths(t *testing.T) {
	const unlimited = automaton.MaxLength + 1
	for _, test := range []struct {
		name              string
		tokens            segment
		shortest, longest int
	}{
		{"characters, not bytes", literal("单号"), 2, 2},
		{"number that outgrows its padding", number(3, 12345), 3, 5},
		{"tokens add up", date("yyyy-M-d"), 8, 10},
		{"May to September", date("MMMM"), 3, 9},
		{"field with no limit", field("ab+"), 2, unlimited},
		{"field longer than any code", field("a{200}"), unlimited, unlimited},
		{"dead ends do not count", fieldOf(automaton.FieldSpec{Pattern: "a|bcd-", Reserved: "-"}), 1, 1},
	} {
		if shortest, longest := automaton.Lengths(test.tokens); shortest != test.shortest || longest != test.longest {
			t.Errorf("%s: got %d to %d; want %d to %d", test.name, shortest, longest, test.shortest, test.longest)
		}
	}

	l := withMaxLength(20, language(literal("ID"), field("")))
	if shortest, longest := l.Lengths(); shortest != 3 || longest != 20 {
		t.Errorf("a language limited to 20 characters has %d to %d", shortest, longest)
	}
}

func TestStray(t *testing.T) {
	if stray, found := automaton.Stray(slices.Concat(date("yyMM"), number(3, 999)), numeral.Decimal); found {
		t.Errorf("found %q among digits", stray)
	}
	if stray, _ := automaton.Stray(slices.Concat(number(3, 999), field(`\d\dx?`)), numeral.Decimal); stray != 'x' {
		t.Errorf("found %q; want the optional x", stray)
	}
}
