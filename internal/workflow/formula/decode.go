package formula

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
)

const maxNesting = 16

// Values is an order's data, decoded once. Any number of formulas may read it
// at the same time. The zero Values has no fields.
type Values struct {
	fields map[string]*value
}

// NewValues decodes a JSON object, whose members are a formula's variables. It
// refuses a repeated member, a number of over 38 digits or 38 places, and
// objects and lists nested over 16 deep, the outermost included.
func NewValues(data []byte) (Values, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	if decoder.PeekKind() != '{' {
		return Values{}, errors.New("the data must be a JSON object")
	}
	root, err := decode(decoder, nil)
	if err != nil {
		return Values{}, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return Values{}, errors.New("the data must end after its JSON object")
	}
	return Values{root.fields}, nil
}

func decode(decoder *jsontext.Decoder, at *path) (*value, error) {
	token, err := readToken(decoder, at)
	if err != nil {
		return nil, err
	}
	if decoder.StackDepth() > maxNesting {
		return nil, fmt.Errorf("%s is nested over %d deep", at, maxNesting)
	}
	v := &value{kind: absent}
	switch token.Kind() {
	case 't', 'f':
		v.kind, v.truth = boolean, token.Bool()
	case '"':
		v = textValue(token.String())
	case '0':
		v.kind = number
		v.number, err = parseNumber(token.String())
		if err != nil {
			return nil, fmt.Errorf("%s %w", at, err)
		}
	case '[':
		v.kind = list
		v.items, err = decodeItems(decoder, at)
	case '{':
		v.kind = object
		v.fields, err = decodeFields(decoder, at)
	}
	v.path = at
	return v, err
}

func decodeItems(decoder *jsontext.Decoder, at *path) ([]*value, error) {
	var items []*value
	for decoder.PeekKind() != ']' {
		item, err := decode(decoder, &path{at, len(items)})
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := readToken(decoder, at)
	return items, err
}

func decodeFields(decoder *jsontext.Decoder, at *path) (map[string]*value, error) {
	fields := map[string]*value{}
	for {
		token, err := readToken(decoder, at)
		if err != nil || token.Kind() == '}' {
			return fields, err
		}
		name := token.String()
		fields[name], err = decode(decoder, &path{at, name})
		if err != nil {
			return nil, err
		}
	}
}

// readToken replaces the decoder's error messages, because they quote the order's data.
func readToken(decoder *jsontext.Decoder, at *path) (jsontext.Token, error) {
	token, err := decoder.ReadToken()
	if err == nil {
		return token, nil
	}
	where := "the data"
	if at != nil {
		where = at.String()
	}
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return token, fmt.Errorf("%s repeats a member", where)
	}
	return token, fmt.Errorf("%s is malformed JSON", where)
}
