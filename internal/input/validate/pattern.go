package validate

import "regexp"

// Pattern is a format that some text must have. Its messages never quote the
// text, which may be a secret that was put in the wrong field.
type Pattern struct {
	expression *regexp.Regexp
	wanted     string
}

// MustPattern compiles a regular expression, and panics if it is malformed.
// Wanted describes it to the user, by completing "<field> must be".
func MustPattern(expression, wanted string) Pattern {
	return Pattern{regexp.MustCompile(expression), wanted}
}

// Check returns an [*Error] if the value is empty or does not match.
func (p Pattern) Check(field, value string) error {
	if value == "" {
		return Errorf("%s is required", field)
	}
	return p.Optional(field, value)
}

// Optional is like Check, but accepts an empty value.
func (p Pattern) Optional(field, value string) error {
	if value != "" && !p.expression.MatchString(value) {
		return Errorf("%s must be %s", field, p.wanted)
	}
	return nil
}
