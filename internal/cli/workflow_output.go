package cli

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"
	"strings"

	"github.com/codegen/codegen/pkg/codegen"
)

// object is a reply's JSON object. Its members stay encoded, so no number loses a digit.
type object map[string]jsontext.Value

// decoded returns a value as a T. It returns zero if the value is absent or has another
// type, so that a newer service's reply can still be shown.
func decoded[T any](value jsontext.Value) (result T) {
	_ = json.Unmarshal(value, &result)
	return result
}

// text gives a string without its quotes, and any other value as JSON.
func (o object) text(name string) string {
	if kind := o[name].Kind(); kind == '"' || kind == 'n' {
		return decoded[string](o[name])
	}
	return string(o[name])
}

func (o object) time(name string) string { return localTime(decoded[codegen.Int](o[name])) }

func (o object) child(name string) object { return decoded[object](o[name]) }

func (o object) list(name string) []object { return decoded[[]object](o[name]) }

func (o object) names() []string { return slices.Sorted(maps.Keys(o)) }

// column is one cell of each row of a table, or one line of a detail.
type column struct {
	heading string
	cell    func(object) string
}

func textColumn(heading, name string) column {
	return column{heading, func(o object) string { return o.text(name) }}
}

func timeColumn(heading, name string) column {
	return column{heading, func(o object) string { return o.time(name) }}
}

// listColumn describes each object of a member that is a list.
func listColumn(heading, name string, describe func(object) string) column {
	return column{heading, func(o object) string {
		var texts []string
		for _, item := range o.list(name) {
			texts = append(texts, describe(item))
		}
		return strings.Join(texts, ", ")
	}}
}

func tableOf(columns []column, objects []object) [][]string {
	rows := make([][]string, len(objects)+1)
	for _, column := range columns {
		rows[0] = append(rows[0], column.heading)
		for i, each := range objects {
			rows[i+1] = append(rows[i+1], column.cell(each))
		}
	}
	return rows
}

// detail shows one object to people: its fields, then its lists, then members as JSON.
type detail struct {
	fields []column
	tables []memberTable
	raw    []string
}

type memberTable struct {
	member  string
	columns []column
}

func (d detail) print(in *invocation, value jsontext.Value) error {
	shown, out := decoded[object](value), in.command.OutOrStdout()
	var fields [][]string
	for _, field := range d.fields {
		if text := field.cell(shown); text != "" {
			fields = append(fields, row(field.heading, text))
		}
	}
	err := in.print(value, fields...)
	if in.output.json {
		return err
	}
	for _, table := range d.tables {
		if list := shown.list(table.member); err == nil && len(list) > 0 {
			sayf(out, "")
			sayf(out, "%s:", table.member)
			err = in.print(nil, tableOf(table.columns, list)...)
		}
	}
	for _, member := range d.raw {
		if err == nil && shown[member] != nil {
			sayf(out, "")
			sayf(out, "%s:", member)
			err = printJSON(out, shown[member])
		}
	}
	return err
}
