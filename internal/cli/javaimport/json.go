package javaimport

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strings"
)

// errReported ends a walk whose problem is in the report already.
var errReported = errors.New("reported")

// jsonWalk takes every object with one of the table's columns for a row, since
// each export tool wraps its rows in something else.
type jsonWalk struct {
	table   *table
	text    string
	decoder *jsontext.Decoder
	// line is that of the byte at offset.
	line, offset int
}

func (t *table) readJSON(text string) bool {
	walk := jsonWalk{table: t, text: text, decoder: jsontext.NewDecoder(strings.NewReader(text)), line: 1}
	var err error
	for err == nil {
		err = walk.value()
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return t.refuse(walk.lineAt(syntax.ByteOffset),
			"the JSON is malformed or cut short: %v. If the mysql command wrote it, add --raw", syntax.Err)
	}
	return errors.Is(err, io.EOF)
}

func (w *jsonWalk) lineAt(offset int64) int {
	if end := min(int(offset), len(w.text)); end > w.offset {
		w.line, w.offset = w.line+strings.Count(w.text[w.offset:end], "\n"), end
	}
	return w.line
}

func (w *jsonWalk) value() error {
	token, err := w.decoder.ReadToken()
	switch {
	case err != nil:
		return err
	case token.Kind() == '{':
		return w.object()
	case token.Kind() == '[':
		for err == nil && w.decoder.PeekKind() != ']' {
			err = w.value()
		}
		if err == nil {
			_, err = w.decoder.ReadToken()
		}
	}
	return err
}

func (w *jsonWalk) object() error {
	t, line := w.table, w.lineAt(w.decoder.InputOffset())
	cells, seen := map[string]string{}, map[string]bool{}
	for {
		token, err := w.decoder.ReadToken()
		if err != nil {
			return err
		}
		if token.Kind() == '}' {
			break
		}
		normalized := normalizeName(token.String())
		t.present[normalized] = true
		column := t.columns[normalized]
		if column == "" {
			if err := w.value(); err != nil {
				return err
			}
			continue
		}
		if seen[column] {
			t.refuse(line, "two members are named %s; remove one", column)
			return errReported
		}
		seen[column] = true
		value, err := w.decoder.ReadValue()
		if err != nil {
			return err
		}
		if value.Kind() != 'n' {
			cells[column] = cellText(value)
		}
	}
	if len(cells) > 0 && !t.add(line, cells) {
		return errReported
	}
	return nil
}

// cellText is a string's content, and anything else as it is written, so that
// no number passes through a float.
func cellText(value jsontext.Value) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// segmentRows reads segment_config as rows whose findings go to the rule's line.
func (r *row) segmentRows() []row {
	var segments []map[string]jsontext.Value
	if err := json.Unmarshal([]byte(r.cells["segment_config"]), &segments); err != nil || len(segments) == 0 {
		r.refuse("segment_config", `is %s, not a whole JSON list of segments such as [{"type":"SEQUENCE"}]`,
			quote(r.cells["segment_config"]))
		return nil
	}
	rows := make([]row, len(segments))
	for i, members := range segments {
		rows[i] = row{
			table:  r.table,
			line:   r.line,
			within: fmt.Sprintf("segment_config[%d].", i),
			cells:  map[string]string{},
		}
		for name, value := range members {
			if value.Kind() != 'n' {
				rows[i].cells[name] = cellText(value)
			}
		}
	}
	return rows
}
