package automaton

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
)

// runeRange is the runes from low to high.
type runeRange struct{ low, high rune }

// runeSet is in ascending order, with no two ranges touching.
type runeSet []runeRange

// printable leaves out control characters and surrogates.
var printable = runeSet{{' ', '~'}, {0xA0, 0xD7FF}, {0xE000, unicode.MaxRune}}

func setOf(text string) runeSet {
	var ranges []runeRange
	for _, r := range text {
		ranges = append(ranges, runeRange{r, r})
	}
	return merged(ranges)
}

func merged(ranges []runeRange) (set runeSet) {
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

// firstCommon returns the first range that the sets share, and what is left of them.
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

func (s runeSet) meets(other runeSet) bool {
	_, _, _, found := firstCommon(s, other)
	return found
}

func (s runeSet) and(other runeSet) (both runeSet) {
	for {
		common, a, b, found := firstCommon(s, other)
		if !found {
			return both
		}
		both, s, other = append(both, common), a, b
	}
}

func (s runeSet) without(other runeSet) runeSet {
	outside, next := runeSet{}, rune(0)
	for _, span := range other {
		outside, next = append(outside, runeRange{next, span.low - 1}), span.high+1
	}
	return s.and(append(outside, runeRange{next, unicode.MaxRune}))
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

// mapped returns what the set prints as, after a change of letter case.
func (s runeSet) mapped(letterCase func(rune) rune) runeSet {
	var altered, results []runeRange
	for _, r := range casedRunes() {
		if to := letterCase(r); to != r && s.has(r) {
			altered, results = append(altered, runeRange{r, r}), append(results, runeRange{to, to})
		}
	}
	return merged(append(results, s.without(merged(altered))...))
}

// printing returns a rune of the set that prints as r.
func (s runeSet) printing(r rune, letterCase func(rune) rune) rune {
	if !s.has(r) {
		for _, candidate := range casedRunes() {
			if letterCase(candidate) == r && s.has(candidate) {
				return candidate
			}
		}
	}
	return r
}
