package openapi

import (
	"encoding/json/jsontext"
	"reflect"
	"slices"
	"strings"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/pkg/codegen"
)

// direction says whether a schema is for requests or replies, and is the suffix of
// its name. The two differ, since a request may omit what a reply always holds.
type direction string

const (
	input  direction = "Input"
	output direction = ""
)

var segments = []codegen.Segment{
	codegen.Prefix{},
	codegen.Suffix{},
	codegen.Date{},
	codegen.FiscalYear{},
	codegen.Sequence{},
	codegen.BizField{},
	codegen.Random{},
	codegen.Check{},
}

var enums = map[reflect.Type][]any{
	reflect.TypeFor[codegen.Status]():     {codegen.Enabled, codegen.Disabled},
	reflect.TypeFor[codegen.LetterCase](): {codegen.AsIs, codegen.Upper, codegen.Lower},
	reflect.TypeFor[codegen.Strategy]():   {codegen.Leased, codegen.Strict},
	reflect.TypeFor[codegen.LedgerKind](): {
		codegen.KindIssued, codegen.KindLeased, codegen.KindSkipped, codegen.KindImported, codegen.KindUnaccounted,
	},
	reflect.TypeFor[codegen.Period](): {
		codegen.Global, codegen.Year, codegen.FiscalPeriod, codegen.Quarter,
		codegen.Month, codegen.Week, codegen.Day, codegen.Hour,
	},
}

// components holds the named schemas.
type components map[string]object

func typed(name string) object { return object{"type": name} }

func reference(section, name string) object {
	return object{"$ref": "#/components/" + section + "/" + name}
}

func orNull(schema object) object {
	if name, simple := schema["type"].(string); simple && schema["enum"] == nil {
		schema["type"] = []string{name, "null"}
		return schema
	}
	return object{"anyOf": []object{schema, typed("null")}}
}

// of returns the schema of a type's JSON form, and adds those that it refers to.
func (c components) of(t reflect.Type, way direction) object {
	switch t {
	case reflect.TypeFor[codegen.Int]():
		c["Int"] = object{
			"type":        []string{"integer", "string"},
			"pattern":     "^-?[0-9]+$",
			"description": "An integer, written as a string beyond 2^53",
		}
		return reference("schemas", "Int")
	case reflect.TypeFor[codegen.Params]():
		if way == input {
			param := object{"type": []string{"string", "number", "boolean", "null"}}
			return object{"type": "object", "additionalProperties": param}
		}
	case reflect.TypeFor[jsontext.Value]():
		return object{"description": "Any JSON"}
	case reflect.TypeFor[strictjson.Duration]():
		return object{"type": "string", "examples": []string{"30s", "5m", "7d"}}
	case reflect.TypeFor[codegen.Segment]():
		return c.segment(way)
	}
	switch t.Kind() {
	case reflect.Pointer:
		return orNull(c.of(t.Elem(), way))
	case reflect.Slice, reflect.Array:
		return object{"type": "array", "items": c.of(t.Elem(), way)}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": c.of(t.Elem(), way)}
	case reflect.Struct:
		c[nameOf(t, way)] = c.structure(t, way)
		return reference("schemas", nameOf(t, way))
	default:
		return scalar(t, way)
	}
}

var scalarTypes = map[reflect.Kind]string{
	reflect.String:  "string",
	reflect.Bool:    "boolean",
	reflect.Int:     "integer",
	reflect.Int64:   "integer",
	reflect.Float64: "number",
}

func scalar(t reflect.Type, way direction) object {
	schema := typed(scalarTypes[t.Kind()])
	switch values := enums[t]; {
	case values == nil:
	case way == input && t.Kind() == reflect.String:
		// Names are read in any letter case, and a blank one is the default.
		schema["examples"] = values
	default:
		schema["enum"] = values
	}
	return schema
}

// nameOf turns Page[codegen.Rule] into RulePage.
func nameOf(t reflect.Type, way direction) string {
	name, argument, _ := strings.Cut(strings.TrimSuffix(t.Name(), "]"), "[")
	return argument[strings.LastIndexByte(argument, '.')+1:] + name + string(way)
}

// fieldsOf lists a struct's own fields, then those that it embeds. Unlike Go,
// JSON does not hide a field behind an embedded type of the same name.
func fieldsOf(t reflect.Type) []reflect.StructField {
	fields := slices.Collect(t.Fields())
	for field := range t.Fields() {
		if field.Anonymous && field.Type.Kind() == reflect.Struct {
			fields = append(fields, fieldsOf(field.Type)...)
		}
	}
	return fields
}

func (c components) structure(t reflect.Type, way direction) object {
	properties, required := object{}, []string{}
	for _, field := range fieldsOf(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" || properties[name] != nil {
			continue
		}
		optional := way == input || strings.Contains(options, "omit")
		if !optional {
			required = append(required, name)
		} else if field.Type.Kind() == reflect.Pointer {
			field.Type = field.Type.Elem()
		}
		schema := c.of(field.Type, way)
		if way == input {
			schema = orNull(schema)
		}
		properties[name] = schema
	}
	schema := object{"type": "object", "properties": properties, "required": required}
	if way == input {
		schema["additionalProperties"] = false
	}
	return schema
}

func (c components) segment(way direction) object {
	var choices []object
	for _, segment := range segments {
		t := reflect.TypeOf(segment)
		schema := c.structure(t, way)
		schema["properties"].(object)["type"] = object{"type": "string", "const": segment.Type()}
		schema["required"] = append(schema["required"].([]string), "type")
		name := t.Name() + "Segment" + string(way)
		c[name] = schema
		choices = append(choices, reference("schemas", name))
	}
	c["Segment"+string(way)] = object{"oneOf": choices}
	return reference("schemas", "Segment"+string(way))
}
