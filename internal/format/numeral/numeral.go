// Package numeral prints a counter's numbers: padded, in any alphabet, and with
// letters that count above the digits.
package numeral

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Max is the highest number of any counter.
const Max = 999_999_999_999_999_999

// Decimal is the usual alphabet.
const Decimal = "0123456789"

// Style describes a System.
type Style struct {
	// Alphabet has at least two symbols, the zero first.
	Alphabet string
	// Width is the least number of characters after the letters. Padding is
	// repeated and cut to fill it.
	Width   int
	Padding string
	// Letters is how many symbols of LetterAlphabet come before the digits, and
	// advance when the digits run out: AA999 is followed by AB001. It needs a Width.
	Letters        int
	LetterAlphabet string
}

// System prints numbers in one Style.
type System struct {
	width, letters int
	symbols        []rune
	letterSymbols  []rune
	decimal        bool
	// paddings[i] is the padding of i characters.
	paddings []string
	// round is how many numbers share the same letters: 999, for AA001 to AA999.
	round int64
}

// New returns the System for a Style.
func New(style Style) *System {
	s := &System{
		width: style.Width, letters: style.Letters, decimal: style.Alphabet == Decimal,
		symbols: []rune(style.Alphabet), letterSymbols: []rune(style.LetterAlphabet),
	}
	padding := []rune(strings.Repeat(style.Padding, s.width))
	for len(s.paddings) < s.width {
		s.paddings = append(s.paddings, string(padding[:len(s.paddings)]))
	}
	s.round = power(len(s.symbols), s.width) - 1
	return s
}

// Append prints a number from 0 to Largest.
func (s *System) Append(dst []byte, number int64) []byte {
	if s.letters > 0 {
		var rounds int64
		rounds, number = s.split(number)
		dst = appendSymbols(dst, digitsOf(rounds, len(s.letterSymbols), s.letters), s.letterSymbols)
	}
	if s.decimal {
		var buffer [20]byte
		text := strconv.AppendInt(buffer[:0], number, 10)
		return append(append(dst, s.padding(len(text))...), text...)
	}
	digits := digitsOf(number, len(s.symbols), 1)
	return appendSymbols(append(dst, s.padding(len(digits))...), digits, s.symbols)
}

// Run finds the numbers, from this one to last, whose texts differ only in their
// final digits, so that a caller can print one text and then overwrite those.
// varying is how many digits that is, at most 4, and zero is the number at which
// they would all be 0. For 12345 it returns 4, 10000 and 19999.
//
// If the alphabet is not Decimal, no digits vary and the run is just this number.
func (s *System) Run(number int64) (varying int, zero, last int64) {
	if !s.decimal {
		return 0, number, number
	}
	printed, left := number, int64(Max)
	if s.letters > 0 {
		_, printed = s.split(number)
		left = s.round - printed
	}
	size := int64(10)
	for varying = 1; varying < 4 && printed >= size; varying++ {
		size *= 10
	}
	zero = number - printed%size
	return varying, zero, min(zero+size-1, number+left)
}

// Value returns the number that is written with these digits: first the values
// of its letters, then those of the digits after the padding.
func (s *System) Value(digits []int) int64 {
	return valueOf(digits[:s.letters], len(s.letterSymbols))*s.round + valueOf(digits[s.letters:], len(s.symbols))
}

// Radix names the system's way of counting. Systems with the same Radix give the
// same Value for the same digits. The proof that codes never repeat relies on that.
func (s *System) Radix() string {
	if s.letters == 0 {
		return strconv.Itoa(len(s.symbols))
	}
	return fmt.Sprint(len(s.symbols), len(s.letterSymbols), s.letters, s.round)
}

// Largest is the highest number that the System can print.
func (s *System) Largest() int64 {
	if s.letters == 0 {
		return Max
	}
	rounds := power(len(s.letterSymbols), s.letters)
	if rounds > Max/s.round {
		return Max
	}
	return rounds * s.round
}

// LargestWithin is the highest number that prints in so many characters, or -1.
func (s *System) LargestWithin(characters int) int64 {
	switch {
	case characters < s.letters+max(s.width, 1):
		return -1
	case s.letters > 0:
		return s.Largest()
	}
	return power(len(s.symbols), characters) - 1
}

// split returns the number that the letters show, and the one that the digits show.
func (s *System) split(number int64) (rounds, rest int64) {
	rounds = max(number-1, 0) / s.round
	return rounds, number - rounds*s.round
}

func (s *System) padding(digits int) string {
	if digits >= s.width {
		return ""
	}
	return s.paddings[s.width-digits]
}

// power returns base to the exponent, or Max+1 if that is less.
func power(base, exponent int) int64 {
	result := int64(1)
	for range exponent {
		if result > (Max+1)/int64(base) {
			return Max + 1
		}
		result *= int64(base)
	}
	return result
}

// digitsOf returns a number's digits, the highest first, with leading zeros up to atLeast.
func digitsOf(number int64, base, atLeast int) []int {
	digits := make([]int, 0, 20)
	for ; number > 0 || len(digits) < atLeast; number /= int64(base) {
		digits = append(digits, int(number%int64(base)))
	}
	slices.Reverse(digits)
	return digits
}

func valueOf(digits []int, base int) (number int64) {
	for _, digit := range digits {
		number = number*int64(base) + int64(digit)
	}
	return number
}

func appendSymbols(dst []byte, digits []int, symbols []rune) []byte {
	for _, digit := range digits {
		dst = utf8.AppendRune(dst, symbols[digit])
	}
	return dst
}
