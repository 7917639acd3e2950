package codegen

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/format/datepattern"
	"github.com/codegen/codegen/internal/store/keyspace"
)

const (
	// fixWork bounds the search for a fix, in the units of a comparison.
	fixWork = 8_000_000
	// candidateWork stands for compiling one candidate.
	candidateWork = 20_000
)

// findFix returns the first single change that passes the whole proof, or failing
// that the first pair of changes. It guesses; only the proof decides.
func (p *prover) findFix(ctx context.Context, rule Rule, found *clash, collision *Collision) *Fix {
	limit := p.work + fixWork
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

// fixFinder collects changes to one rule, the least intrusive first.
type fixFinder struct {
	rule     Rule
	sequence int
	fixes    []Fix
}

func candidates(rule Rule, found *clash, collision *Collision) []Fix {
	f := &fixFinder{rule: rule, sequence: rule.sequenceIndex()}
	if found.saved != nil {
		if keyspace.NormalizeCode(found.other.rule.RuleCode) == keyspace.NormalizeCode(rule.RuleCode) {
			f.resetBy(found.other.sequence.period.name)
		}
		f.tryPrefixes()
	}
	f.tryDates()
	f.trySymbols()
	current := slices.IndexFunc(periods, func(p periodSpec) bool { return p.name == rule.sequence().ResetBy })
	for _, longer := range periods[current+1:] {
		f.resetBy(longer.name)
	}
	f.tryWidths(found, collision)
	return f.fixes
}

// change offers an edit of the rule as a fix, unless it changes nothing.
func (f *fixFinder) change(edit func(*Rule), format string, args ...any) {
	changed := f.rule.clone()
	edit(&changed)
	if changed.format() != f.rule.format() {
		f.fixes = append(f.fixes, Fix{fmt.Sprintf(format, args...), changed})
	}
}

func (f *fixFinder) set(index int, segment Segment, field string, value any) {
	f.change(func(r *Rule) { r.Segments[index] = segment }, "set segments[%d].%s to %#v", index, field, value)
}

func (f *fixFinder) insert(index int, segment Segment, where string) {
	f.change(func(r *Rule) {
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

func (f *fixFinder) resetBy(period Period) {
	sequence := f.rule.sequence()
	sequence.ResetBy = period
	f.set(f.sequence, sequence, "resetBy", period)
}

// tryPrefixes sets the codes apart from those of another rule or version.
func (f *fixFinder) tryPrefixes() {
	initial, _ := utf8.DecodeRuneInString(keyspace.NormalizeCode(f.rule.RuleCode))
	for _, mark := range []string{string(initial), "A", "B", keyspace.NormalizeCode(f.rule.RuleCode)} {
		if prefix, ok := f.rule.Segments[0].(Prefix); ok {
			f.set(0, Prefix{prefix.Value + mark}, "value", prefix.Value+mark)
		} else {
			f.insert(0, Prefix{mark}, "at the start")
		}
	}
	f.insert(len(f.rule.Segments), Suffix{string(initial)}, "at the end")
}

func (f *fixFinder) tryDates() {
	printer := f.rule.sequence().ResetBy.spec().printer
	for i, segment := range f.rule.Segments {
		date, isDate := segment.(Date)
		if pattern, err := datepattern.Parse(date.Format); isDate && err == nil {
			f.set(i, Date{pattern.FixedWidth(date.Format)}, "format", pattern.FixedWidth(date.Format))
		}
		if wanted, ok := printer.(Date); ok && isDate {
			// Keep a short year short.
			if strings.Count(strings.ToLower(date.Format), "y") == 2 {
				wanted.Format = wanted.Format[2:]
			}
			f.set(i, wanted, "format", wanted.Format)
		} else if _, isFiscal := segment.(FiscalYear); printer != nil && (isDate || isFiscal) {
			f.change(func(r *Rule) { r.Segments[i] = printer },
				"replace segments[%d] with %s", i, describeSegment(printer))
		}
	}
	if printer != nil {
		f.insert(f.sequence, printer, "before the sequence")
	}
}

func (f *fixFinder) trySymbols() {
	if sequence := f.rule.sequence(); sequence.PaddingChar != "" {
		sequence.PaddingChar = ""
		f.change(func(r *Rule) { r.Segments[f.sequence] = sequence },
			"leave out segments[%d].paddingChar, so that it pads with zeros", f.sequence)
	}
	if f.rule.sequence().Alphabet != "" {
		f.change(func(r *Rule) { r.LetterCase = AsIs }, "set letterCase to 0")
	}
}

func (f *fixFinder) tryWidths(found *clash, collision *Collision) {
	if f.rule.Separator == "" {
		f.change(func(r *Rule) { r.Separator = "-" }, `set separator to "-"`)
	}
	sequence, numbers := f.rule.sequence(), found.draft.sequence
	if sequence.Letters == 0 && sequence.MaxValue != nil {
		sequence.PaddingLen = numbers.length(numbers.last)
	} else if sequence.PaddingLen == 0 {
		sequence.PaddingLen = max(6, numbers.length(numbers.first))
	}
	f.set(f.sequence, sequence, "paddingLen", sequence.PaddingLen)

	for i, segment := range f.rule.Segments {
		if field, ok := segment.(BizField); ok && field.Length == 0 && collision != nil {
			field.Length = utf8.RuneCountInString(collision.Requests[0].BizParams[field.Field])
			f.change(func(r *Rule) { r.Segments[i] = field },
				"give segments[%d] the length that its values have, such as %d", i, field.Length)
		}
	}
}
