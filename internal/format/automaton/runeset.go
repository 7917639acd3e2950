package automaton

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
)

// runeRange is the runes from low to high, both included.
type runeRange struct{ low, high rune }

// runeSet is a set of runes. Its ranges ascend, and no two overlap or touch.
type runeSet []runeRange

// printable holds every rune that a code can have: all but control characters and surrogates.
var printable = runeSet{{' ', '~'}, {0xA0, 0xD7FF}, {0xE000, unicode.MaxRune}}

func setOf(text string) runeSet {
	var ranges []runeRange
	for _, r := range text {
		ranges = append(ranges, runeRange{r, r})
	}
	return setOfRanges(ranges)
}

// setOfRanges sorts ranges in place, and returns their union.
func setOfRanges(ranges []runeRange) (set runeSet) {
	slices.SortFunc(ranges, func(a, b runeRange) int { return cmp.Compare(a.low, b.low) })
	for _, next := range ranges {
		if last := len(set) - 1; last >= 0 && next.low <= set[last].high+1 {
			set[last].high = max(set[last].high, next.high)
		} else {
			set = append(set, next)
		}
	}
	return set
}

func (s runeSet) has(r rune) bool {
	i, _ := slices.BinarySearchFunc(s, r, func(span runeRange, r rune) int { return cmp.Compare(span.high, r) })
	return i < len(s) && s[i].low <= r
}

// firstCommon returns the lowest range that two sets share, and the parts of
// them that remain to be searched for the next.
func firstCommon(a, b runeSet) (common runeRange, restA, restB runeSet, found bool) {
	for len(a) > 0 && len(b) > 0 && !found {
		common = runeRange{max(a[0].low, b[0].low), min(a[0].high, b[0].high)}
		found = common.low <= common.high
		if a[0].high < b[0].high {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return common, a, b, found
}

func (s runeSet) intersects(other runeSet) bool {
	_, _, _, found := firstCommon(s, other)
	return found
}

func (s runeSet) intersection(other runeSet) (both runeSet) {
	for {
		common, a, b, found := firstCommon(s, other)
		if !found {
			return both
		}
		both = append(both, common)
		s, other = a, b
	}
}

func (s runeSet) without(other runeSet) runeSet {
	outside, next := runeSet{}, rune(0)
	for _, span := range other {
		outside = append(outside, runeRange{next, span.low - 1})
		next = span.high + 1
	}
	return s.intersection(append(outside, runeRange{next, unicode.MaxRune}))
}

// casedRunes lists every rune that a change of letter case can alter.
var casedRunes = sync.OnceValue(func() (runes []rune) {
	for _, cased := range unicode.CaseRanges {
		for r := cased.Lo; r <= cased.Hi; r++ {
			runes = append(runes, rune(r))
		}
	}
	return runes
})

// withCase returns the runes that the set's runes become after a change of letter case.
func (s runeSet) withCase(letterCase func(rune) rune) runeSet {
	var altered, results []runeRange
	for _, r := range casedRunes() {
		if to := letterCase(r); to != r && s.has(r) {
			altered = append(altered, runeRange{r, r})
			results = append(results, runeRange{to, to})
		}
	}
	return setOfRanges(append(results, s.without(setOfRanges(altered))...))
}

// sourceOf undoes withCase for one rune: it returns a rune of the set that becomes r.
func (s runeSet) sourceOf(r rune, letterCase func(rune) rune) rune {
	if !s.has(r) {
		for _, candidate := range casedRunes() {
			if letterCase(candidate) == r && s.has(candidate) {
				return candidate
			}
		}
	}
	return r
}
