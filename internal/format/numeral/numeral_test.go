package numeral_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/codegen/codegen/internal/format/numeral"
)

func TestLettersCountAboveTheDigits(t *testing.T) {
	system := numeral.New(numeral.Style{
		Alphabet: numeral.Decimal, Width: 3, Padding: "0", Letters: 2, LetterAlphabet: "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
	})
	texts := map[int64]string{0: "AA000", 1: "AA001", 999: "AA999", 1000: "AB001", system.Largest(): "ZZ999"}
	for number, want := range texts {
		if got := string(system.Append(nil, number)); got != want {
			t.Errorf("%d printed %s; want %s", number, got, want)
		}
	}
}

func TestRun(t *testing.T) {
	decimal := numeral.Style{Alphabet: numeral.Decimal}
	lettered := numeral.Style{Alphabet: numeral.Decimal, Width: 3, Padding: "0", Letters: 1, LetterAlphabet: "AB"}
	for _, test := range []struct {
		style                       numeral.Style
		number, varying, zero, last int64
	}{
		{decimal, 7, 1, 0, 9},
		{decimal, 12345, 4, 10000, 19999},
		{lettered, 1200, 3, 999, 1998}, // B201, in the run that ends at B999
		{numeral.Style{Alphabet: "01"}, 5, 0, 5, 5},
	} {
		varying, zero, last := numeral.New(test.style).Run(test.number)
		if int64(varying) != test.varying || zero != test.zero || last != test.last {
			t.Errorf("%+v: got %d, %d and %d", test, varying, zero, last)
		}
	}
}

type spelling struct {
	text   string
	digits []int
}

func expand(form numeral.Form) []spelling {
	all := []spelling{{}}
	for _, place := range form {
		var longer []spelling
		for _, start := range all {
			if place.Symbols == nil {
				longer = append(longer, spelling{start.text + string(place.Padding), start.digits})
			}
			for value := place.Low; place.Symbols != nil && value <= place.High; value++ {
				text := start.text + string(place.Symbols[value])
				longer = append(longer, spelling{text, append(slices.Clone(start.digits), value)})
			}
		}
		all = longer
	}
	return all
}

// The proof relies on this: a range's forms are exactly what it prints.
func TestFormsAreWhatARangePrints(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		style := numeral.Style{
			Alphabet: rapid.SampledFrom([]string{"01", "xyz", numeral.Decimal, "0123456789ABCDEF"}).Draw(t, "alphabet"),
			Padding:  rapid.SampledFrom([]string{"0", "1", "x_"}).Draw(t, "padding"),
			Letters:  rapid.IntRange(0, 2).Draw(t, "letters"), LetterAlphabet: "ABC",
		}
		style.Width = rapid.IntRange(min(style.Letters, 1), 3).Draw(t, "width")
		system := numeral.New(style)
		first := rapid.Int64Range(0, min(system.Largest(), 1200)).Draw(t, "first")
		last := rapid.Int64Range(first, min(system.Largest(), 2400)).Draw(t, "last")

		seen := map[int64]bool{}
		for _, form := range system.Forms(first, last) {
			for _, got := range expand(form) {
				number := system.Value(got.digits)
				want := string(system.Append(nil, number))
				if got.text != want || number < first || number > last || seen[number] {
					t.Fatalf("a form gives %s for %d, which prints %s", got.text, number, want)
				}
				seen[number] = true
			}
		}
		if int64(len(seen)) != last-first+1 {
			t.Fatalf("the forms give %d numbers", len(seen))
		}
	})
}
