package validate_test

import (
	"fmt"
	"testing"

	"github.com/codegen/codegen/internal/input/validate"
)

func TestAPatternNeverQuotesTheValue(t *testing.T) {
	digits := validate.MustPattern(`^\d+$`, "digits")
	for value, want := range map[string]string{
		"12":     "<nil>, <nil>",
		"":       "pin is required, <nil>",
		"secret": "pin must be digits, pin must be digits",
	} {
		got := fmt.Sprintf("%v, %v", digits.Check("pin", value), digits.Optional("pin", value))
		if got != want {
			t.Errorf("%q gave %q, want %q", value, got, want)
		}
	}
}
