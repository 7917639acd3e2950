package automaton

import "github.com/codegen/codegen/internal/format/numeral"

// Number returns the token for exactly the numbers from first to last. Its size
// depends on how many digits they have, not on how many numbers there are.
func Number(system *numeral.System, first, last int64) *Token {
	// The role names the radix, because the digits 1 and 0 are the same number
	// in two systems only if both count in the same base.
	t := &Token{nodes: [][]edge{nil}, number: system, role: "number " + system.Radix()}

	// Build each form from its last place to its first, so that forms that end
	// alike can share their nodes.
	type ending struct {
		symbols   *rune // identifies the alphabet, since a slice cannot be a map key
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

// edgesOf returns one edge for a place of padding, or one for each digit that
// can stand at the place.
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
