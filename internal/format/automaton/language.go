package automaton

import (
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
)

// Language is every code of one version of a rule: a text of each token in
// turn. It treats the tokens as independent, so it also holds codes that no
// request gets, such as one dated 30 February or with a wrong check digit.
type Language struct {
	Parts []Part
	// MaxLength is the most characters that the rule lets a code have.
	MaxLength int
	// Period holds the date fields that make up the reset key: year and month
	// for a counter that resets monthly, and none for one that never does.
	Period datepattern.Fields
	// FiscalMonth is the month in which the fiscal year starts.
	FiscalMonth time.Month
}

// Part is a token, with the index of the rule's segment that it comes from. One
// segment may have several tokens, as a date has one for each element.
type Part struct {
	Token   *Token
	Segment int
}

// Separator is the Segment of the text between two segments.
const Separator = -1

// state is a node of one part's token. The zero state is the start of a
// Language, and the end is node 0 of the part after the last.
type state struct{ part, node int32 }

func (l *Language) isEnd(at state) bool { return int(at.part) == len(l.Parts) }

func (l *Language) token(at state) *Token { return l.Parts[at.part].Token }

func (l *Language) edges(at state) []edge {
	if l.isEnd(at) {
		return nil
	}
	return l.token(at).nodes[at.node]
}

// after returns the state that an edge leads to. One token's exit is the next one's start.
func (at state) after(e *edge) state {
	if e.to == exit {
		return state{part: at.part + 1}
	}
	return state{at.part, e.to}
}

// step is one character of a code, with the edge that read it.
type step struct {
	from state
	edge *edge
	char rune
}
