package automaton

import (
	"strings"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
)

// dateStyle is everything that a Date token depends on.
type dateStyle struct {
	field              datepattern.Field
	letters, low, high int
	letterCase         string
}

// dateTokens caches a *Token for each dateStyle. There are few styles, so
// nothing is ever evicted.
var dateTokens sync.Map

// Date returns the token for one element of a date pattern, such as MM. Its
// texts are those of every value that the element can have.
func Date(element datepattern.Element, fiscalMonth time.Month, letterCase LetterCase) *Token {
	if element.Field == datepattern.None {
		return Literal(strings.Map(letterCase.Apply, element.Literal))
	}
	low, high := element.Range(fiscalMonth)
	style := dateStyle{element.Field, element.Letters, low, high, letterCase.Name}
	if known, ok := dateTokens.Load(style); ok {
		return known.(*Token)
	}

	t := &Token{nodes: [][]edge{nil}, dateField: element.Field, lowestValue: low}
	prefixes := map[string]int32{}
	for value := low; value <= high; value++ {
		text := strings.Map(letterCase.Apply, string(element.Append(nil, value)))
		// Values that print alike, as January and June do in MMMMM, each need a
		// path, so that Compare sees that they can differ. Milliseconds are the
		// exception: no counter resets by them, so one path for a text is enough.
		redundant := element.Field == datepattern.Millisecond && value > low && text == t.dateTexts[value-low-1]
		if !redundant {
			t.addDateText(text, value, prefixes)
		}
		t.dateTexts = append(t.dateTexts, text)
	}
	dateTokens.Store(style, t)
	return t
}

// addDateText adds a path for an ASCII text, whose last edge carries the value.
// Texts that begin alike share nodes; prefixes maps each beginning to its node.
func (t *Token) addDateText(text string, value int, prefixes map[string]int32) {
	node, last := int32(0), len(text)-1
	for i := range last {
		next, known := prefixes[text[:i+1]]
		if !known {
			next = t.addNode(nil)
			prefixes[text[:i+1]] = next
			t.addEdge(node, edge{runes: setOf(text[i : i+1]), to: next, value: noValue})
		}
		node = next
	}
	t.addEdge(node, edge{runes: setOf(text[last:]), to: exit, value: int32(value)})
}
