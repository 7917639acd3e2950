package connector

import (
	"cmp"
	"encoding/json/jsontext"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

const (
	maxIDBytes   = 128
	maxDataBytes = 128 << 10
)

// Line is a line of an order or a parcel.
type Line struct {
	ID       string `json:"id"`
	SKU      string `json:"sku"`
	Quantity int64  `json:"quantity"`
}

// Record is an order, refund, return or exchange.
type Record struct {
	// ID has at most 128 bytes, and no control characters.
	ID                string
	Created, Modified time.Time
	Status            string
	Lines             []Line
	// Data is the whole mapped object, in at most 128 KB. The same record always
	// gives the same bytes.
	Data jsontext.Value
	// Problem is set on a malformed record, which has only the ID and times that
	// could be read.
	Problem *failure.Error
}

// prepareRecord checks the template that maps a record, and gives the members
// that a Record needs their types.
func prepareRecord(field string, record *template) error {
	for _, name := range []string{"id", "created", "modified"} {
		if len(record.Member(name).Expressions()) == 0 {
			return invalid(field+"."+name, `is required, and must read the platform's record, as in "{{%s}}"`, name)
		}
	}
	line := record.Member("lines").Item()
	if record.Member("lines") != nil && (line.Member("id") == nil || line.Member("quantity") == nil) {
		return invalid(field+".lines",
			`must be like {"$each": "items", "$item": {"id": "{{id}}", "quantity": "{{count}}"}}`)
	}
	texts := []*template{record.Member("id"), record.Member("status"), line.Member("id"), line.Member("sku")}
	for _, text := range texts {
		text.Imply("text")
	}
	record.Member("created").Imply("time")
	record.Member("modified").Imply("time")
	line.Member("quantity").Imply("integer")
	return nil
}

func validID(id string) bool {
	// Invalid UTF-8 is read as U+FFFD, which could make two different ids equal.
	return id != "" && len(id) <= maxIDBytes &&
		!strings.ContainsFunc(id, func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar })
}

const idRule = "must have 1 to 128 bytes of UTF-8, and no control characters"

func malformed(format string, args ...any) *failure.Error {
	return failure.Permanent.Errorf(failure.Malformed, "the record is malformed: "+format, args...)
}

// mapRecord maps the record that is the scope's document.
func mapRecord(mapping *template, scope jsontemplate.Scope) Record {
	// Map the id and times on their own first, so that they are known even if
	// the rest of the record is malformed.
	text := func(name string) string {
		if value, problem := mapping.Member(name).Render(scope); problem == nil {
			return value.Str
		}
		return ""
	}
	var record Record
	if id := text("id"); validID(id) {
		record.ID = id
	}
	record.Created, _ = time.Parse(time.RFC3339, text("created"))
	record.Modified, _ = time.Parse(time.RFC3339, text("modified"))

	mapped, problem := mapping.Render(scope)
	switch {
	case problem != nil:
		record.Problem = malformed("%v", problem)
	case record.ID == "":
		record.Problem = malformed("id " + idRule)
	case record.Created.IsZero() || record.Modified.IsZero():
		record.Problem = malformed("created or modified is missing")
	default:
		data, dataProblem := canonical(mapped)
		lines, linesProblem := readLines(mapped.Get("lines"))
		record.Problem = cmp.Or(dataProblem, linesProblem)
		if record.Problem == nil {
			// Clone the status, so that it does not keep the whole mapped text in memory.
			record.Status, record.Lines, record.Data = strings.Clone(mapped.Get("status").Str), lines, data
		}
	}
	return record
}

// canonical orders members and drops spaces, but leaves numbers as written.
func canonical(value gjson.Result) (jsontext.Value, *failure.Error) {
	data := jsontext.Value(value.Raw)
	if err := data.Format(jsontext.ReorderRawObjects(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, malformed("an object in it repeats a name")
	}
	if len(data) > maxDataBytes {
		return nil, malformed("it is over 128 KB once mapped; map fewer fields")
	}
	return data, nil
}

func readLines(mapped gjson.Result) ([]Line, *failure.Error) {
	var lines []Line
	seen := map[string]bool{}
	for i, item := range mapped.Array() {
		quantity, err := strconv.ParseInt(item.Get("quantity").Raw, 10, 64)
		line := Line{ID: item.Get("id").Str, SKU: item.Get("sku").Str, Quantity: quantity}
		switch {
		case !validID(line.ID):
			return nil, malformed("lines[%d].id "+idRule, i)
		case seen[line.ID]:
			return nil, malformed("lines[%d].id repeats that of an earlier line", i)
		case err != nil || quantity < 0:
			return nil, malformed("lines[%d].quantity is missing, negative or too large", i)
		}
		seen[line.ID] = true
		lines = append(lines, line)
	}
	return lines, nil
}
