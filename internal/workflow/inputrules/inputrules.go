// Package inputrules holds the rules that both workflows apply to user input:
// the formats of names and ids, which end up in keys, labels and logs, and the
// version check on a save.
package inputrules

import (
	"fmt"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/pkg/codegen"
)

var (
	// Name is a name that a user chooses. It cannot hold the characters that
	// separate the parts of a key.
	Name = validate.MustPattern(`^[\pL\pN_.-]{1,48}$`, "1 to 48 letters, digits and _ . -")
	// ID is an id that another system chose, such as an order number.
	ID = trimmedText(128)
	// Remark is free text for people to read.
	Remark = trimmedText(500)
	// Secret is the last part of a name in Secrets Manager. It cannot hold a
	// slash, so it cannot point outside the tenant's prefix.
	Secret = validate.MustPattern(`^[\w.-]{1,64}$`,
		"the last part of a secret's name: 1 to 64 ASCII letters, digits and _ . -")
)

func trimmedText(longest int) validate.Pattern {
	return validate.MustPattern(
		fmt.Sprintf(`^[^\p{Cc}\pZ](\P{Cc}{0,%d}[^\p{Cc}\pZ])?$`, longest-2),
		fmt.Sprintf("1 to %d characters, with no control character and no space at either end", longest))
}

// SameVersion refuses a save that was based on a version other than the stored
// one. A given version of 0 means that the caller asked for no check.
func SameVersion(what string, given, stored int) error {
	if given != 0 && given != stored {
		return codegen.ErrVersionConflict.Errorf(
			"the %s is at version %d, not %d; read it again, or leave version out", what, stored, given)
	}
	return nil
}
