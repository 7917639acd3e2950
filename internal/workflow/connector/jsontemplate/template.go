// Package jsontemplate makes one JSON value from another. A template is JSON
// whose strings may hold {{path | filter}}.
//
// A value is inserted as JSON, not as text, so it cannot break out of its place.
// It is never read as a template itself, and a number keeps all of its digits.
package jsontemplate

import (
	"encoding/json/jsontext"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/input/strictjson"
)

const maxDepth = 16

// Template is compiled by decoding it from JSON, and is then safe for concurrent
// use. A nil Template renders as absent.
type Template struct {
	// kind says which of the following fields are set.
	kind     kind
	literal  gjson.Result         // literalKind
	parts    []part               // textKind
	members  map[string]*Template // objectKind
	names    []string             // objectKind: the members' names, sorted
	elements []*Template          // arrayKind
	each     *Expression          // eachKind
	item     *Template            // eachKind

	// implied is the filter that Imply set, if any.
	implied *filter
}

type kind int

const (
	literalKind kind = iota
	textKind
	objectKind
	arrayKind
	eachKind
)

// part is fixed text, or else an expression.
type part struct {
	text       string
	expression *Expression
}

// UnmarshalJSON compiles a template.
func (t *Template) UnmarshalJSON(data []byte) error {
	compiled, err := compile(gjson.Parse(string(data)), 0, false)
	if err == nil {
		*t = *compiled
	}
	return err
}

func invalid(problem string) error { return &strictjson.Error{Problem: problem} }

func compile(source gjson.Result, depth int, inItem bool) (*Template, error) {
	switch {
	case depth > maxDepth:
		return nil, invalid("is nested too deeply")
	case source.Type == gjson.String:
		return compileText(source.Str, inItem)
	case source.IsObject() && source.Get("$each").Exists():
		return compileEach(source.Map(), depth, inItem)
	case source.IsObject():
		return compileObject(source.Map(), depth, inItem)
	case source.IsArray():
		t := &Template{kind: arrayKind}
		for i, element := range source.Array() {
			compiled, err := compile(element, depth+1, inItem)
			if err != nil {
				return nil, strictjson.Within("["+strconv.Itoa(i)+"]", err)
			}
			t.elements = append(t.elements, compiled)
		}
		return t, nil
	}
	return &Template{literal: source}, nil
}

func compileObject(members map[string]gjson.Result, depth int, inItem bool) (*Template, error) {
	t := &Template{kind: objectKind, members: map[string]*Template{}, names: slices.Sorted(maps.Keys(members))}
	for _, name := range t.names {
		member, err := compile(members[name], depth+1, inItem)
		if err != nil {
			return nil, strictjson.Within("."+name, err)
		}
		t.members[name] = member
	}
	return t, nil
}

func compileEach(members map[string]gjson.Result, depth int, inItem bool) (*Template, error) {
	if len(members) != 2 || members["$each"].Type != gjson.String || !members["$item"].Exists() {
		return nil, invalid(`must be {"$each": "path of an array", "$item": template}`)
	}
	each, err := compileExpression(members["$each"].Str, inItem)
	if err == nil && inItem && strings.Contains(members["$each"].Str, outerPrefix) {
		// Looping over an outer array once for each item would take quadratic time, or worse.
		err = invalid("must name an array inside the item")
	}
	if err != nil {
		return nil, strictjson.Within(".$each", err)
	}
	item, err := compile(members["$item"], depth+1, true)
	if err != nil {
		return nil, strictjson.Within(".$item", err)
	}
	return &Template{kind: eachKind, each: each, item: item}, nil
}

func compileText(text string, inItem bool) (*Template, error) {
	t := &Template{kind: textKind}
	for text != "" {
		fixed, rest, opened := strings.Cut(text, "{{")
		if fixed != "" {
			t.parts = append(t.parts, part{text: fixed})
		}
		if !opened {
			break
		}
		source, rest, closed := strings.Cut(rest, "}}")
		if !closed {
			return nil, invalid("has {{ without }}")
		}
		expression, err := compileExpression(source, inItem)
		if err != nil {
			return nil, err
		}
		t.parts = append(t.parts, part{expression: expression})
		text = rest
	}
	return t, nil
}

// Names lists the members of an object template, in order.
func (t *Template) Names() []string {
	if t == nil {
		return nil
	}
	return t.names
}

// Member returns a member of an object template, or nil.
func (t *Template) Member(name string) *Template {
	if t == nil {
		return nil
	}
	return t.members[name]
}

// Item returns the $item of an $each template, or nil.
func (t *Template) Item() *Template {
	if t == nil {
		return nil
	}
	return t.item
}

// Imply makes Render pass the template's value through a filter that takes no
// argument. Call it before the template is shared.
func (t *Template) Imply(filterName string) {
	if t != nil {
		t.implied = &filter{name: filterName}
	}
}

// Expressions lists the expressions at every depth.
func (t *Template) Expressions() []*Expression {
	if t == nil {
		return nil
	}
	var all []*Expression
	if t.kind == eachKind {
		return append(t.item.Expressions(), t.each)
	}
	for _, part := range t.parts {
		if part.expression != nil {
			all = append(all, part.expression)
		}
	}
	for _, name := range t.names {
		all = append(all, t.members[name].Expressions()...)
	}
	for _, element := range t.elements {
		all = append(all, element.Expressions()...)
	}
	return all
}

// Quote returns text as a JSON string, with any invalid UTF-8 replaced.
func Quote(text string) gjson.Result {
	text = strings.ToValidUTF8(text, "\uFFFD")
	raw, _ := jsontext.AppendQuote(nil, text)
	return gjson.Result{Type: gjson.String, Str: text, Raw: string(raw)}
}

// Text returns a string's content, or any other value as it was written.
func Text(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}
