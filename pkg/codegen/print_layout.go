package codegen

import (
	"fmt"
	"time"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/datepattern"
	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/internal/input/validate"
)

// layout is a compiled rule. It never changes.
type layout struct {
	rule      Rule
	terms     terms
	zone      *time.Location
	separator string
	parts     []part

	// Segments fill in the rest as they compile.
	sequence    *sequencePart
	checks      []*checkPart
	randoms     []randomPart
	dateFields  datepattern.Fields
	fields      []string
	ownCounters int
}

// part is a compiled segment.
type part interface {
	// print returns the text for a request, before the letter case is applied.
	// A check digit or random characters can be printed only once the number is
	// known, so those parts return a placeholder with the right number of bytes.
	print(f *frame) (string, error)
	// tokens describes every text that the part can print, for proofs and
	// parsing. An error starts with the name of the field at fault.
	tokens(in *layout) ([]*automaton.Token, error)
}

// compiler is what a segment sees of the rule that it is compiled into.
type compiler struct {
	validate.Checker
	layout *layout
	// index is that of the segment being compiled.
	index int
	later []func()
}

// afterwards runs a check of the present segment once all are compiled.
func (c *compiler) afterwards(check func()) {
	prefix := c.Prefix
	c.later = append(c.later, func() {
		c.Prefix = prefix
		check()
	})
}

func compile(rule Rule, terms terms) (*layout, error) {
	if err := rule.checkSettings(); err != nil {
		return nil, err
	}
	zone, err := loadZone(rule.TimeZone)
	if err != nil {
		return nil, err
	}

	l := &layout{rule: rule, terms: terms, zone: zone, separator: rule.LetterCase.apply(rule.Separator)}
	c := compiler{layout: l}
	for i, segment := range rule.Segments {
		c.index, c.Prefix = i, fmt.Sprintf("segments[%d].", i)
		l.parts = append(l.parts, segment.compile(&c))
		if c.Failed() {
			return nil, c.First()
		}
	}
	if l.sequence == nil {
		return nil, ErrBadRequest.Errorf("segments must hold exactly one SEQUENCE, and holds none")
	}
	for _, check := range c.later {
		check()
	}
	return l, c.First()
}

func (l *layout) lengthLimit() int {
	if l.rule.TotalLength == 0 {
		return limits.CodeLength
	}
	return l.rule.TotalLength
}

func (l *layout) describeLengthLimit() string {
	if l.rule.TotalLength == 0 {
		return fmt.Sprintf("no code may have more than %d", limits.CodeLength)
	}
	return fmt.Sprintf("totalLength allows %d", l.rule.TotalLength)
}
