package automaton

import (
	"sync"

	"github.com/codegen/codegen/internal/format/datepattern"
	"github.com/codegen/codegen/internal/format/numeral"
)

// LetterCase is a change of letter case, such as to upper case.
type LetterCase struct {
	// Name identifies the change in caches, so different changes need different names.
	Name  string
	Apply func(rune) rune
}

// Token is a set of texts, none of them empty. Each is spelled by a path of
// edges from node 0 to exit, and every edge lies on such a path.
type Token struct {
	// nodes[i] holds the edges that leave node i.
	nodes [][]edge
	// role names what the token's characters say about a request: which number
	// it got, or which counter it used. It is empty if they say neither.
	role string

	// number is set in a Number token.
	number *numeral.System

	// These are set in a Date token, which prints a value of dateField as
	// dateTexts[value-lowestValue].
	dateField   datepattern.Field
	lowestValue int
	dateTexts   []string

	// letterCase is set in a Field token.
	letterCase func(rune) rune

	// These hold the result of measure.
	measured sync.Once
	places   []runeSet
	shortest int
}

const (
	// exit stands for the node after a token's last character.
	exit    = -1
	noValue = -1
)

// edge reads one character, which may be any of runes.
type edge struct {
	runes runeSet
	to    int32
	// value is the digit's value in a Number token, and the date field's value
	// on the last edge of a Date token. Otherwise it is noValue.
	value int32
	// sent is set in a Field token. It holds the characters that a caller may
	// send here, before the change of letter case.
	sent runeSet
}

// Literal returns the token for one text, which must not be empty.
func Literal(text string) *Token {
	var places []string
	for _, r := range text {
		places = append(places, string(r))
	}
	return Places(places)
}

// Places returns the token for the texts whose character i is any of places[i].
// There must be at least one place, and none may be empty.
func Places(places []string) *Token {
	t := &Token{}
	for i, characters := range places {
		t.addNode([]edge{{runes: setOf(characters), to: int32(i + 1), value: noValue}})
	}
	t.nodes[len(places)-1][0].to = exit
	return t
}

func (t *Token) addNode(edges []edge) int32 {
	t.nodes = append(t.nodes, edges)
	return int32(len(t.nodes) - 1)
}

func (t *Token) addEdge(from int32, e edge) { t.nodes[from] = append(t.nodes[from], e) }

// roleOf returns the role of the character that an edge reads. A number's
// padding has none, since it does not affect the number's value.
func (t *Token) roleOf(e *edge) string {
	if t.number != nil && e.value == noValue {
		return ""
	}
	return t.role
}
