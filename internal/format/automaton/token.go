// Package automaton describes every code that a rule can print, as a small
// automaton. From that one description it proves that two requests cannot get
// the same code, finds two that can, and reads a code back into its parts.
// docs/internals/proof.md has the argument.
package automaton

import (
	"strings"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
	"github.com/codegen/codegen/internal/format/numeral"
)

// LetterCase is a change of letter case.
type LetterCase struct {
	// Name is equal for equal changes.
	Name  string
	Apply func(rune) rune
}

// Token is a set of texts, none of them empty: the paths from node 0 to exit.
// Every node lies on such a path.
type Token struct {
	nodes [][]edge
	// role names what the token's characters say about the request: which
	// number it got, or which own counter it used.
	role string

	number *numeral.System
	// A date token prints texts[value-low] for each value of its field.
	field datepattern.Field
	low   int
	texts []string
	// letterCase belongs to a token for a field's value.
	letterCase func(rune) rune

	measured sync.Once
	places   []runeSet
	shortest int
}

const (
	exit    = -1
	noValue = -1
)

type edge struct {
	runes runeSet
	to    int32
	// value is that of a number's digit or, on the way out, of a date's field.
	value int32
	// sent is what the caller may have sent, before the change of letter case.
	sent runeSet
}

// Literal is the token for one text, which is not empty.
func Literal(text string) *Token {
	var places []string
	for _, r := range text {
		places = append(places, string(r))
	}
	return Places(places)
}

// Places is the token for any text that has, at each place, one of the
// characters given for it.
func Places(places []string) *Token {
	t := &Token{}
	for i, characters := range places {
		t.nodes = append(t.nodes, []edge{{runes: setOf(characters), to: int32(i + 1), value: noValue}})
	}
	t.nodes[len(places)-1][0].to = exit
	return t
}

type dateKey struct {
	field              datepattern.Field
	letters, low, high int
	letterCase         string
}

// dateTokens is bounded by the few styles that there are.
var dateTokens sync.Map

// Date is the token for one element of a date pattern.
func Date(element datepattern.Element, fiscalMonth time.Month, letterCase LetterCase) *Token {
	if element.Field == datepattern.None {
		return Literal(strings.Map(letterCase.Apply, element.Literal))
	}
	low, high := element.Range(fiscalMonth)
	key := dateKey{element.Field, element.Letters, low, high, letterCase.Name}
	if known, ok := dateTokens.Load(key); ok {
		return known.(*Token)
	}

	t := &Token{nodes: [][]edge{nil}, field: element.Field, low: low}
	prefixes := map[string]int32{}
	for value := low; value <= high; value++ {
		text := strings.Map(letterCase.Apply, string(element.Append(nil, value)))
		// Milliseconds that print alike differ in nothing that matters here.
		if element.Field != datepattern.Millisecond || value == low || text != t.texts[value-low-1] {
			t.addText(text, value, prefixes)
		}
		t.texts = append(t.texts, text)
	}
	dateTokens.Store(key, t)
	return t
}

// addText takes ASCII text, and shares the nodes of its prefixes.
func (t *Token) addText(text string, value int, prefixes map[string]int32) {
	node, last := int32(0), len(text)-1
	for i := range last {
		next, known := prefixes[text[:i+1]]
		if !known {
			next = t.addNode(nil)
			prefixes[text[:i+1]] = next
			t.nodes[node] = append(t.nodes[node], edge{runes: setOf(text[i : i+1]), to: next, value: noValue})
		}
		node = next
	}
	t.nodes[node] = append(t.nodes[node], edge{runes: setOf(text[last:]), to: exit, value: int32(value)})
}

// Number is the token for the numbers from first to last.
func Number(system *numeral.System, first, last int64) *Token {
	t := &Token{nodes: [][]edge{nil}, number: system, role: "number " + system.Radix()}
	// Forms that end alike share their nodes.
	type ending struct {
		symbols   *rune
		low, high int
		padding   rune
		to        int32
	}
	endings := map[ending]int32{}
	for _, form := range system.Forms(first, last) {
		to := int32(exit)
		for i := len(form) - 1; i > 0; i-- {
			key := ending{low: form[i].Low, high: form[i].High, padding: form[i].Padding, to: to}
			if form[i].Symbols != nil {
				key.symbols = &form[i].Symbols[0]
			}
			if _, known := endings[key]; !known {
				endings[key] = t.addNode(edgesOf(form[i], to))
			}
			to = endings[key]
		}
		t.nodes[0] = append(t.nodes[0], edgesOf(form[0], to)...)
	}
	return t
}

func edgesOf(place numeral.Place, to int32) []edge {
	if place.Symbols == nil {
		return []edge{{runes: runeSet{{place.Padding, place.Padding}}, to: to, value: noValue}}
	}
	edges := make([]edge, 0, place.High-place.Low+1)
	for value := place.Low; value <= place.High; value++ {
		symbol := place.Symbols[value]
		edges = append(edges, edge{runes: runeSet{{symbol, symbol}}, to: to, value: int32(value)})
	}
	return edges
}

func (t *Token) addNode(edges []edge) int32 {
	t.nodes = append(t.nodes, edges)
	return int32(len(t.nodes) - 1)
}

// roleOf is empty for a character that says nothing of number or own counter.
func (t *Token) roleOf(e *edge) string {
	if t.number != nil && e.value == noValue {
		return ""
	}
	return t.role
}
