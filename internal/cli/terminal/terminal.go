// Package terminal prints untrusted text safely, by escaping the characters that a
// terminal would obey.
package terminal

import (
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Text spells out whatever could move the cursor, break the line or reorder it,
// as \n or \x1b.
func Text(text string) string {
	if !strings.ContainsFunc(text, IsControl) {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	var safe strings.Builder
	for _, r := range text {
		if IsControl(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Lines is [Text] for a message with line breaks of its own.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Text(strings.ReplaceAll(line, "\t", "  "))
	}
	return strings.Join(lines, "\n")
}

// IsControl reports whether a terminal would obey a character instead of showing it.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Table aligns columns by their width on screen, where a Chinese character takes two.
type Table struct {
	rows   [][]string
	widths []int
}

// Add appends a row.
func (t *Table) Add(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		row[i] = Text(cell)
		t.widths[i] = max(t.widths[i], uniseg.StringWidth(row[i]))
	}
	t.rows = append(t.rows, row)
}

// Flush writes the rows added since it was last called. Columns keep their width.
func (t *Table) Flush(out io.Writer) error {
	var page strings.Builder
	for _, row := range t.rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell)
			line.WriteString(strings.Repeat(" ", t.widths[i]-uniseg.StringWidth(cell)+2))
		}
		page.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	t.rows = nil
	_, err := io.WriteString(out, page.String())
	return err
}
