package automaton_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/format/automaton"
)

// everyMonth holds a day of each month.
var everyMonth = func() (times []time.Time) {
	for month := range 12 {
		times = append(times, today.AddDate(0, month, 0))
	}
	return times
}()

// exactRule returns a rule whose language holds just the codes that it prints in
// everyMonth. It has at most one date field, so no impossible date arises.
func (g generator) exactRule() (smallRule, []time.Time) {
	if g.IntN(4) == 0 {
		return g.rule(g.date("M", "MM", "Q", "MMMMM")), everyMonth
	}
	return g.rule(), everyMonth[:1]
}

// wantBoth fails a property test whose random cases nearly all fell on one side.
func wantBoth(t *testing.T, what string, count, of int) {
	t.Helper()
	t.Logf("%d of %d %s", count, of, what)
	if count < of/10 || count > of*9/10 {
		t.Errorf("%d of %d %s, which tests too little; change the generator", count, of, what)
	}
}

func TestReadAcceptsExactlyTheCodes(t *testing.T) {
	g := newGenerator(1)
	for range 150 {
		rule, times := g.exactRule()
		l, byCode := rule.language(), rule.requests(times)
		codes := sortedCodes(byCode)

		shortest, longest := automaton.MaxLength, 0
		for _, code := range codes {
			shortest, longest = min(shortest, len(code)), max(longest, len(code))

			// Besides the code, try texts that differ from it by one character.
			at, other := g.IntN(len(code)), g.oneOf("0", "1", "2", "9", "A", "-")
			shorter, changed := code[:at]+code[at+1:], code[:at]+other+code[at+1:]
			for _, text := range []string{code, shorter, changed, code + other} {
				var got, want []string
				for _, reading := range readings(l, text) {
					got = append(got, fmt.Sprint(strings.Join(reading.Segments, "|"), "|", reading.Number))
				}
				for _, r := range byCode[text] {
					want = append(want, fmt.Sprint(r.split, r.number))
				}
				slices.Sort(got)
				slices.Sort(want)
				if !slices.Equal(slices.Compact(got), slices.Compact(want)) || holds(l, text) != (want != nil) {
					t.Fatalf("%v\nreads %q as %q; want %q", rule, text, got, want)
				}
			}
		}
		if least, most := l.Lengths(); least != shortest || most != longest {
			t.Fatalf("%v\nhas lengths %d to %d; want %d to %d", rule, least, most, shortest, longest)
		}
	}
}

func TestTwoRulesAreSafeExactlyIfTheyShareNoCode(t *testing.T) {
	const pairs = 1000
	g, overlapping, sievedOut := newGenerator(2), 0, 0
	for range pairs {
		a, times := g.exactRule()
		b := g.edit(a)
		b.maxLength = g.oneOf(3, 4, 5, automaton.MaxLength, automaton.MaxLength)
		languageA, languageB := a.language(), b.language()
		codesA, codesB := a.requests(times), b.requests(times)
		isShared := func(code string) bool { return codesA[code] != nil && codesB[code] != nil }
		shared := slices.DeleteFunc(sortedCodes(codesA), func(code string) bool { return !isShared(code) })

		overlap := must(automaton.Compare(languageA, languageB, false))
		if overlap.Safe() != (len(shared) == 0) {
			t.Fatalf("%v\n%v\nshare %q, but safe is %t", a, b, shared, overlap.Safe())
		}
		passesA := languageA.Sieve().Passes(languageB.Outline())
		passesB := languageB.Sieve().Passes(languageA.Outline())
		if !passesA {
			sievedOut++
		}
		if len(shared) == 0 {
			continue
		}
		overlapping++
		if !passesA || !passesB {
			t.Fatalf("%v\n%v\nshare %q, but the sieve rules them out", a, b, shared)
		}
		offers := 0
		overlap.Witness(today, func(first, second *automaton.Reading, _ time.Time) bool {
			if first.Code != second.Code || !isShared(first.Code) {
				t.Fatalf("%v\n%v\nshare %q, but the witness is %s and %s", a, b, shared, first.Code, second.Code)
			}
			offers++
			return offers == 4
		})
	}
	wantBoth(t, "pairs overlap", overlapping, pairs)
	wantBoth(t, "pairs are ruled out by the sieve", sievedOut, pairs)
}

// awkwardTimes holds pairs that print alike in some format, but lie in different periods.
var awkwardTimes = func() (times []time.Time) {
	for _, text := range []string{
		"2026-01-11 01", "2026-01-11 11", "2026-11-01 01", "2026-01-01 11", "2026-06-11 01", "2026-01-12 01",
		"2026-12-01 01", "2027-01-11 01", "2036-01-11 01", "2024-01-01 01", "2024-12-30 01",
	} {
		times = append(times, must(time.Parse("2006-01-02 15", text)))
	}
	return times
}()

// repeat finds a code that the two versions give to different requests: ones
// with different numbers, or from different counters.
func repeat(a, b map[string][]request) (description string, found bool) {
	for _, code := range sortedCodes(a) {
		for _, first := range a[code] {
			for _, second := range b[code] {
				if first.number != second.number || first.counter != second.counter {
					return fmt.Sprintf("%s is both %+v and %+v", code, first, second), true
				}
			}
		}
	}
	return "", false
}

// The converse does not hold: Compare may refuse a sound rule.
func TestVersionsThatRepeatACodeAreNeverSafe(t *testing.T) {
	const pairs = 1000
	resetKeys := []string{"yyyy", "yyyyMM", "yyyyMMdd", "yyyyMMddHH", "YYYYww", "FYssss"}
	formats := []string{
		"yy", "yyM", "yyMM", "yyMMMMM", "Md", "yyMd", "yydM", "yyMMdd", "yyD", "yyww", "YYww",
		"yyMMdH", "yyMMddHH", "FYs", "FYss", "FYee",
	}
	g, repeating, proven := newGenerator(3), 0, 0
	for range pairs {
		a, times := g.rule(), awkwardTimes[:1]
		if g.IntN(3) == 0 {
			a, times = g.rule(g.date(formats...)), awkwardTimes
			a.resetKey, a.fiscalMonth = g.oneOf(resetKeys...), g.oneOf(time.January, time.April)
		}
		b := a // a rule is also compared with itself
		switch change := g.IntN(6); {
		case change < 2:
			b = g.edit(a)
		case change == 2 && a.resetKey != "":
			b.resetKey = g.oneOf(resetKeys...)
		case change == 3:
			b.fiscalMonth = time.July
		}

		isSafe := must(automaton.Compare(a.language(), b.language(), true)).Safe()
		example, repeats := repeat(a.requests(times), b.requests(times))
		switch {
		case repeats && isSafe:
			t.Fatalf("%v\n%v\nare called safe, but %s", a, b, example)
		case repeats:
			repeating++
		case isSafe:
			proven++
		}
	}
	wantBoth(t, "pairs repeat a code", repeating, pairs)
	wantBoth(t, "pairs are proven safe", proven, pairs)
}
