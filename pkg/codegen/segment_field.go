package codegen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/internal/input/validate"
)

// BizField prints a value from [Request.BizParams], of 1 to 64 characters.
type BizField struct {
	// Field is the value's name.
	Field string `json:"field"`
	// Length is how many characters the value must have; 0 allows any number.
	Length int `json:"length,omitzero"`
	// Pattern is an RE2 expression that the whole value must match, as it is sent.
	Pattern string `json:"pattern,omitzero"`
	// OwnCounter gives each value, as it is printed, its own counter.
	OwnCounter bool `json:"ownCounter,omitzero"`
}

func init() { registerSegment[BizField]() }

// Type returns BIZ_FIELD.
func (BizField) Type() string { return "BIZ_FIELD" }

func (b BizField) compile(c *compiler) part {
	l := c.layout
	c.Text("field", b.Field, 1, limits.FieldNameLength)
	c.Between("length", int64(b.Length), 0, limits.FieldLength)
	c.Text("pattern", b.Pattern, 0, limits.PatternLength)
	c.That(!slices.Contains(l.fields, b.Field),
		"field %q is printed by an earlier segment; use each field once", b.Field)
	if c.Failed() {
		return nil
	}

	field := &fieldPart{BizField: b}
	if b.Pattern != "" {
		err := automaton.CheckPattern(b.Pattern)
		if err == nil {
			field.pattern, err = regexp.Compile(b.Pattern)
		}
		c.That(err == nil, "pattern: %v", err)
		if err == nil {
			field.pattern.Longest()
		}
	} else if b.Length == 0 {
		field.reserved = l.terms.Reserved
	}
	l.fields = append(l.fields, b.Field)
	if b.OwnCounter {
		l.ownCounters++
		field.counter = l.ownCounters
	}
	return field
}

type fieldPart struct {
	BizField
	pattern *regexp.Regexp
	// counter is the field's place, from 1, among those with their own counters.
	counter int
	// reserved holds characters that the value must not have.
	reserved string
	// alphabets holds the characters that each check digit over the field can cover.
	alphabets []string
}

func (p *fieldPart) print(f *frame) (string, error) {
	value := f.params[p.Field]
	printed := f.layout.rule.LetterCase.apply(value)
	check := validate.Checker{Prefix: "bizParams."}
	check.Text(p.Field, value, 1, limits.FieldLength)
	if length := utf8.RuneCountInString(value); p.Length > 0 && length != p.Length {
		check.Failf("%s has %d characters; it must have %d", p.Field, length, p.Length)
	}
	if p.pattern != nil && p.pattern.FindString(value) != value {
		check.Failf("%s does not match the pattern %s", p.Field, p.Pattern)
	}
	if strings.ContainsAny(printed, p.reserved) {
		check.Failf("%s must not hold any of %q: the code could be split in two ways, and so repeat",
			p.Field, p.reserved)
	}
	for _, alphabet := range p.alphabets {
		if stray := strings.Trim(printed, alphabet); stray != "" {
			check.Failf("%s holds %.1q, which the rule's check digit cannot cover", p.Field, stray)
		}
	}
	if p.OwnCounter {
		f.ownValues = append(f.ownValues, printed)
	}
	return value, check.First()
}

func (p *fieldPart) tokens(in *layout) ([]*automaton.Token, error) {
	token, err := automaton.Field(automaton.FieldSpec{
		Pattern: p.Pattern, Length: p.Length, LetterCase: in.rule.LetterCase.mapping(),
		Reserved: p.reserved, Alphabets: p.alphabets, Counter: p.counter,
	})
	if err != nil {
		return nil, fmt.Errorf("pattern: %w", err)
	}
	if shortest, _ := automaton.Lengths([]*automaton.Token{token}); shortest > limits.FieldLength {
		return nil, fmt.Errorf(
			"pattern: it needs more than the %d characters that a value may have", limits.FieldLength)
	}
	return []*automaton.Token{token}, nil
}

func (p *fieldPart) restrict(alphabet string) { p.alphabets = append(p.alphabets, alphabet) }

func (p *fieldPart) readBack(text string, params Params) { params[p.Field] = text }
