package numeral

import "slices"

// Place is one character of a Form. It is either Padding, or any one of the
// digits from Symbols[Low] to Symbols[High].
type Place struct {
	// Symbols is nil for padding.
	Symbols   []rune
	Low, High int
	Padding   rune
}

// Form stands for every text made by one choice at each of its places.
type Form []Place

// Forms returns forms that together print exactly the numbers from first to
// last. For 7 to 25 they are [7-9], 1[0-9] and 2[0-5]. The first form begins with
// first, and there are only a few forms for each digit of last.
func (s *System) Forms(first, last int64) []Form {
	if s.letters == 0 {
		return s.paddedForms(first, last)
	}
	firstRound, from := s.split(first)
	lastRound, to := s.split(last)
	if firstRound == lastRound {
		return s.roundForms(firstRound, lastRound, from, to)
	}
	return slices.Concat(
		s.roundForms(firstRound, firstRound, from, s.round),
		s.roundForms(firstRound+1, lastRound-1, 1, s.round),
		s.roundForms(lastRound, lastRound, 1, to),
	)
}

// roundForms covers the letters from firstRound to lastRound, each followed by
// the digits of the numbers from from to to.
func (s *System) roundForms(firstRound, lastRound, from, to int64) (forms []Form) {
	if firstRound > lastRound {
		return nil
	}
	base := len(s.letterSymbols)
	heads := between(digitsOf(firstRound, base, s.letters), digitsOf(lastRound, base, s.letters), s.letterSymbols)
	tails := s.paddedForms(from, to)
	for _, head := range heads {
		forms = append(forms, prefixed(head, tails)...)
	}
	return forms
}

// paddedForms covers the numbers one length at a time, since each length has its own padding.
func (s *System) paddedForms(first, last int64) (forms []Form) {
	base := len(s.symbols)
	for first <= last {
		low := digitsOf(first, base, 1)
		end := min(last, power(base, len(low))-1)
		var padding Form
		for _, symbol := range s.padding(len(low)) {
			padding = append(padding, Place{Padding: symbol})
		}
		forms = append(forms, prefixed(padding, between(low, digitsOf(end, base, 1), s.symbols))...)
		first = end + 1
	}
	return forms
}

// between covers the digit strings from low to high, which have the same length.
// It splits them by their first digit: low's, those in the middle, and high's.
func between(low, high []int, symbols []rune) []Form {
	if len(low) == 0 {
		return []Form{nil}
	}
	starting := func(from, to int, low, high []int) []Form {
		if from > to {
			return nil
		}
		return prefixed(Form{{Symbols: symbols, Low: from, High: to}}, between(low, high, symbols))
	}
	zeros, tops := make([]int, len(low)-1), slices.Repeat([]int{len(symbols) - 1}, len(low)-1)
	switch {
	case low[0] == high[0] || slices.Equal(low[1:], zeros) && slices.Equal(high[1:], tops):
		return starting(low[0], high[0], low[1:], high[1:])
	case slices.Equal(low[1:], zeros):
		return append(starting(low[0], high[0]-1, zeros, tops), starting(high[0], high[0], zeros, high[1:])...)
	}
	rest := between(append([]int{low[0] + 1}, zeros...), high, symbols)
	return append(starting(low[0], low[0], low[1:], tops), rest...)
}

func prefixed(head Form, tails []Form) []Form {
	forms := make([]Form, len(tails))
	for i, tail := range tails {
		forms[i] = slices.Concat(head, tail)
	}
	return forms
}
