package codegen

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/format/datepattern"
)

// noOwnCounter is the id of a period's only counter.
const noOwnCounter = "-"

// frame is all of a code that does not depend on its number, with the counter
// that the number comes from. Both follow from one wall-clock reading, so they
// always agree.
type frame struct {
	layout *layout
	wall   datepattern.Moment
	// params holds only the fields that the rule prints.
	params Params

	// before and after are all the text on either side of the number.
	before, after string
	// places holds where each segment lies in before and after together.
	places []place
	// ownValues holds the printed values of the fields that have their own counters.
	ownValues []string

	resetKey, counterID string
	// last is the highest number to take: maxValue, or less to fit totalLength.
	last int64
}

type place struct{ start, end int }

func (l *layout) frameAt(wall time.Time, params Params) (*frame, error) {
	f := &frame{layout: l, wall: l.moment(wall), places: make([]place, len(l.parts))}
	if l.fields != nil {
		f.params = make(Params, len(l.fields))
		for _, name := range l.fields {
			// A frame may be kept, and must not keep the rest of a request's text.
			f.params[name] = strings.Clone(params[name])
		}
	}
	texts, start := make([]string, len(l.parts)), 0
	for i, part := range l.parts {
		text, err := part.print(f)
		if err != nil {
			return nil, err
		}
		texts[i] = l.rule.LetterCase.apply(text)
		f.places[i] = place{start, start + len(texts[i])}
		start = f.places[i].end + len(l.separator)
	}
	f.before = strings.Join(texts[:l.sequence.index+1], l.separator)
	f.after = strings.Join(texts[l.sequence.index:], l.separator)
	f.resetKey, f.counterID = l.resetKey(wall), counterID(f.ownValues)

	room := l.lengthLimit() - utf8.RuneCountInString(f.before) - utf8.RuneCountInString(f.after)
	f.last = min(l.sequence.last, l.sequence.system.LargestWithin(room))
	if f.last < l.sequence.first {
		return nil, f.exhausted(1)
	}
	return f, nil
}

func (l *layout) moment(wall time.Time) datepattern.Moment {
	return datepattern.Moment{Time: wall, FiscalMonth: time.Month(l.rule.FiscalYearStart)}
}

func (l *layout) resetKey(wall time.Time) string {
	var buffer [16]byte
	return string(l.sequence.period.resetKey.Append(buffer[:0], l.moment(wall)))
}

var counterIDEscapes = strings.NewReplacer("%", "%25", "/", "%2F")

// counterID differs for any two lists of values.
func counterID(ownValues []string) string {
	switch {
	case ownValues == nil:
		return noOwnCounter
	case len(ownValues) == 1 && ownValues[0] == noOwnCounter:
		return "%2D"
	}
	escaped := make([]string, len(ownValues))
	for i, value := range ownValues {
		escaped[i] = counterIDEscapes.Replace(value)
	}
	return strings.Join(escaped, "/")
}

// appendCode takes the seed of the request, if the rule has a random segment.
func (f *frame) appendCode(dst []byte, number int64, seed []byte) []byte {
	start := len(dst)
	dst = f.appendDraft(dst, number)
	code := dst[start:]
	for _, random := range f.layout.randoms {
		random.draw(f.segment(code, random.index), seed, number)
	}
	f.writeChecks(code)
	return dst
}

// appendDraft leaves placeholders for random characters and check digits.
func (f *frame) appendDraft(dst []byte, number int64) []byte {
	dst = append(dst, f.before...)
	dst = f.layout.sequence.system.Append(dst, number)
	return append(dst, f.after...)
}

// writeChecks comes last, as a check digit may cover any other segment.
func (f *frame) writeChecks(code []byte) {
	for _, check := range f.layout.checks {
		check.write(f, code)
	}
}

// segment returns one segment's part of a code that the frame printed.
func (f *frame) segment(code []byte, index int) []byte {
	at, numberSize := f.places[index], len(code)-len(f.before)-len(f.after)
	if index >= f.layout.sequence.index {
		at.end += numberSize
	}
	if index > f.layout.sequence.index {
		at.start += numberSize
	}
	return code[at.start:at.end]
}

func (f *frame) segmentTexts(code []byte) []string {
	texts := make([]string, len(f.places))
	for i := range texts {
		texts[i] = string(f.segment(code, i))
	}
	return texts
}

// exhausted explains why the counter cannot give count more numbers.
func (f *frame) exhausted(count int64) error {
	rule, counter := &f.layout.rule, "period "+f.resetKey
	if f.counterID != noOwnCounter {
		counter += " of " + f.counterID
	}
	if f.last < f.layout.sequence.last {
		return ErrCodeTooLong.Errorf("rule %s: the code would be too long, as %s; "+
			"raise totalLength, or shorten a segment or a field's value", rule.RuleCode, f.layout.describeLengthLimit())
	}
	if count > 1 {
		return ErrExhausted.Errorf("rule %s has fewer than %d numbers left in %s, up to maxValue %d; "+
			"ask for fewer, or raise maxValue", rule.RuleCode, count, counter, f.last)
	}
	return ErrExhausted.Errorf("rule %s has reached its maxValue of %d in %s; raise maxValue",
		rule.RuleCode, f.last, counter)
}
