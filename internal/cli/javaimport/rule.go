package javaimport

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/numeral"
	"github.com/codegen/codegen/pkg/codegen"
)

// rule reads every column but the id. The generator validates the values later.
func (r *row) rule(zone *time.Location) codegen.Rule {
	rule := codegen.Rule{
		RuleName:    r.word("rule_name"),
		RuleCode:    r.word("rule_code"),
		Separator:   r.cells["separator"],
		LetterCase:  codegen.LetterCase(r.integerOr("letter_case", 0)),
		TotalLength: int(min(r.integerOr("total_length", 0), automaton.MaxLength)),
		SeqStrategy: codegen.Strategy(r.word("seq_strategy")),
		Status:      codegen.Status(r.integer("status")),
		Remark:      r.word("remark"),
		TimeZone:    zone.String(),
		Creator:     r.word("creator"),
		CreateTime:  codegen.Int(r.epochMillis("create_time", zone)),
	}
	if r.table.isText && !slices.Contains(javaSeparators, rule.Separator) {
		r.refuse("separator",
			"is %s, not one of - / _ . or empty, so an editor may have changed it. If it is right, export JSON",
			quote(rule.Separator))
	}
	for _, segment := range r.segmentRows() {
		rule.Segments = append(rule.Segments, segment.segment())
		r.bad = r.bad || segment.bad
	}
	return rule
}

var (
	javaSeparators = []string{"", "-", "/", "_", "."}
	// segmentFields are those of Java's one class for all types of segment.
	segmentFields = []string{"type", "value", "format", "resetBy", "startAt", "paddingLen", "paddingChar", "maxValue"}
	quotedText    = regexp.MustCompile(`'[^']*'`)
	localeLetters = regexp.MustCompile(`MMM|QQQ|w`)
)

// segment ignores the fields of other types whatever they hold, as Java does.
func (r *row) segment() codegen.Segment {
	for _, name := range slices.Sorted(maps.Keys(r.cells)) {
		if !slices.Contains(segmentFields, name) && !slices.Contains([]string{"", "0", "false"}, r.cells[name]) {
			r.refuse(name, "is not a field that the import knows, and may change the code; remove it if it does not")
		}
	}
	switch strings.ToUpper(r.word("type")) {
	case "PREFIX":
		return codegen.Prefix{Value: r.literal()}
	case "SUFFIX":
		return codegen.Suffix{Value: r.literal()}
	case "DATE":
		if localeLetters.MatchString(quotedText.ReplaceAllString(r.cells["format"], "")) {
			r.note("format", "prints English names and ISO weeks here, "+
				"while Java follows its locale; compare a code from each")
		}
		return codegen.Date{Format: r.cells["format"]}
	case "SEQUENCE":
		return r.sequence()
	}
	r.refuse("type", "is %s; it must be PREFIX, SUFFIX, DATE or SEQUENCE", quote(r.word("type")))
	return nil
}

func (r *row) literal() string {
	value := r.cells["value"]
	if strings.Contains(value, "?") {
		r.note("value",
			"is %s; if the export put ? for other characters, export again with --default-character-set=utf8mb4",
			quote(value))
	}
	return value
}

func (r *row) sequence() codegen.Sequence {
	sequence := codegen.Sequence{
		ResetBy:     codegen.Period(strings.ToUpper(r.word("resetBy"))),
		StartAt:     new(codegen.Int(r.integerOr("startAt", 1))),
		PaddingLen:  int(r.integerOr("paddingLen", 0)),
		PaddingChar: r.cells["paddingChar"],
	}
	if sequence.ResetBy == "" {
		sequence.ResetBy = codegen.Global
	}
	if _, known := resetKeyLayouts[sequence.ResetBy]; !known {
		r.refuse("resetBy", "is %s; it must be DAY, MONTH, YEAR or GLOBAL", quote(r.word("resetBy")))
	}
	// 0 is what an unset Java long holds.
	if limit := r.integerOr("maxValue", 0); limit != 0 {
		sequence.MaxValue = new(codegen.Int(min(limit, numeral.Max)))
	}
	return sequence
}
