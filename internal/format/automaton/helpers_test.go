package automaton_test

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/datepattern"
	"github.com/codegen/codegen/internal/format/numeral"
)

var (
	asIs  = automaton.LetterCase{Apply: func(r rune) rune { return r }}
	upper = automaton.LetterCase{Name: "upper", Apply: unicode.ToUpper}
	today = time.Date(2026, time.July, 15, 0, 0, 0, 0, time.UTC)
)

// must fails the test, by a panic, on an error that the test is not about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// segment is the tokens of one segment of a rule.
type segment = []*automaton.Token

func literal(text string) segment { return segment{automaton.Literal(text)} }

func places(characters ...string) segment { return segment{automaton.Places(characters)} }

// datePattern reads a format, which is a fiscal year's if it begins with FY.
func datePattern(format string) datepattern.Pattern {
	if fiscal, found := strings.CutPrefix(format, "FY"); found {
		return must(datepattern.ParseFiscal(fiscal))
	}
	return must(datepattern.Parse(format))
}

func date(format string) segment { return dateIn(format, time.January, asIs) }

func dateIn(format string, fiscalMonth time.Month, letterCase automaton.LetterCase) (tokens segment) {
	for _, element := range datePattern(format) {
		tokens = append(tokens, automaton.Date(element, fiscalMonth, letterCase))
	}
	return tokens
}

// number counts from 1 in decimal, padded with zeros.
func number(width int, last int64) segment {
	return numberIn(numeral.Style{Alphabet: numeral.Decimal, Width: width, Padding: "0"}, 1, last)
}

func numberIn(style numeral.Style, first, last int64) segment {
	return segment{automaton.Number(numeral.New(style), first, last)}
}

func field(pattern string) segment { return fieldOf(automaton.FieldSpec{Pattern: pattern}) }

// counterField is a field whose values have their own counters.
func counterField(position int, pattern string) segment {
	return fieldOf(automaton.FieldSpec{Pattern: pattern, Counter: position})
}

func fieldOf(spec automaton.FieldSpec) segment {
	if spec.LetterCase.Apply == nil {
		spec.LetterCase = asIs
	}
	return segment{must(automaton.Field(spec))}
}

// language returns the codes of a rule whose counter never resets.
func language(segments ...segment) *automaton.Language { return resetting("", segments...) }

// resetting returns the codes of a rule whose reset key has the given format.
func resetting(resetKey string, segments ...segment) *automaton.Language {
	l := &automaton.Language{
		MaxLength:   automaton.MaxLength,
		Period:      datePattern(resetKey).Fields(),
		FiscalMonth: time.January,
	}
	for i, tokens := range segments {
		for _, token := range tokens {
			l.Parts = append(l.Parts, automaton.Part{Token: token, Segment: i})
		}
	}
	return l
}

// fiscal returns the codes of a rule that prints a date and three digits, and
// whose fiscal year starts in a month.
func fiscal(month time.Month, resetKey, format string) *automaton.Language {
	l := resetting(resetKey, dateIn(format, month, asIs), number(3, 999))
	l.FiscalMonth = month
	return l
}

func withMaxLength(maxLength int, l *automaton.Language) *automaton.Language {
	l.MaxLength = maxLength
	return l
}

func readings(l *automaton.Language, code string) (all []*automaton.Reading) {
	l.Read(code, func(reading *automaton.Reading) bool {
		all = append(all, reading)
		return false
	})
	return all
}

// splits returns each distinct way to split a code, as in "INV|001", in order.
func splits(l *automaton.Language, code string) (all []string) {
	for _, reading := range readings(l, code) {
		all = append(all, strings.Join(reading.Segments, "|"))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func holds(l *automaton.Language, code string) bool {
	return l.Read(code, func(*automaton.Reading) bool { return true }) == nil
}

// firstWitness returns the simplest example of a clash.
func firstWitness(overlap *automaton.Overlap) (first, second *automaton.Reading) {
	overlap.Witness(today, func(a, b *automaton.Reading, _ time.Time) bool {
		first, second = a, b
		return true
	})
	return first, second
}
