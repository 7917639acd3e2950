package automaton

import (
	"maps"
	"slices"
)

// MaxLength is the most characters that a code can have.
const MaxLength = 128

// measure returns the characters that can stand at each place, up to one past
// MaxLength, and the length of the shortest text.
func (t *Token) measure() (places []runeSet, shortest int) {
	t.measured.Do(func() { t.places, t.shortest = t.explore() })
	return t.places, t.shortest
}

func (t *Token) explore() (places []runeSet, shortest int) {
	var place runeSet
	var classesBefore map[*runeRange]runeSet
	for level := []int32{0}; len(level) > 0 && len(places) <= MaxLength; {
		var next []int32
		// Many edges share a class, and a loop meets the same ones at every place.
		classes, seen := map[*runeRange]runeSet{}, make([]bool, len(t.nodes))
		for _, node := range level {
			for _, e := range t.nodes[node] {
				classes[&e.runes[0]] = e.runes
				if e.to == exit && shortest == 0 {
					shortest = len(places) + 1
				} else if e.to != exit && !seen[e.to] {
					seen[e.to], next = true, append(next, e.to)
				}
			}
		}
		if !maps.EqualFunc(classes, classesBefore, func(_, _ runeSet) bool { return true }) {
			place, classesBefore = merged(slices.Concat(slices.Collect(maps.Values(classes))...)), classes
		}
		places, level = append(places, place), next
	}
	if shortest == 0 {
		shortest = len(places)
	}
	return places, shortest
}

// Lengths returns how many characters the tokens print together, at least and
// at most. A token with no bound counts as one past MaxLength.
func Lengths(tokens []*Token) (shortest, longest int) {
	for _, t := range tokens {
		places, least := t.measure()
		shortest, longest = shortest+least, longest+len(places)
	}
	return shortest, longest
}

// Lengths returns how many characters a code has, at least and at most.
func (l *Language) Lengths() (shortest, longest int) {
	tokens := make([]*Token, len(l.Parts))
	for i, part := range l.Parts {
		tokens[i] = part.Token
	}
	shortest, longest = Lengths(tokens)
	return shortest, min(longest, l.MaxLength)
}

// Stray returns a character that the tokens can print and allowed lacks.
func Stray(tokens []*Token, allowed string) (stray rune, found bool) {
	for _, t := range tokens {
		places, _ := t.measure()
		for _, place := range places {
			if outside := place.without(setOf(allowed)); len(outside) > 0 {
				return outside[0].low, true
			}
		}
	}
	return 0, false
}
