package codegen

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/internal/format/numeral"
)

const maxNumber = numeral.Max

// Sequence prints the number taken from the rule's counter.
type Sequence struct {
	// ResetBy defaults to [Global].
	ResetBy Period `json:"resetBy"`
	// StartAt is the first number of each new counter; nil means 1. A counter
	// that has begun carries on, whatever StartAt becomes.
	StartAt *Int `json:"startAt,omitzero"`
	// PaddingLen is the least width, 0 to 32. Longer numbers are never cut.
	PaddingLen int `json:"paddingLen"`
	// PaddingChar defaults to the alphabet's zero. A longer string is repeated and cut.
	PaddingChar string `json:"paddingChar,omitzero"`
	// MaxValue is the last number; nil means the largest that fits PaddingLen,
	// or 18 nines with no padding.
	MaxValue *Int `json:"maxValue,omitzero"`
	// Letters is how many letters, up to 8, count above the digits: AA001 to
	// AA999, then AB001. StartAt and MaxValue count through them, so AB001 is 1000.
	Letters int `json:"letters,omitzero"`
	// Alphabet holds 2 to 64 symbols to count in, the zero first. It defaults to 0 to 9.
	Alphabet string `json:"alphabet,omitzero"`
}

func init() { registerSegment[Sequence]() }

// Type returns SEQUENCE.
func (Sequence) Type() string { return "SEQUENCE" }

func (s Sequence) canonical() Segment {
	s.ResetBy = Period(strings.ToUpper(string(cmp.Or(s.ResetBy, Global))))
	for _, field := range []**Int{&s.StartAt, &s.MaxValue} {
		if *field != nil {
			*field = new(**field)
		}
	}
	return s
}

func (s Sequence) compile(c *compiler) part {
	alphabet := []rune(cmp.Or(s.Alphabet, numeral.Decimal))
	c.That(c.layout.sequence == nil, "type: a rule has exactly one SEQUENCE, and this is a second")
	c.That(s.ResetBy.spec() != nil, "resetBy must be one of %s", periodNames())
	c.Between("paddingLen", int64(s.PaddingLen), 0, limits.PaddingLength)
	c.Text("paddingChar", s.PaddingChar, 0, limits.PaddingLength)
	c.Between("letters", int64(s.Letters), 0, limits.Letters)
	c.That(s.Letters == 0 || s.PaddingLen > 0, "letters needs a paddingLen, which says where the digits run over")
	c.Text("alphabet", s.Alphabet, 0, limits.AlphabetLength)
	c.That(len(alphabet) > 1 && len(slices.Compact(slices.Sorted(slices.Values(alphabet)))) == len(alphabet),
		"alphabet must hold at least two symbols, each once")
	if c.Failed() {
		return nil
	}

	cased := c.layout.rule.LetterCase.apply
	system := numeral.New(numeral.Style{
		Alphabet: cased(string(alphabet)), Width: s.PaddingLen,
		Padding: cased(cmp.Or(s.PaddingChar, string(alphabet[0]))),
		Letters: s.Letters, LetterAlphabet: cased(capitals),
	})
	sequence := &sequencePart{
		index: c.index, period: s.ResetBy.spec(), system: system, first: 1, last: system.Largest(),
	}
	if s.StartAt != nil {
		sequence.first = int64(*s.StartAt)
	}
	if s.MaxValue != nil {
		sequence.last = int64(*s.MaxValue)
	} else if s.PaddingLen > 0 {
		sequence.last = system.LargestWithin(s.Letters + s.PaddingLen)
	}
	c.Between("maxValue", sequence.last, 1, system.Largest())
	c.That(0 <= sequence.first && sequence.first <= sequence.last,
		"startAt is %d; it must be from 0 to maxValue, which is %d", sequence.first, sequence.last)
	c.layout.sequence = sequence
	return sequence
}

type sequencePart struct {
	index       int
	period      *periodSpec
	system      *numeral.System
	first, last int64
}

// print leaves the number's place empty.
func (s *sequencePart) print(*frame) (string, error) { return "", nil }

func (s *sequencePart) tokens(in *layout) ([]*automaton.Token, error) {
	return []*automaton.Token{automaton.Number(s.system, in.terms.Lowest, s.last)}, nil
}

func (s *sequencePart) length(number int64) int { return utf8.RuneCount(s.system.Append(nil, number)) }

// sequenceIndex and sequence are for rules that have compiled.
func (r *Rule) sequenceIndex() int {
	return slices.IndexFunc(r.Segments, func(segment Segment) bool {
		_, is := segment.(Sequence)
		return is
	})
}

func (r *Rule) sequence() Sequence { return r.Segments[r.sequenceIndex()].(Sequence) }
