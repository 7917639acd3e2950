package validate_test

import (
	"errors"
	"io"
	"testing"

	"github.com/codegen/codegen/internal/input/validate"
)

func TestACheckerKeepsMistakesInOrder(t *testing.T) {
	check := validate.Checker{Prefix: "100%[0]."}
	check.That(true, "unseen")
	check.Add(nil)
	check.Between("width", 32, 0, 32)
	if check.Failed() || check.First() != nil || check.All() != nil {
		t.Fatalf("good input gave %v", check.All())
	}

	check.Between("width", 33, 0, 32)
	check.Add(io.EOF)
	if got, want := check.First().Error(), "100%[0].width is 33; it must be from 0 to 32"; got != want {
		t.Errorf("the first mistake is %q, want %q", got, want)
	}
	if !errors.Is(check.All(), io.EOF) || !errors.Is(check.All(), check.First()) {
		t.Errorf("All gave %v", check.All())
	}
}

func TestTextCountsCharactersAndRefusesWhatCannotBeShown(t *testing.T) {
	for value, want := range map[string]string{
		"发票号":   "",
		"":      "name is required",
		"a ~":   "",
		"abcd":  "name has 4 characters; the limit is 3",
		"a\x7f": "name must not hold control characters, such as a line break or a tab",
		"发票号码":  "name has 4 characters; the limit is 3",
		"a\xff": "name is not UTF-8 text",
		"a\n":   "name must not hold control characters, such as a line break or a tab",
	} {
		var check validate.Checker
		check.Text("name", value, 1, 3)
		got := ""
		if check.Failed() {
			got = check.First().Error()
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", value, got, want)
		}
	}
}
