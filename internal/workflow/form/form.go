// Package form checks the names and ids that users give the workflows, which
// end up in keys, labels and logs.
package form

import (
	"fmt"
	"regexp"

	"github.com/codegen/codegen/pkg/codegen"
)

// Form is a shape of text.
type Form struct {
	pattern *regexp.Regexp
	wanted  string
}

// The forms.
var (
	// Name is chosen by a user. It holds nothing that separates the parts of a key.
	Name = Form{regexp.MustCompile(`^[\pL\pN_.-]{1,48}$`), "1 to 48 letters, digits and _ . -"}
	// ID comes from another system.
	ID = text(128)
	// Remark is for people.
	Remark = text(500)
	// Secret is within what Secrets Manager allows, and has no slash.
	Secret = Form{regexp.MustCompile(`^[\w.-]{1,64}$`), "the last part of a secret's name: 1 to 64 ASCII letters, digits and _ . -"}
)

func text(longest int) Form {
	return Form{
		regexp.MustCompile(fmt.Sprintf(`^[^\p{Cc}\pZ](\P{Cc}{0,%d}[^\p{Cc}\pZ])?$`, longest-2)),
		fmt.Sprintf("1 to %d characters, with no control character and no space at either end", longest),
	}
}

// Check does not quote the value, which may be a secret in the wrong place.
func (f Form) Check(field, value string) error {
	if value == "" {
		return Bad("%s is required", field)
	} else if !f.pattern.MatchString(value) {
		return Bad("%s must be %s", field, f.wanted)
	}
	return nil
}

// Optional is Check for a value that may be empty.
func (f Form) Optional(field, value string) error {
	if value == "" {
		return nil
	}
	return f.Check(field, value)
}

// Bad returns the error for bad input.
func Bad(format string, args ...any) error { return codegen.ErrBadRequest.Errorf(format, args...) }

// Need returns that error unless a condition holds.
func Need(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return Bad(format, args...)
}

// Within puts the path of an object before a message that begins with one of its fields.
func Within(path string, err error) error {
	if err == nil {
		return nil
	}
	if known := codegen.AsError(err); known.Code == codegen.ErrBadRequest {
		return Bad("%s.%s", path, known.Message)
	}
	return err
}

// SameVersion refuses a save that was based on another version than the stored one, if it names any.
func SameVersion(what string, given, stored int) error {
	if given != 0 && given != stored {
		return codegen.ErrVersionConflict.Errorf("the %s is at version %d, not %d; read it again, or leave version out", what, stored, given)
	}
	return nil
}
