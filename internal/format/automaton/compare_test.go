package automaton_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/numeral"
)

const (
	safe  = true
	clash = false
)

var threeDigits = number(3, 999)

type pairTest struct {
	name string
	a, b *automaton.Language
	safe bool
}

func (test pairTest) run(t *testing.T, sharedCounters bool) {
	t.Run(test.name, func(t *testing.T) {
		for _, pair := range [][2]*automaton.Language{{test.a, test.b}, {test.b, test.a}} {
			if got := must(automaton.Compare(pair[0], pair[1], sharedCounters)).Safe(); got != test.safe {
				t.Errorf("safe is %t; want %t", got, test.safe)
			}
		}
	})
}

// Two rules have separate counters, so any code that both can print is a clash.
func TestCompareTwoRules(t *testing.T) {
	id := language(literal("ID"), threeDigits)
	for _, test := range []pairTest{
		{"same format", id, id, clash},
		{"other prefix", id, language(literal("IE"), threeDigits), safe},
		{"other width", id, language(literal("ID"), number(4, 9999)), safe},
		{"prefix that ends in a digit", id, language(literal("ID1"), number(2, 99)), clash},
		{"field that can imitate the prefix", id, language(field(""), threeDigits), clash},
		{"field that cannot", id, language(field("[a-z]+"), threeDigits), safe},
		{"large classes that meet", language(field(`\pL`)), language(field(`\p{Han}`)), clash},
		{"large classes that do not", language(field(`\pL\pL`)), language(field(`\pL\pN`)), safe},
		{"ranges that touch", language(number(0, 2000)), language(date("yyyy")), clash},
		{"ranges that do not", language(number(0, 1999)), language(date("yyyy")), safe},
		{"shared code at the length limit", id, withMaxLength(5, language(field(""))), clash},
		{"shared code over it", id, withMaxLength(4, language(field(""))), safe},
	} {
		test.run(t, false)
	}
}

// Within one rule, a code must show which counter it came from, and which number it is.
func TestCompareARuleWithItself(t *testing.T) {
	dated := func(resetKey, format string) *automaton.Language {
		return resetting(resetKey, date(format), threeDigits)
	}
	paddedWithOnes := numeral.Style{Alphabet: numeral.Decimal, Width: 2, Padding: "1"}
	letters, dash := "[A-Z]+", literal("-")
	for _, test := range []struct {
		name     string
		language *automaton.Language
		safe     bool
	}{
		{"plain number", language(number(0, numeral.Max)), safe},
		{"1 padded with 1 is 11", language(numberIn(paddedWithOnes, 1, 99)), clash},
		{"alphabet that repeats a symbol", language(numberIn(numeral.Style{Alphabet: "0AA"}, 1, 2)), clash},
		{"digits beside an unpadded number", language(field(`\d+`), number(0, 999)), clash},
		{"digits beside a padded number", language(field(`\d+`), threeDigits), safe},

		{"fields that choose no counter", language(field(letters), field(letters), threeDigits), safe},
		{"fields that do", language(counterField(1, letters), counterField(2, letters), threeDigits), clash},
		{"the same, kept apart", language(counterField(1, letters), dash, counterField(2, letters), threeDigits), safe},

		{"daily, prints the day", dated("yyyyMMdd", "yyMMdd"), safe},
		{"daily, prints the year", dated("yyyyMMdd", "yyyy"), clash},
		{"daily, prints the day of the year", dated("yyyyMMdd", "yyDDD"), safe},
		{"daily, 1 November and 11 January", dated("yyyyMMdd", "yyMd"), clash},
		{"daily, the same kept apart", dated("yyyyMMdd", "yy-M-d"), safe},
		{"monthly, January and June are both J", dated("yyyyMM", "yyMMMMM"), clash},
		{"quarterly, the month decides it", dated("yyyyQ", "yyMM"), safe},
		{"weekly, prints the ISO year", dated("YYYYww", "YYww"), safe},
		{"weekly, prints the calendar year", dated("YYYYww", "yyww"), clash},
		{"hourly, prints the hour", dated("yyyyMMddHH", "yyMMddHH"), safe},
		{"hourly, does not", dated("yyyyMMddHH", "yyMMddmm"), clash},
		{"fiscal year from January", fiscal(time.January, "FYssss", "yyyy"), safe},
		{"fiscal year from April", fiscal(time.April, "FYssss", "yyyy"), clash},
		{"fiscal year from April, with the quarter", fiscal(time.April, "FYssss", "yyyyQ"), safe},
		{"fiscal year in one digit", fiscal(time.April, "FYssss", "FYs"), clash},
	} {
		pairTest{test.name, test.language, test.language, test.safe}.run(t, true)
	}
}

// Versions of a rule share their counters, so a code that both print is harmless
// if it means the same to both.
func TestCompareTwoVersions(t *testing.T) {
	plain, store := language(threeDigits), "[A-Z]{2}"
	countedByStore := language(counterField(1, store), threeDigits)
	hexadecimal := numeral.Style{Alphabet: "0123456789ABCDEF", Width: 3, Padding: "0"}
	reversed := numeral.Style{Alphabet: "9876543210", Width: 3, Padding: "0"}
	twoLetters := func(alphabet string) *automaton.Language {
		style := numeral.Style{Alphabet: numeral.Decimal, Width: 1, Letters: 2, LetterAlphabet: alphabet}
		return language(numberIn(style, 1, 36))
	}
	yearly := func(format string) *automaton.Language { return resetting("yyyy", date(format), threeDigits) }
	daily := func(format string) *automaton.Language { return resetting("yyyyMMdd", date(format), threeDigits) }
	for _, test := range []pairTest{
		{"higher maximum", plain, language(number(3, 99999)), safe},
		{"zero moves from padding to prefix", plain, language(literal("0"), number(2, 99)), safe},
		{"one moves from number to prefix", plain, language(literal("1"), number(2, 99)), clash},
		{"010 is 10 or 16", plain, language(numberIn(hexadecimal, 1, 999)), clash},
		{"same symbols, other values", plain, language(numberIn(reversed, 100, 999)), clash},
		{"BA1 is 19 or 28", twoLetters("AB"), twoLetters("ABC"), clash},
		{"field gets a counter", language(field(store), threeDigits), countedByStore, clash},
		{"daily becomes monthly", daily("yyMMdd"), resetting("yyyyMM", date("yyMMdd"), threeDigits), clash},
		{"month and day change places", daily("yyMMdd"), daily("yyddMM"), clash},
		{"2026 is that year or 2020", yearly("yyyy"), yearly("yy'26'"), clash},
		{"month loses its padding", daily("yy-MM-dd"), daily("yy-M-dd"), safe},
		{"fiscal year moves", fiscal(time.January, "FYssss", "yyMM"), fiscal(time.April, "FYssss", "yyMM"), clash},
	} {
		test.run(t, true)
	}
}

func TestCompareGivesUp(t *testing.T) {
	l := language(slices.Repeat([]segment{field("(.?){40}")}, 4)...)
	overlap, err := automaton.Compare(l, l, true)
	if !errors.Is(err, automaton.ErrTooIntricate) || overlap.Work > 4_100_000 {
		t.Errorf("got %v after %d units of work; want ErrTooIntricate after about 4 million", err, overlap.Work)
	}
}

func TestTheFirstWitnessIsTheSimplest(t *testing.T) {
	monthly := resetting("yyyyMM", literal("INV"), date("yyyy"), threeDigits)
	digitsAndNumber := language(field(`\d+`), number(0, 999))
	for _, test := range []struct {
		a, b           *automaton.Language
		sharedCounters bool
		want           string
	}{
		{monthly, monthly, true, "INV|2026|001 INV|2026|001"},
		{digitsAndNumber, digitsAndNumber, true, "1|11 11|1"},
		{language(field(""), threeDigits), language(date("MMM"), number(0, 999)), false, "Jul|100 Jul|100"},
		{language(field("")), language(field("[α-ω]")), false, "α α"},
	} {
		a, b := firstWitness(must(automaton.Compare(test.a, test.b, test.sharedCounters)))
		if got := strings.Join(a.Segments, "|") + " " + strings.Join(b.Segments, "|"); got != test.want {
			t.Errorf("got %s; want %s", got, test.want)
		}
	}
}

func TestWitnessGoesOnUntilAPairIsConfirmed(t *testing.T) {
	l := resetting("yyyyMMdd", date("yyMd"), threeDigits)
	search := func() (codes []string) {
		found := must(automaton.Compare(l, l, true)).Witness(today, func(a, b *automaton.Reading, near time.Time) bool {
			codes = append(codes, a.Code)
			datesA, datesB := a.Dates(near), b.Dates(near)
			return len(codes) > 20 && datesA != nil && datesB != nil && !datesA[0].Equal(datesB[0])
		})
		if !found {
			t.Fatal("found no two days that print alike")
		}
		return codes
	}
	first, second := search(), search()
	if !slices.Equal(first, second) {
		t.Errorf("one search offered %q, and the next %q", first, second)
	}
	if len(slices.Compact(first)) < 10 {
		t.Errorf("the offers hardly vary: %q", second)
	}
}

func TestWitnessGivesUp(t *testing.T) {
	l := withMaxLength(2, language(field("a+")))
	offers := 0
	found := must(automaton.Compare(l, l, false)).Witness(today, func(a, _ *automaton.Reading, _ time.Time) bool {
		offers++
		if len(a.Code) > 2 {
			t.Fatalf("offered %s, which is over the length limit", a.Code)
		}
		return false
	})
	if found || offers != 4000 {
		t.Errorf("found is %t after %d offers; want false after 4000", found, offers)
	}
}
