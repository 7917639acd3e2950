package codegen

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/codegen/codegen/internal/input/strictjson"
)

// Int is an integer that survives JavaScript: beyond 2^53 its JSON form is a
// string. Either form is read.
type Int int64

// MarshalJSON writes a number, or a string where a float64 could round it.
func (i Int) MarshalJSON() ([]byte, error) {
	const exact = 1 << 53
	if -exact <= i && i <= exact {
		return strconv.AppendInt(nil, int64(i), 10), nil
	}
	return append(strconv.AppendInt([]byte{'"'}, int64(i), 10), '"'), nil
}

// UnmarshalJSON reads a whole number, quoted or not.
func (i *Int) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	value, err := strconv.ParseInt(string(bytes.Trim(data, `"`)), 10, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return &strictjson.Error{Problem: "is out of range"}
	case err != nil:
		return &strictjson.Error{Problem: "must be a whole number"}
	}
	*i = Int(value)
	return nil
}
