package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/checkdigit"
)

// Check prints a check digit, or two, over other segments as they are printed.
type Check struct {
	// Algorithm is LUHN, GS1, MOD11_2, MOD97_10, ISO11649, ISO6346, UPU_S10 or MOD7.
	Algorithm string `json:"algorithm"`
	// Over holds the indexes, from 0, of the segments covered, in the order to
	// read them. It defaults to all before this one. Separators are never covered.
	Over []int `json:"over,omitzero"`
}

func init() { registerSegment[Check]() }

// Type returns CHECK.
func (Check) Type() string { return "CHECK" }

func (k Check) canonical() Segment {
	return Check{strings.ToUpper(k.Algorithm), append([]int(nil), k.Over...)}
}

// covered returns the indexes that the check covers, when it stands at index.
func (k Check) covered(index int) []int {
	over := slices.Clone(k.Over)
	for before := 0; k.Over == nil && before < index; before++ {
		over = append(over, before)
	}
	return over
}

func (k Check) compile(c *compiler) part {
	l, index := c.layout, c.index
	algorithm, known := checkdigit.Named(k.Algorithm)
	c.That(known, "algorithm must be one of %s", strings.Join(checkdigit.Names(), ", "))
	check := &checkPart{index: index, name: k.Algorithm, algorithm: algorithm, over: k.covered(index)}
	check.changesCase = l.rule.LetterCase.apply(algorithm.Output) != algorithm.Output
	c.That(check.over != nil, "over is required, as no segment stands before the check digit")
	c.afterwards(func() {
		for i, covered := range check.over {
			c.Between("over", int64(covered), 0, int64(len(l.parts)-1))
			c.That(slices.Index(check.over, covered) == i, "over holds %d twice", covered)
			if c.Failed() {
				return
			}
			_, isCheck := l.parts[covered].(*checkPart)
			c.That(!isCheck || covered < index, "over holds %d; a check digit can cover only those before it", covered)
			if open, ok := l.parts[covered].(interface{ restrict(alphabet string) }); ok {
				open.restrict(algorithm.Input)
			}
		}
	})
	l.checks = append(l.checks, check)
	return check
}

type checkPart struct {
	index     int
	name      string
	algorithm checkdigit.Algorithm
	over      []int
	// changesCase is set if the rule's letter case can change the result.
	changesCase bool
}

func (p *checkPart) print(*frame) (string, error) { return strings.Repeat("?", p.algorithm.Width), nil }

// write puts the check digit in its place, in a code of the frame.
func (p *checkPart) write(f *frame, code []byte) {
	covered := make([]byte, 0, 64)
	for _, index := range p.over {
		covered = append(covered, f.segment(code, index)...)
	}
	check := p.algorithm.Compute(covered)
	if p.changesCase {
		check = f.layout.rule.LetterCase.apply(check)
	}
	copy(f.segment(code, p.index), check)
}

func (p *checkPart) tokens(in *layout) ([]*automaton.Token, error) {
	output := in.rule.LetterCase.apply(p.algorithm.Output)
	return []*automaton.Token{automaton.Places(slices.Repeat([]string{output}, p.algorithm.Width))}, nil
}

// verify makes sure that write can take whatever the covered segments print.
func (p *checkPart) verify(segments [][]*automaton.Token) error {
	var covered []*automaton.Token
	for _, index := range p.over {
		if stray, found := automaton.Stray(segments[index], p.algorithm.Input); found {
			return fmt.Errorf("over: %s cannot cover the %q that segments[%d] can print; "+
				"list in over only the segments to cover", p.name, stray, index)
		}
		covered = append(covered, segments[index]...)
	}
	shortest, longest := automaton.Lengths(covered)
	if a := p.algorithm; a.Longest > 0 && (shortest < a.Shortest || longest > a.Longest) {
		return fmt.Errorf("over: %s covers %s characters, and these segments print %s; "+
			"fix their widths with paddingLen, maxValue or length",
			p.name, describeLengths(a.Shortest, a.Longest), describeLengths(shortest, longest))
	}
	return nil
}
