package automaton

import (
	"maps"
	"slices"
)

// MaxLength is the most characters that a code can have.
const MaxLength = 128

// measure returns the characters that can stand at each place of the token's
// texts, and the length of its shortest text. There are as many places as the
// longest text has, but at most MaxLength+1, since a field may have no limit.
func (t *Token) measure() (places []runeSet, shortest int) {
	t.measured.Do(func() { t.places, t.shortest = t.explore() })
	return t.places, t.shortest
}

// explore does the work of measure. Each round takes the nodes that can be
// reached after so many characters, and unites the sets on their edges.
func (t *Token) explore() (places []runeSet, shortest int) {
	var place runeSet
	var setsBefore map[*runeRange]runeSet
	for level := []int32{0}; len(level) > 0 && len(places) <= MaxLength; {
		var next []int32
		seen := make([]bool, len(t.nodes))
		// Many edges share one large set, so collect the sets by address.
		sets := map[*runeRange]runeSet{}
		for _, node := range level {
			for _, e := range t.nodes[node] {
				sets[&e.runes[0]] = e.runes
				if e.to == exit && shortest == 0 {
					shortest = len(places) + 1
				} else if e.to != exit && !seen[e.to] {
					seen[e.to] = true
					next = append(next, e.to)
				}
			}
		}
		// A loop meets the same sets at every place. Unite them only once.
		sameSets := maps.EqualFunc(sets, setsBefore, func(_, _ runeSet) bool { return true })
		if !sameSets {
			place = setOfRanges(slices.Concat(slices.Collect(maps.Values(sets))...))
			setsBefore = sets
		}
		places = append(places, place)
		level = next
	}
	if shortest == 0 { // even the shortest text is too long for a code
		shortest = len(places)
	}
	return places, shortest
}

// Lengths returns how many characters the tokens print together, at least and
// at most. A token with no limit counts as MaxLength+1.
func Lengths(tokens []*Token) (shortest, longest int) {
	for _, t := range tokens {
		places, least := t.measure()
		shortest += least
		longest += len(places)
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

// Stray returns a character that the tokens can print but that is not in allowed.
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
