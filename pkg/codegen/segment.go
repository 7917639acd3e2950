package codegen

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/codegen/codegen/internal/input/strictjson"
)

// Segment is one part of a code, such as a [Prefix], a [Date] or a [Sequence].
type Segment interface {
	// Type is the segment's name in JSON.
	Type() string
	// compile checks the segment's fields. Its result is used only if the
	// compiler has recorded no problem.
	compile(c *compiler) part
}

// Segments is a list that reads and writes each segment with its "type".
type Segments []Segment

type segmentCodec struct {
	decode func(data []byte) (Segment, error)
	encode func(Segment) ([]byte, error)
}

var segmentCodecs = map[string]segmentCodec{}

// registerSegment is all that a new segment type needs beside its own file.
func registerSegment[S Segment]() {
	type tagged struct {
		Type   string `json:"type"`
		Fields S      `json:",embed"`
	}
	var zero S
	segmentCodecs[zero.Type()] = segmentCodec{
		decode: func(data []byte) (Segment, error) {
			var segment tagged
			err := strictjson.Decode(data, &segment)
			return segment.Fields, err
		},
		encode: func(segment Segment) ([]byte, error) {
			fields, ok := segment.(S)
			if !ok {
				return nil, fmt.Errorf("a %s segment must be a %T, not a %T", zero.Type(), zero, segment)
			}
			return json.Marshal(tagged{zero.Type(), fields})
		},
	}
}

// MarshalJSON writes each segment with its "type".
func (s Segments) MarshalJSON() ([]byte, error) {
	encoded := make([]jsontext.Value, len(s))
	for i, segment := range s {
		if segment == nil {
			return nil, fmt.Errorf("segment %d is nil", i)
		}
		var err error
		if encoded[i], err = segmentCodecs[segment.Type()].encode(segment); err != nil {
			return nil, err
		}
	}
	return json.Marshal(encoded)
}

// UnmarshalJSON refuses a field that the segment's type does not have.
func (s *Segments) UnmarshalJSON(data []byte) error {
	var encoded []jsontext.Value
	if err := json.Unmarshal(data, &encoded); err != nil {
		return strictjson.Within("", err)
	}
	segments := make(Segments, len(encoded))
	for i, fields := range encoded {
		var err error
		if segments[i], err = decodeSegment(fields); err != nil {
			return strictjson.Within(fmt.Sprintf("[%d]", i), err)
		}
	}
	*s = segments
	return nil
}

func decodeSegment(data []byte) (Segment, error) {
	var tag struct {
		Type string `json:"type"`
	}
	if err := json.Unmarshal(data, &tag); err != nil {
		return nil, err
	}
	codec, known := segmentCodecs[strings.ToUpper(tag.Type)]
	if !known {
		types := slices.Sorted(maps.Keys(segmentCodecs))
		return nil, &strictjson.Error{Path: ".type", Problem: "must be one of " + strings.Join(types, ", ")}
	}
	return codec.decode(data)
}

// canonical returns a copy in the spelling that is stored. It shares no memory
// with s, so that callers cannot change a cached rule.
func (s Segments) canonical() Segments {
	copied := slices.Clone(s)
	for i, segment := range copied {
		if spelled, ok := segment.(interface{ canonical() Segment }); ok {
			copied[i] = spelled.canonical()
		}
	}
	return copied
}
