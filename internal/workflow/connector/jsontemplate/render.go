package jsontemplate

import (
	"strings"

	"github.com/tidwall/gjson"
)

const maxRenderedBytes = 16 << 20

// Render returns the template's value. An optional value that is absent is left
// out of its object or array. If it is part of a longer string, so is that string.
func (t *Template) Render(scope Scope) (gjson.Result, *Error) {
	if t == nil {
		return gjson.Result{}, nil
	}
	value, err := t.render(scope)
	if err != nil || t.implied == nil || !value.Exists() {
		return value, err
	}
	value, problem := t.implied.apply(value, scope)
	if problem == "" {
		return value, nil
	}
	err = &Error{Problem: problem}
	if expressions := t.Expressions(); len(expressions) > 0 {
		err.Path = expressions[0].path
	}
	return value, err
}

func (t *Template) render(scope Scope) (gjson.Result, *Error) {
	var out container
	switch t.kind {
	case textKind:
		if len(t.parts) == 1 && t.parts[0].expression != nil {
			return t.parts[0].expression.Evaluate(scope)
		}
		return t.Interpolate(scope, func(text string) string { return text })
	case objectKind:
		for _, name := range t.names {
			out.add(Quote(name).Raw+":", t.members[name], scope)
		}
		return out.close("{", "}")
	case arrayKind:
		for _, element := range t.elements {
			out.add("", element, scope)
		}
		return out.close("[", "]")
	case eachKind:
		return t.renderEach(scope)
	}
	return t.literal, nil
}

func (t *Template) renderEach(scope Scope) (gjson.Result, *Error) {
	array, err := t.each.Evaluate(scope)
	if err != nil || !array.Exists() {
		return array, err
	}
	if !array.IsArray() {
		return array, &Error{Path: t.each.path, Problem: "is not an array"}
	}
	if !scope.outer.Exists() {
		scope.outer = scope.Document
	}
	var out container
	for scope.Document = range array.Values() {
		out.add("", t.item, scope)
	}
	if out.err != nil {
		out.err.Path = t.each.path + ".#." + out.err.Path
	}
	return out.close("[", "]")
}

// Interpolate renders a string template, and passes each value through escape.
func (t *Template) Interpolate(scope Scope, escape func(string) string) (gjson.Result, *Error) {
	var text strings.Builder
	for _, part := range t.parts {
		text.WriteString(part.text)
		if part.expression == nil {
			continue
		}
		value, err := part.expression.Evaluate(scope)
		if err != nil || !value.Exists() {
			return gjson.Result{}, err
		}
		text.WriteString(escape(Text(value)))
		if text.Len() > maxRenderedBytes {
			return gjson.Result{}, tooLarge()
		}
	}
	return Quote(text.String()), nil
}

// Sample returns what a string template would give if each expression were "x".
// It returns "" for any other kind of template.
func (t *Template) Sample() string {
	var text strings.Builder
	for _, part := range t.parts {
		text.WriteString(part.text)
		if part.expression != nil {
			text.WriteByte('x')
		}
	}
	return text.String()
}

func tooLarge() *Error { return &Error{Problem: "makes a value of over 16 MB"} }

// container gathers an object or array, and keeps the first error.
type container struct {
	content strings.Builder
	err     *Error
}

func (c *container) add(label string, t *Template, scope Scope) {
	if c.err != nil {
		return
	}
	value, err := t.Render(scope)
	if err != nil || !value.Exists() {
		c.err = err
		return
	}
	if c.content.Len() > 0 {
		c.content.WriteByte(',')
	}
	c.content.WriteString(label)
	c.content.WriteString(value.Raw)
	if c.content.Len() > maxRenderedBytes {
		c.err = tooLarge()
	}
}

func (c *container) close(opening, closing string) (gjson.Result, *Error) {
	return gjson.Result{Type: gjson.JSON, Raw: opening + c.content.String() + closing}, c.err
}
