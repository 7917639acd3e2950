// Package strictjson decodes what users send, and names the field when it is
// wrong.
package strictjson

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
)

var (
	byteOrderMark = []byte("\uFEFF")
	null          = []byte("null")
	strict        = json.RejectUnknownMembers(true)
)

// Decode reads one JSON value over the present contents of into. A member that
// is null counts as absent. Unknown or repeated members, wrong types and
// invalid UTF-8 give an [*Error].
func Decode(data []byte, into any) error {
	data = bytes.TrimPrefix(data, byteOrderMark)
	if len(bytes.TrimSpace(data)) == 0 {
		return &Error{Problem: "is missing"}
	}
	if bytes.Contains(data, null) {
		var err error
		if data, err = withoutNullMembers(data); err != nil {
			return explain(err)
		}
	}
	if err := json.Unmarshal(data, into, strict); err != nil {
		return explain(err)
	}
	return nil
}

func withoutNullMembers(data []byte) ([]byte, error) {
	// Checked whole first, so that the copy below meets no syntax error.
	var whole jsontext.Value
	if err := json.Unmarshal(data, &whole); err != nil {
		return nil, err
	}
	if whole.Kind() == 'n' {
		return nil, &Error{Problem: "must not be null"}
	}

	var out bytes.Buffer
	decoder, encoder := jsontext.NewDecoder(bytes.NewBuffer(whole)), jsontext.NewEncoder(&out)
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		if kind, length := decoder.StackIndex(decoder.StackDepth()); kind == '{' && length%2 == 1 {
			token = token.Clone() // PeekKind invalidates the token, which is a member's name.
			if decoder.PeekKind() == 'n' {
				if err := decoder.SkipValue(); err != nil {
					return nil, err
				}
				continue
			}
		}
		if err := encoder.WriteToken(token); err != nil {
			return nil, err
		}
		if decoder.StackDepth() == 0 {
			return out.Bytes(), nil
		}
	}
}
