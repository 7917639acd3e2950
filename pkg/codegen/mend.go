package codegen

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/format/datepattern"
)

const (
	// mendWork bounds the search for a fix, in the units of a comparison.
	mendWork = 8_000_000
	// candidateWork stands for compiling one candidate.
	candidateWork = 20_000
)

// mend returns the first single change that passes the whole proof, or failing
// that the first pair of changes. It guesses; only the proof decides.
func (p *prover) mend(ctx context.Context, rule Rule, found *clash, collision *Collision) *Fix {
	limit := p.work + mendWork
	passes := func(fix Fix) bool {
		if p.work > limit {
			return false
		}
		p.work += candidateWork + 10*len(p.catalog.saves)
		remaining, err := p.examine(ctx, &save{Rule: fix.Rule})
		return remaining == nil && err == nil
	}
	singles := candidates(rule, found, collision)
	if i := slices.IndexFunc(singles, passes); i >= 0 {
		return &singles[i]
	}
	for _, first := range singles {
		seconds := candidates(first.Rule, found, collision)
		if i := slices.IndexFunc(seconds, passes); i >= 0 {
			return &Fix{first.Description + ", and " + seconds[i].Description, seconds[i].Rule}
		}
	}
	return nil
}

// mender collects changes to one rule, the least intrusive first.
type mender struct {
	rule     Rule
	sequence int
	fixes    []Fix
}

func candidates(rule Rule, found *clash, collision *Collision) []Fix {
	m := &mender{rule: rule, sequence: rule.sequenceIndex()}
	if found.source != nil {
		if foldRuleCode(found.other.rule.RuleCode) == foldRuleCode(rule.RuleCode) {
			m.resetBy(found.other.sequence.period.name)
		}
		m.distinguish()
	}
	m.mendDates()
	m.mendSymbols()
	for _, longer := range periods[1+slices.IndexFunc(periods, func(p periodSpec) bool { return p.name == rule.sequence().ResetBy }):] {
		m.resetBy(longer.name)
	}
	m.mendWidths(found, collision)
	return m.fixes
}

func (m *mender) change(edit func(*Rule), format string, args ...any) {
	changed := m.rule.clone()
	if edit(&changed); changed.format() != m.rule.format() {
		m.fixes = append(m.fixes, Fix{fmt.Sprintf(format, args...), changed})
	}
}

func (m *mender) set(index int, segment Segment, field string, value any) {
	m.change(func(r *Rule) { r.Segments[index] = segment }, "set segments[%d].%s to %#v", index, field, value)
}

func (m *mender) insert(index int, segment Segment, where string) {
	m.change(func(r *Rule) {
		// Check digits go on covering what they did.
		for i, other := range r.Segments {
			if check, ok := other.(Check); ok && (i >= index || check.Over != nil) {
				check.Over = check.covered(i)
				for n, covered := range check.Over {
					if covered >= index {
						check.Over[n]++
					}
				}
				r.Segments[i] = check
			}
		}
		r.Segments = slices.Insert(r.Segments, index, segment)
	}, "add the segment %s %s", describeSegment(segment), where)
}

func describeSegment(segment Segment) []byte {
	encoded, _ := segmentCodecs[segment.Type()].encode(segment) // it is one of our own
	return encoded
}

func (m *mender) resetBy(period Period) {
	sequence := m.rule.sequence()
	sequence.ResetBy = period
	m.set(m.sequence, sequence, "resetBy", period)
}

// distinguish sets the codes apart from those of another rule or version.
func (m *mender) distinguish() {
	initial, _ := utf8.DecodeRuneInString(foldRuleCode(m.rule.RuleCode))
	for _, mark := range []string{string(initial), "A", "B", foldRuleCode(m.rule.RuleCode)} {
		if prefix, ok := m.rule.Segments[0].(Prefix); ok {
			m.set(0, Prefix{prefix.Value + mark}, "value", prefix.Value+mark)
		} else {
			m.insert(0, Prefix{mark}, "at the start")
		}
	}
	m.insert(len(m.rule.Segments), Suffix{string(initial)}, "at the end")
}

func (m *mender) mendDates() {
	printer := m.rule.sequence().ResetBy.spec().printer
	for i, segment := range m.rule.Segments {
		date, isDate := segment.(Date)
		if pattern, err := datepattern.Parse(date.Format); isDate && err == nil {
			m.set(i, Date{pattern.FixedWidth(date.Format)}, "format", pattern.FixedWidth(date.Format))
		}
		if wanted, ok := printer.(Date); ok && isDate {
			// Keep a short year short.
			if strings.Count(strings.ToLower(date.Format), "y") == 2 {
				wanted.Format = wanted.Format[2:]
			}
			m.set(i, wanted, "format", wanted.Format)
		} else if _, isFiscal := segment.(FiscalYear); printer != nil && (isDate || isFiscal) {
			m.change(func(r *Rule) { r.Segments[i] = printer }, "replace segments[%d] with %s", i, describeSegment(printer))
		}
	}
	if printer != nil {
		m.insert(m.sequence, printer, "before the sequence")
	}
}

func (m *mender) mendSymbols() {
	if sequence := m.rule.sequence(); sequence.PaddingChar != "" {
		sequence.PaddingChar = ""
		m.change(func(r *Rule) { r.Segments[m.sequence] = sequence }, "leave out segments[%d].paddingChar, so that it pads with zeros", m.sequence)
	}
	if m.rule.sequence().Alphabet != "" {
		m.change(func(r *Rule) { r.LetterCase = AsIs }, "set letterCase to 0")
	}
}

func (m *mender) mendWidths(found *clash, collision *Collision) {
	if m.rule.Separator == "" {
		m.change(func(r *Rule) { r.Separator = "-" }, `set separator to "-"`)
	}
	sequence, numbers := m.rule.sequence(), found.draft.sequence
	if sequence.Letters == 0 && sequence.MaxValue != nil {
		sequence.PaddingLen = numbers.length(numbers.last)
	} else if sequence.PaddingLen == 0 {
		sequence.PaddingLen = max(6, numbers.length(numbers.first))
	}
	m.set(m.sequence, sequence, "paddingLen", sequence.PaddingLen)

	for i, segment := range m.rule.Segments {
		if field, ok := segment.(BizField); ok && field.Length == 0 && collision != nil {
			field.Length = utf8.RuneCountInString(collision.Requests[0].BizParams[field.Field])
			m.change(func(r *Rule) { r.Segments[i] = field }, "give segments[%d] the length that its values have, such as %d", i, field.Length)
		}
	}
}
