package automaton

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// Sieve tests the outlines of other languages against one Language, to find the
// few that need a [Compare].
//
// It reads an outline symbol by symbol, and tracks the set of states that the
// language could be in. Each step from one set to the next is cached, so
// thousands of similar outlines cost little more than a map lookup a symbol.
type Sieve struct {
	language *Language
	// sets holds the sets of states met so far. A set's id is its index.
	sets [][]state
	// ids finds a set's id by its encoded states.
	ids   map[string]int32
	steps map[sieveStep]int32
}

type sieveStep struct {
	from   int32
	symbol rune
}

// The ids of the two sets that every Sieve begins with.
const (
	startSet int32 = iota
	emptySet
)

// Sieve returns a new Sieve, which is not safe for concurrent use.
func (l *Language) Sieve() *Sieve {
	s := &Sieve{language: l, ids: map[string]int32{}, steps: map[sieveStep]int32{}}
	s.intern([]state{{}}) // startSet
	s.intern(nil)         // emptySet
	return s
}

// Passes reports whether a code of the sieve's language might fit the outline.
// If not, the outline's language has no code in common with it.
func (s *Sieve) Passes(outline Outline) bool {
	set := startSet
	for _, symbol := range outline {
		next, known := s.steps[sieveStep{set, symbol}]
		if !known {
			next = s.intern(s.read(s.sets[set], symbol))
			s.steps[sieveStep{set, symbol}] = next
		}
		if next == emptySet {
			return false
		}
		set = next
	}
	return slices.ContainsFunc(s.sets[set], s.language.isEnd)
}

// read returns the states that a text matching one symbol of an outline can lead to.
func (s *Sieve) read(from []state, symbol rune) (to []state) {
	runes := runeSet{{symbol, symbol}}
	switch symbol {
	case oneDigit, anyDigits:
		runes = digits
	case oneOfAny, anyText:
		runes = printable
	}
	seen := map[state]bool{}
	add := func(at state) {
		if !seen[at] {
			seen[at] = true
			to = append(to, at)
		}
	}
	follow := func(at state) {
		for _, e := range s.language.edges(at) {
			if e.runes.intersects(runes) {
				add(at.after(&e))
			}
		}
	}

	if symbol != anyDigits && symbol != anyText {
		for _, at := range from {
			follow(at)
		}
		return to
	}
	// The symbol stands for any number of characters, so keep the states that
	// read none, and follow edges until no new state turns up.
	for _, at := range from {
		add(at)
	}
	for next := 0; next < len(to); next++ { //nolint:intrange // follow appends to the slice
		follow(to[next])
	}
	return to
}

// intern sorts a set and returns its id, which is the same for equal sets.
func (s *Sieve) intern(set []state) int32 {
	slices.SortFunc(set, func(a, b state) int {
		return cmp.Or(cmp.Compare(a.part, b.part), cmp.Compare(a.node, b.node))
	})
	key := make([]byte, 0, 4*len(set))
	for _, at := range set {
		key = binary.AppendUvarint(key, uint64(at.part))
		key = binary.AppendUvarint(key, uint64(at.node))
	}
	id, known := s.ids[string(key)]
	if !known {
		id = int32(len(s.sets))
		s.ids[string(key)] = id
		s.sets = append(s.sets, set)
	}
	return id
}
