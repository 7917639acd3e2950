package strictjson

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// Error says what is wrong, and where. An UnmarshalJSON method may return one,
// with a path below its own value.
type Error struct {
	// Path is like .segments[2].paddingLen, and empty for the whole value.
	Path    string
	Problem string
}

func (e *Error) Error() string {
	if e.Path == "" {
		return "the JSON " + e.Problem
	}
	return fmt.Sprintf("%.120s %s", strings.TrimPrefix(e.Path, "."), e.Problem)
}

// Within returns err as an [*Error], with path put before its own Path.
func Within(path string, err error) error {
	inner := explain(err)
	return &Error{Path: path + inner.Path, Problem: inner.Problem}
}

func explain(err error) *Error {
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return explainValue(semantic)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return &Error{Path: pathOf(syntax.JSONPointer), Problem: "is given twice"}
		}
		problem := fmt.Sprintf("is malformed at byte %d: %v", syntax.ByteOffset, syntax.Err)
		if syntax.JSONPointer != "" {
			problem += fmt.Sprintf(" (near %.120s)", strings.TrimPrefix(pathOf(syntax.JSONPointer), "."))
		}
		return &Error{Problem: problem}
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Problem: "cannot be read: " + err.Error()}
}

func explainValue(err *json.SemanticError) *Error {
	path := pathOf(err.JSONPointer)
	if inner, ok := errors.AsType[*Error](err.Err); ok {
		return &Error{Path: path + inner.Path, Problem: inner.Problem}
	}
	switch {
	case errors.Is(err.Err, json.ErrUnknownName):
		fields := strings.Join(fieldNames(err.GoType), ", ")
		return &Error{Path: path, Problem: "is an unknown field; the fields are " + fields}
	case errors.Is(err.Err, strconv.ErrRange):
		return &Error{Path: path, Problem: "is out of range"}
	}
	return &Error{Path: path, Problem: "must be " + describe(err.GoType)}
}

func pathOf(pointer jsontext.Pointer) string {
	var path strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + token)
		}
	}
	return path.String()
}

func fieldNames(object reflect.Type) []string {
	var names []string
	for field := range object.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "" && (field.Anonymous || options == "embed") && field.Type.Kind() == reflect.Struct:
			names = append(names, fieldNames(field.Type)...)
		case name != "" && name != "-":
			names = append(names, name)
		}
	}
	return names
}

func describe(target reflect.Type) string {
	switch kind := target.Kind(); {
	case kind == reflect.Pointer:
		return describe(target.Elem())
	case kind == reflect.String:
		return "a string"
	case kind == reflect.Bool:
		return "true or false"
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return "a whole number"
	case kind == reflect.Slice:
		return "an array"
	}
	return "an object"
}
