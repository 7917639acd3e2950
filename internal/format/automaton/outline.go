package automaton

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// Outline is a rough, short picture of a Language, with which most rules can be
// ruled out of a comparison unread. Outlines are stored.
type Outline string

// In an outline, all other characters stand for themselves.
const (
	oneDigit  = '#'
	oneOfAny  = '?'
	anyDigits = '+'
	anyText   = '*'
)

var digits = setOf("0123456789")

// Outline returns a picture that every code of the language fits.
func (l *Language) Outline() Outline {
	var picture strings.Builder
	notDigits := func(place runeSet) bool { return len(place.without(digits)) > 0 }
	for _, part := range l.Parts {
		places, shortest := part.Token.measure()
		for _, place := range places[:shortest] {
			switch only := place[0].low; {
			case len(place) == 1 && only == place[0].high && !strings.ContainsRune("#?+*", only):
				picture.WriteRune(only)
			case notDigits(place):
				picture.WriteRune(oneOfAny)
			default:
				picture.WriteRune(oneDigit)
			}
		}
		if optional := places[shortest:]; slices.ContainsFunc(optional, notDigits) {
			picture.WriteRune(anyText)
		} else if len(optional) > 0 {
			picture.WriteRune(anyDigits)
		}
	}
	return Outline(picture.String())
}

// Sieve reads outlines with one Language. It remembers each step, so that
// thousands of outlines cost little more than their length.
type Sieve struct {
	language *Language
	// sets holds the sets of spots met so far: the start, then the empty set.
	sets  [][]spot
	ids   map[string]int32
	steps map[sieveStep]int32
}

type sieveStep struct {
	from   int32
	symbol rune
}

const emptySet = 1

// Sieve returns a Sieve, which is not safe for concurrent use.
func (l *Language) Sieve() *Sieve {
	s := &Sieve{language: l, ids: map[string]int32{}, steps: map[sieveStep]int32{}}
	s.id([]spot{{}})
	s.id(nil)
	return s
}

// Passes is false only if no code of the language fits the outline.
func (s *Sieve) Passes(outline Outline) bool {
	set := int32(0)
	for _, symbol := range outline {
		next, known := s.steps[sieveStep{set, symbol}]
		if !known {
			next = s.id(s.read(s.sets[set], symbol))
			s.steps[sieveStep{set, symbol}] = next
		}
		if set = next; set == emptySet {
			return false
		}
	}
	return slices.ContainsFunc(s.sets[set], s.language.ended)
}

func (s *Sieve) read(from []spot, symbol rune) (to []spot) {
	runes := runeSet{{symbol, symbol}}
	switch symbol {
	case oneDigit, anyDigits:
		runes = digits
	case oneOfAny, anyText:
		runes = printable
	}
	seen := map[spot]bool{}
	add := func(at spot) {
		if !seen[at] {
			seen[at], to = true, append(to, at)
		}
	}
	follow := func(at spot) {
		for _, e := range s.language.edges(at) {
			if e.runes.meets(runes) {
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
	for _, at := range from {
		add(at)
	}
	for next := 0; next < len(to); next++ { //nolint:intrange // to grows
		follow(to[next])
	}
	return to
}

func (s *Sieve) id(set []spot) int32 {
	slices.SortFunc(set, func(a, b spot) int { return cmp.Or(cmp.Compare(a.part, b.part), cmp.Compare(a.node, b.node)) })
	key := make([]byte, 0, 4*len(set))
	for _, at := range set {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(at.part)), uint64(at.node))
	}
	id, known := s.ids[string(key)]
	if !known {
		id = int32(len(s.sets))
		s.ids[string(key)], s.sets = id, append(s.sets, set)
	}
	return id
}
