// Package validate collects what is wrong with a user's input: a rule, a
// request, a workflow's settings or a construct's props.
package validate

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Error is one mistake in some input. Its message starts with the field's name,
// and is fit to show to the user. The API reports it as BAD_REQUEST.
type Error struct {
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an [*Error].
func Errorf(format string, args ...any) error { return &Error{fmt.Sprintf(format, args...)} }

// Checker collects mistakes in the order that they are found. The zero value
// is ready to use.
type Checker struct {
	// Prefix is put before each message. It is the path of the object being
	// checked, with its trailing dot, such as "segments[2].".
	Prefix string
	found  []error
}

// First returns the first mistake, or nil.
func (c *Checker) First() error {
	if len(c.found) == 0 {
		return nil
	}
	return c.found[0]
}

// All returns every mistake, one to a line, or nil.
func (c *Checker) All() error { return errors.Join(c.found...) }

// Failed reports whether any mistake has been found.
func (c *Checker) Failed() bool { return len(c.found) > 0 }

// Add records the result of another check as it is, unless it is nil.
func (c *Checker) Add(err error) {
	if err != nil {
		c.found = append(c.found, err)
	}
}

// Failf records a mistake. The message should start with the field's name.
func (c *Checker) Failf(format string, args ...any) {
	c.Add(&Error{c.Prefix + fmt.Sprintf(format, args...)})
}

// That records a mistake unless the condition holds.
func (c *Checker) That(holds bool, format string, args ...any) {
	if !holds {
		c.Failf(format, args...)
	}
}

// Between requires a value from low to high, both included.
func (c *Checker) Between(field string, value, low, high int64) {
	if value < low || value > high {
		c.Failf("%s is %d; it must be from %d to %d", field, value, low, high)
	}
}

// Text requires UTF-8 text, with a length in characters. It refuses control
// characters, since codes and keys end up in headers and logs.
func (c *Checker) Text(field, value string, shortest, longest int) {
	if shortest <= len(value) && len(value) <= longest && IsPrintableASCII(value) {
		return
	}
	switch length := utf8.RuneCountInString(value); {
	case length < shortest:
		c.Failf("%s is required", field)
	case length > longest:
		c.Failf("%s has %d characters; the limit is %d", field, length, longest)
	case !utf8.ValidString(value):
		c.Failf("%s is not UTF-8 text", field)
	case strings.ContainsFunc(value, unicode.IsControl):
		c.Failf("%s must not hold control characters, such as a line break or a tab", field)
	}
}

// IsPrintableASCII reports whether text holds only the characters from the space
// to the tilde. Most text does, and then needs no closer look.
func IsPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}
