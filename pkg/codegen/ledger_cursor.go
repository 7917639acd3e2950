package codegen

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
)

// cursor is the first number of a page of the ledger.
type cursor counterNumber

func (c cursor) String() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d#%s", c.number, c.counterID))
}

// parseCursor returns the zero cursor for the first page.
func parseCursor(text string) (cursor, error) {
	if text == "" {
		return cursor{}, nil
	}
	decoded, decodeErr := base64.RawURLEncoding.DecodeString(text)
	digits, counterID, _ := strings.Cut(string(decoded), "#")
	number, parseErr := strconv.ParseInt(digits, 10, 64)
	if decodeErr != nil || parseErr != nil || counterID == "" {
		return cursor{}, ErrBadRequest.Errorf("cursor is not one that the ledger returned")
	}
	return cursor{counterID, number}, nil
}
