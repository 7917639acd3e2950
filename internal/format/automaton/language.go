package automaton

import (
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
)

// Language is every code of one version of a rule: a text of each token in
// turn. It takes the tokens as independent, so it also holds codes that no
// request gets, such as one dated 30 February or with a wrong check digit.
type Language struct {
	Parts []Part
	// MaxLength bounds a code's characters.
	MaxLength int
	// Period holds the date fields that make up the reset key.
	Period      datepattern.Fields
	FiscalMonth time.Month
}

// Part is a token with the index of its segment, or Separator.
type Part struct {
	Token   *Token
	Segment int
}

// Separator stands for the text between two segments.
const Separator = -1

// spot is a place in a Language.
type spot struct{ part, node int32 }

func (l *Language) ended(at spot) bool { return int(at.part) == len(l.Parts) }

func (l *Language) token(at spot) *Token { return l.Parts[at.part].Token }

func (l *Language) edges(at spot) []edge {
	if l.ended(at) {
		return nil
	}
	return l.token(at).nodes[at.node]
}

func (at spot) after(e *edge) spot {
	if e.to == exit {
		return spot{part: at.part + 1}
	}
	return spot{at.part, e.to}
}

// step is one character of a code, with the edge that read it.
type step struct {
	from spot
	edge *edge
	r    rune
}

// Reading is one way to split a code.
type Reading struct {
	Code   string
	Number int64
	// Segments holds each segment's text, and for a field a value that prints so.
	Segments []string

	language *Language
	// texts holds each part's text.
	texts []string
}

func (l *Language) reading(path []step) *Reading {
	reading := &Reading{
		language: l, texts: make([]string, len(l.Parts)),
		Segments: make([]string, l.Parts[len(l.Parts)-1].Segment+1),
	}
	var digits []int
	for _, s := range path {
		part, sent := l.Parts[s.from.part], s.r
		reading.Code += string(s.r)
		reading.texts[s.from.part] += string(s.r)
		if s.edge.sent != nil {
			sent = s.edge.sent.printing(s.r, part.Token.letterCase)
		}
		if part.Segment != Separator {
			reading.Segments[part.Segment] += string(sent)
		}
		if part.Token.number != nil && s.edge.value != noValue {
			if digits = append(digits, int(s.edge.value)); s.edge.to == exit {
				reading.Number = part.Token.number.Value(digits)
			}
		}
	}
	return reading
}
