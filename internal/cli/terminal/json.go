package terminal

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
)

// WriteJSON writes a value and a line break. It also escapes the characters
// that JSON allows in a string and a terminal obeys.
func WriteJSON(out io.Writer, value any, options ...json.Options) error {
	encoded, err := json.Marshal(value, append(options, json.Deterministic(true))...)
	if err != nil {
		return err
	}
	if bytes.ContainsFunc(encoded, needsEscape) {
		var safe []byte
		for _, r := range string(encoded) {
			if needsEscape(r) {
				safe = fmt.Appendf(safe, `\u%04x`, r)
			} else {
				safe = append(safe, string(r)...)
			}
		}
		encoded = safe
	}
	_, err = out.Write(append(encoded, '\n'))
	return err
}

func needsEscape(r rune) bool { return r > '~' && IsControl(r) }
