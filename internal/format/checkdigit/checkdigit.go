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
	// Shortest and Longest bound the covered text, where Longest is not 0.
	Shortest, Longest int
	// The result has Width characters, each from Output.
	Output string
	Width  int
	// Compute takes text that fits the fields above.
	Compute func(text []byte) string
}

var algorithms = map[string]Algorithm{
	"LUHN":     {digits, 0, 0, digits, 1, luhn},
	"GS1":      {digits, 0, 0, digits, 1, gs1},
	"MOD7":     {digits, 0, 0, "0123456", 1, func(text []byte) string { return strconv.Itoa(remainder(0, text, 7)) }},
	"MOD11_2":  {digits, 0, 0, digits + "X", 1, mod11_2},
	"MOD97_10": {alphanumeric, 0, 0, digits, 2, func(text []byte) string { return mod97_10(text, "00") }},
	"ISO11649": {alphanumeric, 1, 21, digits, 2, func(text []byte) string { return mod97_10(text, "RF00") }},
	"ISO6346":  {alphanumeric, 10, 10, digits, 1, iso6346},
	"UPU_S10":  {digits, 8, 8, digits, 1, upuS10},
}

// Named returns the algorithm with a name.
func Named(name string) (Algorithm, bool) {
	algorithm, known := algorithms[name]
	return algorithm, known
}

// Names lists the algorithms.
func Names() []string { return slices.Sorted(maps.Keys(algorithms)) }

// value counts letters on from 10.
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
		sum += value(text[len(text)-1-i]) * (3 - i%2*2)
	}
	return strconv.Itoa((10 - sum%10) % 10)
}

// remainder carries a division on from rest. It reads a letter as the two digits of its value.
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

func mod11_2(text []byte) string {
	product := 0
	for i := range text {
		product = (product + value(text[i])) * 2 % 11
	}
	return strings.Replace(strconv.Itoa((12-product)%11), "10", "X", 1)
}

func mod97_10(text []byte, ending string) string {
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
	return "50987654321"[sum%11:][:1]
}
