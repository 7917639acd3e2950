package javaimport

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the most bytes that an export may have.
const MaxFileSize = 64 << 20

// schema is what the import reads of one MySQL table.
type schema struct {
	name string
	// signature is a column that only this table has.
	signature          string
	required, optional []string
	maxRows            int
}

var (
	ruleSchema = &schema{
		name: "base_code_rule", signature: "rule_code", maxRows: 10_000,
		required: []string{
			"id", "rule_name", "rule_code", "segment_config", "separator",
			"letter_case", "total_length", "seq_strategy", "status", "deleted",
		},
		optional: []string{"remark", "creator", "create_time", "tenant_id"},
	}
	sequenceSchema = &schema{
		name: "base_code_sequence", signature: "reset_key", maxRows: 500_000,
		required: []string{"rule_id", "reset_key", "current_value", "max_value"},
		optional: []string{"id", "deleted", "tenant_id"},
	}
)

var nameDecoration = strings.NewReplacer("_", "", "-", "", " ", "", "\u00a0", "", "`", "", `"`, "", "'", "")

// normalizeName is equal for rule_code, `RULE_CODE`, ruleCode and "Rule Code".
func normalizeName(name string) string {
	return strings.ToLower(nameDecoration.Replace(strings.TrimSpace(name)))
}

// table is an export, as rows of text.
type table struct {
	*schema
	file   string
	report *Report
	// columns maps normalized names to the schema's. present holds the file's normalized names.
	columns map[string]string
	present map[string]bool
	rows    []row
	// isText is set for the formats that a spreadsheet saves.
	isText bool
	// lostRows is set if a row was reported instead of read.
	lostRows bool
}

// readTable returns nil if the file as a whole is unfit, and reports why.
func readTable(file File, expected *schema, charset encoding.Encoding, report *Report) *table {
	t := &table{
		schema:  expected,
		file:    file.Name,
		report:  report,
		columns: map[string]string{},
		present: map[string]bool{},
	}
	for _, name := range slices.Concat(expected.required, expected.optional) {
		t.columns[normalizeName(name)] = name
	}
	text, ok := t.decode(file.Content, charset)
	if !ok {
		return nil
	}
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "[") || strings.HasPrefix(start, "{") {
		ok = t.readJSON(text)
	} else if start != "" {
		ok = t.readDelimited(text)
	}
	if !ok || !t.hasRows() || !t.hasColumns(0) || !t.hasOneTenant() {
		return nil
	}
	return t
}

// refuse reports a problem at a line. It always returns false, for its caller to pass on.
func (t *table) refuse(line int, format string, args ...any) bool {
	t.report.problem(Place{t.file, line}, format, args...)
	return false
}

func (t *table) decode(content io.Reader, charset encoding.Encoding) (text string, ok bool) {
	data, err := io.ReadAll(io.LimitReader(content, MaxFileSize+1))
	if err != nil {
		return "", t.refuse(0, "%v", err)
	}
	if len(data) > MaxFileSize {
		return "", t.refuse(0, "the file is over %d MB; export and import a range of rule ids at a time",
			MaxFileSize>>20)
	}
	text, _, err = transform.String(unicode.BOMOverride(charset.NewDecoder()), string(data))
	if err != nil {
		return "", t.refuse(0, "%v", err)
	}
	if at := strings.IndexRune(text, utf8.RuneError); at >= 0 {
		return "", t.refuse(1+strings.Count(text[:at], "\n"),
			"this is not %v text; name the file's encoding, as in --encoding gbk, "+
				"or export it again as UTF-8 CSV or JSON (a workbook or an archive cannot be read)", charset)
	}
	return text, true
}

func (t *table) add(line int, cells map[string]string) bool {
	if len(t.rows) == t.maxRows {
		return t.refuse(line, "the file has over %d rows; export and import a range of rule ids at a time", t.maxRows)
	}
	t.rows = append(t.rows, row{table: t, line: line, cells: cells})
	return true
}

// hasRows refuses an empty export, which would start every counter again.
func (t *table) hasRows() bool {
	if len(t.rows) == 0 && !t.lostRows {
		t.refuse(0, "the file holds no row of %s; export the table again, each row with its column names", t.name)
	}
	return len(t.rows) > 0
}

func (t *table) hasColumns(line int) bool {
	missing := slices.DeleteFunc(slices.Clone(t.required), func(name string) bool {
		return t.present[normalizeName(name)]
	})
	if len(missing) == 0 {
		return true
	}
	for _, other := range []*schema{ruleSchema, sequenceSchema} {
		if other != t.schema && t.present[normalizeName(other.signature)] {
			return t.refuse(line, "this is an export of %s, not of %s; are --rules and --sequences swapped?",
				other.name, t.name)
		}
	}
	return t.refuse(line, "no column is named %s; export all columns of %s", strings.Join(missing, ", "), t.name)
}

func (t *table) hasOneTenant() bool {
	first := t.rows[0].word("tenant_id")
	for _, r := range t.rows {
		if tenant := r.word("tenant_id"); tenant != first {
			return t.refuse(r.line, "tenant_id is %s here and %s above; export and import one tenant at a time",
				quote(tenant), quote(first))
		}
	}
	return true
}

func quote(value string) string { return fmt.Sprintf("%.40q", value) }
