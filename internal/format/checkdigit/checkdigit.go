// Package checkdigit computes the check characters of standard numbering schemes.
package checkdigit

import (
	"maps"
	"slices"
	"strconv"
)

const (
	digits       = "0123456789"
	alphanumeric = digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// Algorithm is one scheme.
type Algorithm struct {
	// Input holds the characters that it can cover. Letter case is ignored.
	Input string
	// Shortest and Longest bound the length of the covered text. A Longest of 0
	// means that any length will do.
	Shortest, Longest int
	// The result has Width characters, each from Output.
	Output string
	Width  int

	scheme scheme
}

type scheme int

const (
	schemeLuhn scheme = iota
	schemeGS1
	schemeMod7
	schemeMod11_2
	schemeMod97_10
	schemeISO11649
	schemeISO6346
	schemeUPUS10
)

var algorithms = map[string]Algorithm{
	"LUHN":     {scheme: schemeLuhn, Input: digits, Output: digits, Width: 1},
	"GS1":      {scheme: schemeGS1, Input: digits, Output: digits, Width: 1},
	"MOD7":     {scheme: schemeMod7, Input: digits, Output: "0123456", Width: 1},
	"MOD11_2":  {scheme: schemeMod11_2, Input: digits, Output: digits + "X", Width: 1},
	"MOD97_10": {scheme: schemeMod97_10, Input: alphanumeric, Output: digits, Width: 2},
	"ISO11649": {scheme: schemeISO11649, Input: alphanumeric, Shortest: 1, Longest: 21, Output: digits, Width: 2},
	"ISO6346":  {scheme: schemeISO6346, Input: alphanumeric, Shortest: 10, Longest: 10, Output: digits, Width: 1},
	"UPU_S10":  {scheme: schemeUPUS10, Input: digits, Shortest: 8, Longest: 8, Output: digits, Width: 1},
}

// Compute returns the check characters. The text must fit the Algorithm's fields.
func (a *Algorithm) Compute(text []byte) string {
	// A call through a function value would move the caller's text to the heap.
	switch a.scheme {
	case schemeLuhn:
		return mod10(text, &luhnValues)
	case schemeGS1:
		return mod10(text, &gs1Values)
	case schemeMod7:
		return digit(int(reduce(0, text) % 7))
	case schemeMod11_2:
		return mod11_2(text)
	case schemeMod97_10:
		return mod97(text, "00")
	case schemeISO11649:
		// The standard moves the RF that begins a creditor reference to the end.
		return mod97(text, "RF00")
	case schemeISO6346:
		return iso6346(text)
	case schemeUPUS10:
		return upuS10(text)
	}
	panic("checkdigit: unknown scheme")
}

// Named returns the algorithm with a name.
func Named(name string) (Algorithm, bool) {
	algorithm, known := algorithms[name]
	return algorithm, known
}

// Names lists the algorithms.
func Names() []string { return slices.Sorted(maps.Keys(algorithms)) }

// value returns 0 to 9 for a digit, and 10 to 35 for a letter of either case.
func value(character byte) int {
	if character <= '9' {
		return int(character - '0')
	}
	return int(character|0x20-'a') + 10
}

func digit(value int) string { return digits[value : value+1] }

// What a digit is worth in the last place, and in every second place before that.
var (
	luhnValues = [10]int{0, 2, 4, 6, 8, 1, 3, 5, 7, 9} // the digit sum of its double
	gs1Values  = [10]int{0, 3, 6, 9, 12, 15, 18, 21, 24, 27}
)

// mod10 returns the digit that brings the sum of the text to a multiple of 10.
func mod10(text []byte, values *[10]int) string {
	sum, i := 0, len(text)-1
	for ; i > 0; i -= 2 {
		sum += values[text[i]-'0'] + int(text[i-1]-'0')
	}
	if i == 0 {
		sum += values[text[0]-'0']
	}
	return "0987654321"[sum%10:][:1]
}

// nearOverflow is how far a running total may grow before it is reduced. To
// divide at every step would take most of the time.
const nearOverflow = 1 << 56

// reduce returns a number with the same remainders by 7 and by 97 as a long one:
// the digits of total, followed by text. A letter counts as the two digits of its value.
func reduce(total uint64, text []byte) uint64 {
	for _, character := range text {
		if character > '9' {
			total = total*100 + uint64(value(character))
		} else {
			total = total*10 + uint64(character-'0')
		}
		if total >= nearOverflow {
			total %= 7 * 97
		}
	}
	return total
}

func mod11_2(text []byte) string {
	var total uint64
	for _, character := range text {
		total = (total + uint64(character-'0')) * 2
		if total >= nearOverflow {
			total %= 11
		}
	}
	// The character is 12 minus the remainder, modulo 11, and X stands for 10.
	return "10X98765432"[total%11:][:1]
}

func mod97(text []byte, ending string) string {
	check := 98 - int(reduce(reduce(0, text), []byte(ending))%97)
	if check < 10 {
		return "00010203040506070809"[2*check:][:2]
	}
	return strconv.Itoa(check)
}

func iso6346(text []byte) string {
	sum := 0
	for i := range text {
		next := value(text[i])
		if next > 10 {
			next += (next - 1) / 10 // the letters' values leave out multiples of 11
		}
		sum += next << i
	}
	return digit(sum % 11 % 10)
}

func upuS10(text []byte) string {
	sum := 0
	for i, weight := range [...]int{8, 6, 4, 2, 3, 5, 9, 7} {
		sum += value(text[i]) * weight
	}
	// The digit is 11 minus the remainder, except that 11 becomes 5 and 10 becomes 0.
	return "50987654321"[sum%11:][:1]
}
