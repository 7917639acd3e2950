// Package checkdigit computes the check characters of standard numbering schemes.
package checkdigit

import (
	"maps"
	"slices"
	"strconv"
	"strings"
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
	// Compute returns the check characters. The text must fit the fields above.
	Compute func(text []byte) string
}

var algorithms = map[string]Algorithm{
	"LUHN":     {Input: digits, Output: digits, Width: 1, Compute: luhn},
	"GS1":      {Input: digits, Output: digits, Width: 1, Compute: gs1},
	"MOD7":     {Input: digits, Output: "0123456", Width: 1, Compute: mod7},
	"MOD11_2":  {Input: digits, Output: digits + "X", Width: 1, Compute: mod11_2},
	"MOD97_10": {Input: alphanumeric, Output: digits, Width: 2, Compute: mod97_10},
	"ISO11649": {Input: alphanumeric, Shortest: 1, Longest: 21, Output: digits, Width: 2, Compute: iso11649},
	"ISO6346":  {Input: alphanumeric, Shortest: 10, Longest: 10, Output: digits, Width: 1, Compute: iso6346},
	"UPU_S10":  {Input: digits, Shortest: 8, Longest: 8, Output: digits, Width: 1, Compute: upuS10},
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

func luhn(text []byte) string {
	sum := 0
	for i := range text {
		digit := value(text[len(text)-1-i])
		if i%2 == 0 {
			digit = value("0246813579"[digit]) // the digit sum of its double
		}
		sum += digit
	}
	return strconv.Itoa((10 - sum%10) % 10)
}

func gs1(text []byte) string {
	sum := 0
	for i := range text {
		weight := 1
		if i%2 == 0 {
			weight = 3
		}
		sum += value(text[len(text)-1-i]) * weight
	}
	return strconv.Itoa((10 - sum%10) % 10)
}

// remainder divides a long number by modulus. The number is text, preceded by
// digits that left the remainder rest. A letter counts as the two digits of its value.
func remainder(rest int, text []byte, modulus int) int {
	for i := range text {
		next := value(text[i])
		if next >= 10 {
			rest *= 10
		}
		rest = (rest*10 + next) % modulus
	}
	return rest
}

func mod7(text []byte) string { return strconv.Itoa(remainder(0, text, 7)) }

func mod11_2(text []byte) string {
	product := 0
	for i := range text {
		product = (product + value(text[i])) * 2 % 11
	}
	return strings.Replace(strconv.Itoa((12-product)%11), "10", "X", 1)
}

func mod97_10(text []byte) string { return mod97(text, "00") }

// iso11649 includes the RF that begins a creditor reference, which the standard moves to the end.
func iso11649(text []byte) string { return mod97(text, "RF00") }

func mod97(text []byte, ending string) string {
	check := 98 - remainder(remainder(0, text, 97), []byte(ending), 97)
	if check < 10 {
		return "0" + strconv.Itoa(check)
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
	return strconv.Itoa(sum % 11 % 10)
}

func upuS10(text []byte) string {
	sum := 0
	for i, weight := range [...]int{8, 6, 4, 2, 3, 5, 9, 7} {
		sum += value(text[i]) * weight
	}
	// The digit is 11 minus the remainder, except that 11 becomes 5 and 10 becomes 0.
	return "50987654321"[sum%11:][:1]
}
