package automaton_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/datepattern"
	"github.com/codegen/codegen/internal/format/numeral"
)

// This file draws small random rules, and lists their codes by brute force. It
// prints them with packages numeral, datepattern and regexp, as a generator does,
// so its answers owe nothing to the automata. The rules use few characters, so
// that their codes often meet.

// smallRule is a rule with few enough codes to list.
type smallRule struct {
	segments    []smallSegment
	resetKey    string
	fiscalMonth time.Month
	maxLength   int
}

// smallSegment is a date if it has a dateFormat, and otherwise one of its choices.
type smallSegment struct {
	name       string
	dateFormat string
	choices    []choice
	ownCounter bool
	// build returns the tokens. counter is the value for FieldSpec.Counter.
	build func(counter int) segment
}

// choice is one text of a segment. number is 0 unless the segment is the number.
type choice struct {
	text   string
	number int64
}

func (s smallSegment) String() string { return s.name }

func (r smallRule) String() string {
	return fmt.Sprintf("%v reset by %q, fiscal year from %v, at most %d characters",
		r.segments, r.resetKey, r.fiscalMonth, r.maxLength)
}

func (r smallRule) language() *automaton.Language {
	var segments []segment
	counters := 0
	for _, s := range r.segments {
		switch {
		case s.dateFormat != "":
			segments = append(segments, dateIn(s.dateFormat, r.fiscalMonth, asIs))
		case s.ownCounter:
			counters++
			segments = append(segments, s.build(counters))
		default:
			segments = append(segments, s.build(0))
		}
	}
	l := resetting(r.resetKey, segments...)
	l.FiscalMonth, l.MaxLength = r.fiscalMonth, r.maxLength
	return l
}

// request is what one caller asked for and got.
type request struct {
	// split holds the segments' texts, each followed by a bar.
	split string
	// counter holds the reset key and the values of the own-counter fields.
	counter string
	number  int64
}

// requests returns, by code, every request that can be made at the given times.
func (r smallRule) requests(times []time.Time) map[string][]request {
	byCode := map[string][]request{}
	for _, at := range times {
		printDate := func(format string) string {
			return string(datePattern(format).Append(nil, datepattern.Moment{Time: at, FiscalMonth: r.fiscalMonth}))
		}
		segments := slices.Clone(r.segments)
		for i, s := range segments {
			if s.dateFormat != "" {
				segments[i].choices = []choice{{text: printDate(s.dateFormat)}}
			}
		}
		r.extend(byCode, "", request{counter: r.resetKey + "=" + printDate(r.resetKey)}, segments)
	}
	return byCode
}

// extend adds every way to finish a code with the remaining segments.
func (r smallRule) extend(byCode map[string][]request, code string, soFar request, remaining []smallSegment) {
	switch {
	case len(code) > r.maxLength:
	case len(remaining) == 0:
		byCode[code] = append(byCode[code], soFar)
	default:
		for _, c := range remaining[0].choices {
			next := request{soFar.split + c.text + "|", soFar.counter, soFar.number + c.number}
			if remaining[0].ownCounter {
				next.counter += "/" + c.text
			}
			r.extend(byCode, code+c.text, next, remaining[1:])
		}
	}
}

// generator draws from a fixed seed, so every run tests the same rules.
type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 0))} }

func (g generator) oneOf[T any](options ...T) T { return options[g.IntN(len(options))] }

func (g generator) number() smallSegment {
	style := numeral.Style{
		Alphabet:       g.oneOf("01", "012", "10", numeral.Decimal, numeral.Decimal),
		Width:          g.IntN(3),
		Padding:        g.oneOf("0", "0", "0", "1", "A"),
		LetterAlphabet: g.oneOf("A1", "A1-"),
	}
	if style.Width > 0 {
		style.Letters = g.oneOf(0, 0, 0, 1, 2)
	}
	system := numeral.New(style)
	first := g.Int64N(3)
	last := min(first+g.Int64N(13), system.Largest())

	s := smallSegment{
		name:  fmt.Sprintf("number(%+v, %d to %d)", style, first, last),
		build: func(int) segment { return numberIn(style, first, last) },
	}
	for n := first; n <= last; n++ {
		s.choices = append(s.choices, choice{string(system.Append(nil, n)), n})
	}
	return s
}

// text returns a literal, a choice of characters, or a field.
func (g generator) text() smallSegment {
	switch g.IntN(5) {
	case 0, 1:
		text := g.oneOf("0", "1", "A", "-", "#", "10", "A1")
		return smallSegment{
			name:    text,
			choices: []choice{{text: text}},
			build:   func(int) segment { return literal(text) },
		}
	case 2:
		characters := g.oneOf("01", "1A", "-*")
		return smallSegment{
			name:    "[" + characters + "]",
			choices: []choice{{text: characters[:1]}, {text: characters[1:]}},
			build:   func(int) segment { return places(characters) },
		}
	}
	return g.field()
}

// fieldValues holds every value of one to three characters of 0, 1, A and -.
var fieldValues = func() []string {
	values := []string{""}
	for i := 0; len(values[i]) < 3; i++ {
		values = append(values, values[i]+"0", values[i]+"1", values[i]+"A", values[i]+"-")
	}
	return values[1:]
}()

// field returns a field whose values are all in fieldValues.
func (g generator) field() smallSegment {
	spec := g.oneOf([]automaton.FieldSpec{
		{Pattern: "[01]{1,2}"},
		{Pattern: "1{1,3}"},
		{Pattern: "A|A1|1A"},
		{Pattern: "A?-?1?"},
		{Pattern: "0|10|110"},
		{Pattern: "(A|1)+", Length: 2},
		{Pattern: "A*-1*", Length: 3},
		{Pattern: ".", Alphabets: []string{"1A-"}},
		{Pattern: "[A-]{1,2}", Reserved: "-"},
	}...)
	s := smallSegment{ownCounter: g.IntN(2) == 0}
	s.name = fmt.Sprintf("field(%s, length %d, own counter %t)", spec.Pattern, spec.Length, s.ownCounter)
	s.build = func(counter int) segment {
		spec.Counter = counter
		return fieldOf(spec)
	}
	pattern := regexp.MustCompile("^(?:" + spec.Pattern + ")$")
	for _, value := range fieldValues {
		rightLength := spec.Length == 0 || len(value) == spec.Length
		inAlphabet := spec.Alphabets == nil || strings.Trim(value, spec.Alphabets[0]) == ""
		if rightLength && inAlphabet && !strings.ContainsAny(value, spec.Reserved) && pattern.MatchString(value) {
			s.choices = append(s.choices, choice{text: value})
		}
	}
	return s
}

func (g generator) date(formats ...string) smallSegment {
	format := g.oneOf(formats...)
	return smallSegment{name: "date(" + format + ")", dateFormat: format}
}

// rule returns a number, the given segments and up to two texts, in any order.
func (g generator) rule(segments ...smallSegment) smallRule {
	segments = append(segments, g.number())
	for range g.IntN(3) {
		segments = append(segments, g.text())
	}
	g.Shuffle(len(segments), func(i, j int) { segments[i], segments[j] = segments[j], segments[i] })
	return smallRule{segments: segments, fiscalMonth: time.January, maxLength: automaton.MaxLength}
}

// edit returns the rule with one change. Two rules drawn separately would seldom
// come close to sharing a code.
func (g generator) edit(r smallRule) smallRule {
	r.segments = slices.Clone(r.segments)
	i, j := g.IntN(len(r.segments)), g.IntN(len(r.segments))
	switch s := r.segments[i]; {
	case i != j && g.IntN(2) == 0:
		r.segments[i], r.segments[j] = r.segments[j], s
	case strings.HasPrefix(s.name, "number"):
		r.segments[i] = g.number()
	case s.dateFormat == "":
		r.segments[i] = g.text()
	default:
		r.segments = slices.Insert(r.segments, j, g.text())
	}
	return r
}

// sortedCodes gives a fixed order, so that a failure is the same on every run.
func sortedCodes(byCode map[string][]request) []string { return slices.Sorted(maps.Keys(byCode)) }
