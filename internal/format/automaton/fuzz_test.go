package automaton_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/format/automaton"
)

// A generator checks a field's value with package regexp, and the proof uses a
// Field token in its place. A value that only regexp accepts could repeat a code.
func FuzzFieldAgreesWithRegexp(f *testing.F) {
	for pattern, value := range map[string]string{
		`[A-Z]{2}\d+`:        "SH01",
		`(a|ab)(c|bcd)?`:     "abcd",
		`(?i)straße|k`:       "\u212a",
		`(?m)^a*?$`:          "aaa",
		`(^|x)a($|y)+`:       "xay",
		`(a*)*|\z.`:          "b",
		`\p{Greek}[^\d\s]`:   "ςǆ",
		`(?s).\Q.*`:          "a.*",
		`[^\x00-\x{10FFFF}]`: "a",
	} {
		f.Add(pattern, value, uint8(0), false)
		f.Add(pattern, value, uint8(utf8.RuneCountInString(value)), true)
	}
	f.Fuzz(func(t *testing.T, pattern, value string, length uint8, toUpper bool) {
		if pattern == "" || len(pattern) > 200 || len(value) > 64 || !utf8.ValidString(value) {
			return
		}
		spec := automaton.FieldSpec{Pattern: pattern, Length: int(length % 8), LetterCase: asIs}
		if toUpper {
			spec.LetterCase = upper
		}
		token, err := automaton.Field(spec)
		if err != nil && !strings.Contains(err.Error(), "no value") {
			return // the rule is refused, so nothing is printed
		}
		expression := regexp.MustCompile(pattern)
		expression.Longest()
		accepted := func(value string) bool {
			rightLength := spec.Length == 0 || utf8.RuneCountInString(value) == spec.Length
			printable := value != "" && !strings.ContainsFunc(value, unicode.IsControl)
			return rightLength && printable && expression.FindString(value) == value
		}

		// Each value that regexp accepts must be in the token.
		printed := strings.Map(spec.LetterCase.Apply, value)
		if accepted(value) && (err != nil || !holds(language(segment{token}), printed)) {
			t.Fatalf("regexp accepts %q, but the token lacks it (error: %v)", value, err)
		}
		if err != nil {
			return
		}

		// Each text in the token must come from a value that regexp accepts. A random
		// value seldom matches, so also take a text from the token itself.
		l := language(segment{token})
		found := readings(l, printed)
		if overlap, err := automaton.Compare(l, language(field("")), false); err == nil && !overlap.Safe() {
			own, _ := firstWitness(overlap)
			found = append(found, own)
		}
		for _, reading := range found {
			sent := reading.Segments[0]
			if !accepted(sent) || strings.Map(spec.LetterCase.Apply, sent) != reading.Code {
				t.Fatalf("the token reads %q as the value %q, which cannot print it", reading.Code, sent)
			}
		}
	})
}
