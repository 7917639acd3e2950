package javaimport

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxTitleLines is how far down the header may stand.
const maxTitleLines = 50

var (
	// outfileEscapes turns what SELECT INTO OUTFILE writes into standard CSV.
	outfileEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `""`, "\\\n", "\n")
	// unquotedCell and its escapes are those of mysql --batch, and of INTO
	// OUTFILE with no options.
	unquotedCell    = regexp.MustCompile(`(?s)^(?:[^\\\t\n]|\\.?)*`)
	unquotedEscapes = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", "\\\t", "\t", "\\\n", "\n")
)

// records returns the next record and the line that it starts on, or io.EOF.
type records func() (cells []string, line int, err error)

func (t *table) readDelimited(text string) bool {
	// A spreadsheet on a Mac ends rows with CR alone, and lines within a cell with LF.
	if firstLine, _, _ := strings.Cut(text, "\n"); strings.Contains(strings.TrimRight(firstLine, "\r"), "\r") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	titleLines, offset, delimiter := findHeader(text)
	if delimiter == 0 {
		return t.refuse(0, "no header row names the columns of %s, such as %s; "+
			"export CSV with the column names, or JSON. UTF-16 with no byte-order mark needs --encoding utf-16le",
			t.name, t.signature)
	}
	t.isText = true
	next := splitRecords(text[offset:], delimiter)
	header, _, err := next()
	if err != nil {
		return t.refuse(titleLines+1, "the header row cannot be read: %v", err)
	}
	if !t.readHeader(titleLines+1, header) {
		return false
	}
	for unread := 0; unread < t.maxRows; {
		cells, line, err := next()
		line += titleLines
		switch {
		case errors.Is(err, io.EOF):
			return true
		case err != nil:
			t.refuse(line, "%v; the file is cut short, or quotes within a cell are not doubled. "+
				"A JSON export avoids this", err)
		case isBlank(cells) || slices.Equal(cells, header):
			continue
		case len(cells) < len(header) || !isBlank(cells[len(header):]):
			t.refuse(line, "the row has %d cells and the header %d; "+
				"the row is cut short, is no row of the table, or has an unquoted %q in a cell",
				len(cells), len(header), delimiter)
		case t.add(line, t.byColumn(header, cells)):
			continue
		default:
			return false
		}
		t.lostRows = true
		unread++
	}
	return t.refuse(0, "%d rows cannot be read, so the rest were not tried", t.maxRows)
}

// findHeader looks for either table's header, so that swapped files can be named.
func findHeader(text string) (titleLines, offset int, delimiter rune) {
	isSignature := func(name string) bool {
		name = normalizeName(name)
		return name == normalizeName(ruleSchema.signature) || name == normalizeName(sequenceSchema.signature)
	}
	const maxColumns = 1000
	for line := range strings.Lines(text) {
		for _, delimiter := range ",;\t|" {
			names := strings.SplitN(line, string(delimiter), maxColumns)
			if len(names) > 1 && slices.ContainsFunc(names, isSignature) {
				return titleLines, offset, delimiter
			}
		}
		titleLines++
		offset += len(line)
		if titleLines > maxTitleLines {
			break
		}
	}
	return 0, 0, 0
}

func (t *table) readHeader(line int, header []string) bool {
	for _, name := range header {
		normalized := normalizeName(name)
		if t.present[normalized] && t.columns[normalized] != "" {
			return t.refuse(line, "two columns are named %s; remove one", t.columns[normalized])
		}
		t.present[normalized] = true
	}
	return t.hasColumns(line)
}

func (t *table) byColumn(header, cells []string) map[string]string {
	named := map[string]string{}
	for i, name := range header {
		column := t.columns[normalizeName(name)]
		if word := strings.TrimSpace(cells[i]); column != "" && !slices.Contains(nullSpellings, word) {
			named[column] = cells[i]
		}
	}
	return named
}

var nullSpellings = []string{"NULL", "null", `\N`, "(Null)", "(NULL)", "[NULL]", "<null>"}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// splitRecords tells the dialect from how segment_config's quotes are written.
func splitRecords(text string, delimiter rune) records {
	if delimiter == '\t' && strings.Contains(text, "\t[{\"") {
		return splitUnquoted(text)
	}
	if strings.Contains(text, `\"type\"`) {
		text = outfileEscapes.Replace(text)
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = delimiter, -1
	// A header such as "id, rule_name" shows that the spaces belong to no cell.
	header, _, _ := strings.Cut(text, "\n")
	reader.TrimLeadingSpace = delimiter != '\t' && strings.Contains(header, string(delimiter)+" ")
	return func() ([]string, int, error) {
		cells, err := reader.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, malformed.StartLine, malformed.Err
		} else if err != nil {
			return nil, 0, err
		}
		line, _ := reader.FieldPos(0)
		return cells, line, nil
	}
}

func splitUnquoted(text string) records {
	nextLine := 1
	return func() (cells []string, line int, err error) {
		if text == "" {
			return nil, 0, io.EOF
		}
		for line = nextLine; ; {
			cell := unquotedCell.FindString(text)
			cells = append(cells, unquotedEscapes.Replace(strings.TrimSuffix(cell, "\r")))
			nextLine += strings.Count(cell, "\n")
			var more bool
			text, more = strings.CutPrefix(text[len(cell):], "\t")
			if !more {
				text, nextLine = strings.TrimPrefix(text, "\n"), nextLine+1
				return cells, line, nil
			}
		}
	}
}
