package checkdigit_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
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

// The texts are long enough to overflow a total that is never reduced.
func TestLongTextsMeetTheDefinitions(t *testing.T) {
	weighted := func(text string, worth func(digit, place int) int) (sum int) {
		for i := range text {
			sum += worth(int(text[i]-'0'), len(text)-1-i)
		}
		return sum
	}
	remainder := func(text string, modulus int64) int64 {
		var digits []byte
		for _, character := range text {
			value, _ := strconv.ParseInt(string(character), 36, 0)
			digits = strconv.AppendInt(digits, value, 10)
		}
		number, _ := new(big.Int).SetString(string(digits), 10)
		return number.Mod(number, big.NewInt(modulus)).Int64()
	}
	definitions := map[string]func(text, check string) bool{
		"LUHN": func(text, check string) bool {
			return weighted(text+check, func(digit, place int) int {
				digit <<= place % 2
				return digit/10 + digit%10
			})%10 == 0
		},
		"GS1": func(text, check string) bool {
			return weighted(text+check, func(digit, place int) int { return digit * (1 + place%2*2) })%10 == 0
		},
		"MOD11_2": func(text, check string) bool {
			// The powers of 2 repeat after 10, modulo 11.
			sum := weighted(text+"0", func(digit, place int) int { return digit << (place % 10) })
			return (sum+strings.Index("0123456789X", check))%11 == 1
		},
		"MOD7":     func(text, check string) bool { return fmt.Sprint(remainder(text, 7)) == check },
		"MOD97_10": func(text, check string) bool { return remainder(text+check, 97) == 1 },
		"ISO11649": func(text, check string) bool { return remainder(text+"RF"+check, 97) == 1 },
	}
	random := rand.New(rand.NewPCG(1, 2))
	for name, holds := range definitions {
		algorithm, _ := checkdigit.Named(name)
		for i := range 2000 {
			text := make([]byte, 1+i%128)
			for at := range text {
				text[at] = algorithm.Input[random.IntN(len(algorithm.Input))]
			}
			if check := algorithm.Compute(text); len(check) != algorithm.Width || !holds(string(text), check) {
				t.Fatalf("%s of %s: got %s", name, text, check)
			}
		}
	}
}
