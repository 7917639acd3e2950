package codegen

import (
	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/limits"
)

// Prefix is literal text of 1 to 64 characters, anywhere in the code.
type Prefix struct {
	Value string `json:"value"`
}

// Suffix is a [Prefix] by another name.
type Suffix Prefix

func init() {
	registerSegment[Prefix]()
	registerSegment[Suffix]()
}

// Type returns PREFIX.
func (Prefix) Type() string { return "PREFIX" }

// Type returns SUFFIX.
func (Suffix) Type() string { return "SUFFIX" }

func (p Prefix) compile(c *compiler) part {
	c.Text("value", p.Value, 1, limits.LiteralLength)
	return literal(p.Value)
}

func (s Suffix) compile(c *compiler) part { return Prefix(s).compile(c) }

type literal string

func (l literal) print(*frame) (string, error) { return string(l), nil }

func (l literal) tokens(in *layout) ([]*automaton.Token, error) {
	return []*automaton.Token{automaton.Literal(in.rule.LetterCase.apply(string(l)))}, nil
}
