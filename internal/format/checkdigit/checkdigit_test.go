package checkdigit_test

import (
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/format/checkdigit"
)

func TestKnownValues(t *testing.T) {
	for _, row := range []string{
		"LUHN 7894 9", "LUHN 7992739871 3",
		"GS1 10614141123456789 7", "GS1 400638133393 1",
		"MOD11_2 0794 0", "MOD11_2 079 X",
		"MOD97_10 794 44", "MOD97_10 WEST12345698765432GB 82",
		"ISO11649 539007547034 18",
		"ISO6346 CSQU305438 3", "ISO6346 csqu305438 3",
		"UPU_S10 47312482 9", "UPU_S10 00000000 5", "UPU_S10 00000008 0",
		"MOD7 1234567 5",
	} {
		cells := strings.Fields(row)
		algorithm, _ := checkdigit.Named(cells[0])
		if got := algorithm.Compute([]byte(cells[1])); got != cells[2] {
			t.Errorf("%s: got %s", row, got)
		}
	}
}

// The letters are worth 10 to 38, leaving out 11, 22 and 33.
func TestContainerLetters(t *testing.T) {
	algorithm, _ := checkdigit.Named("ISO6346")
	value := 10
	for letter := 'A'; letter <= 'Z'; letter++ {
		if value%11 == 0 {
			value++
		}
		got := algorithm.Compute([]byte(string(letter) + "000000000"))
		if want := string(rune('0' + value%11%10)); got != want {
			t.Errorf("%c: got %s; want %s", letter, got, want)
		}
		value++
	}
}
