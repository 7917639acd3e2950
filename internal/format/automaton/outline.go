package automaton

import (
	"slices"
	"strings"
)

// Outline is a short, rough pattern that every code of a Language fits, such as
// INV20##-###. A [Sieve] uses it to rule the language out without building it.
// Outlines are stored with rules, so the meaning of their symbols must not change.
type Outline string

// The wildcards of an outline. Any other character stands for itself.
const (
	oneDigit  = '#'
	oneOfAny  = '?'
	anyDigits = '+' // zero or more
	anyText   = '*' // zero or more

	wildcards = "#?+*"
)

var digits = setOf("0123456789")

// Outline returns the language's outline. Each token gives one symbol for each
// character of its shortest text, and one more if it has longer texts.
func (l *Language) Outline() Outline {
	var outline strings.Builder
	notDigits := func(place runeSet) bool { return len(place.without(digits)) > 0 }
	for _, part := range l.Parts {
		places, shortest := part.Token.measure()
		for _, place := range places[:shortest] {
			switch only := place[0].low; {
			case len(place) == 1 && only == place[0].high && !strings.ContainsRune(wildcards, only):
				outline.WriteRune(only)
			case notDigits(place):
				outline.WriteRune(oneOfAny)
			default:
				outline.WriteRune(oneDigit)
			}
		}
		if optional := places[shortest:]; slices.ContainsFunc(optional, notDigits) {
			outline.WriteRune(anyText)
		} else if len(optional) > 0 {
			outline.WriteRune(anyDigits)
		}
	}
	return Outline(outline.String())
}
