package jsontemplate

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// Expression is a path and its filters: what stands between {{ and }}.
type Expression struct {
	path     Path
	filters  []filter
	inItem   bool
	optional bool
	// hasFallback is set if a filter is "or" or "default".
	hasFallback bool
}

// Error is a failure to render. It names the path at fault but never its value,
// which may be a secret or a buyer's details.
type Error struct {
	// Path is empty if the fault lies in the template's value as a whole.
	Path    Path
	Problem string
	// Missing is set if the problem is that the path has no value.
	Missing bool
}

func (e *Error) Error() string { return strings.TrimSpace(string(e.Path) + " " + e.Problem) }

func compileExpression(source string, inItem bool) (*Expression, error) {
	stages := strings.Split(source, " | ")
	e := &Expression{inItem: inItem}
	if err := e.path.UnmarshalText([]byte(strings.TrimSpace(stages[0]))); err != nil {
		return nil, err
	}
	for _, stage := range stages[1:] {
		name, argument, _ := strings.Cut(strings.TrimSpace(stage), " ")
		f := filter{name, strings.TrimSpace(argument)}
		if err := f.check(); err != nil {
			return nil, err
		}
		e.optional = e.optional || name == "optional"
		e.hasFallback = e.hasFallback || name == "or" || name == "default"
		e.filters = append(e.filters, f)
	}
	return e, nil
}

// Optional reports whether the expression may have no value.
func (e *Expression) Optional() bool { return e.optional }

// Required reports whether the expression fails if its own path is absent.
func (e *Expression) Required() bool { return !e.optional && !e.hasFallback }

// InItem reports whether the expression is inside an $item, and so is evaluated
// once for each element of an array.
func (e *Expression) InItem() bool { return e.inItem }

// Reads lists the paths that the expression reads from the template's document,
// and not from an item.
func (e *Expression) Reads() []string {
	var reads []string
	for _, path := range append([]string{string(e.path)}, e.arguments("or")...) {
		if path, outer := strings.CutPrefix(path, outerPrefix); outer || !e.inItem {
			reads = append(reads, path)
		}
	}
	return reads
}

// Tables lists the code tables that the expression uses.
func (e *Expression) Tables() []string { return e.arguments("code") }

func (e *Expression) arguments(filterName string) []string {
	var arguments []string
	for _, f := range e.filters {
		if f.name == filterName {
			arguments = append(arguments, f.argument)
		}
	}
	return arguments
}

// Evaluate returns the value, which is absent only if the expression is optional.
func (e *Expression) Evaluate(scope Scope) (gjson.Result, *Error) {
	value := e.get(e.path, scope)
	for _, f := range e.filters {
		switch {
		case value.Exists():
			converted, problem := f.apply(value, scope)
			if problem != "" {
				return converted, &Error{Path: e.path, Problem: problem}
			}
			value = converted
		case f.name == "or":
			value = e.get(Path(f.argument), scope)
		case f.name == "default":
			value = Quote(f.argument)
		}
	}
	if !value.Exists() && !e.optional {
		return value, &Error{Path: e.path, Problem: "is missing", Missing: true}
	}
	return value, nil
}

// get returns the value at a path. Unless the expression is required, an empty
// string counts as absent, since many platforms send one for a missing value.
func (e *Expression) get(path Path, scope Scope) gjson.Result {
	value := path.Get(scope)
	if !e.Required() && value.Type == gjson.String && value.Str == "" {
		return gjson.Result{}
	}
	return value
}

func (f filter) check() error {
	switch f.name {
	case "or":
		return new(Path).UnmarshalText([]byte(f.argument))
	case "code", "default":
		if f.argument == "" {
			return invalid("needs a word after " + f.name)
		}
	case "decimal":
		if len(f.argument) > 1 || strings.Trim(f.argument, "0123456789") != "" {
			return invalid("may follow decimal only with the digits of the minor unit, as in: decimal 2")
		}
	case "optional", "text", "integer", "time", "join", "not":
		if f.argument != "" {
			return invalid("must have nothing after " + f.name)
		}
	default:
		return invalid(fmt.Sprintf("has the unknown filter %.40q; the filters are "+
			"optional, or, default, text, integer, decimal, time, code, join, not", f.name))
	}
	return nil
}
