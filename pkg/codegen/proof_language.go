package codegen

import (
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/format/automaton"
)

// language describes every code that the layout can print. It also finds the
// faults of a rule that only its segments taken together have.
func (l *layout) language() (*automaton.Language, error) {
	segments := make([][]*automaton.Token, len(l.parts))
	for i, part := range l.parts {
		var err error
		if segments[i], err = part.tokens(l); err != nil {
			return nil, ErrBadRequest.Errorf("segments[%d].%v", i, err)
		}
	}

	language := &automaton.Language{
		MaxLength:   l.lengthLimit(),
		Period:      l.sequence.period.resetKey.Fields(),
		FiscalMonth: time.Month(l.rule.FiscalYearStart),
	}
	for i, part := range l.parts {
		if dependent, ok := part.(interface {
			verify([][]*automaton.Token) error
		}); ok {
			if err := dependent.verify(segments); err != nil {
				return nil, ErrBadRequest.Errorf("segments[%d].%v", i, err)
			}
		}
		if i > 0 && l.separator != "" {
			separator := automaton.Part{Token: automaton.Literal(l.separator), Segment: automaton.Separator}
			language.Parts = append(language.Parts, separator)
		}
		for _, token := range segments[i] {
			language.Parts = append(language.Parts, automaton.Part{Token: token, Segment: i})
		}
	}
	return language, l.checkRoom(segments)
}

// checkRoom requires a counter's first code to fit on every date. Otherwise a rule
// that prints the month as M would work until September, and fail in October.
func (l *layout) checkRoom(segments [][]*automaton.Token) error {
	needed := (len(l.parts) - 1) * utf8.RuneCountInString(l.separator)
	for i, part := range l.parts {
		shortest, longest := automaton.Lengths(segments[i])
		switch part.(type) {
		case datePart:
			needed += longest
		case *sequencePart:
			needed += l.sequence.length(l.sequence.first)
		default:
			needed += shortest
		}
	}
	if needed > l.lengthLimit() {
		return ErrCodeTooLong.Errorf(
			"the rule's codes need %d characters, and %s; raise totalLength, or shorten a segment",
			needed, l.describeLengthLimit())
	}
	return nil
}

func describeLengths(shortest, longest int) string {
	switch {
	case shortest == longest:
		return strconv.Itoa(shortest)
	case longest > automaton.MaxLength:
		return fmt.Sprint(shortest, " or more")
	}
	return fmt.Sprint(shortest, " to ", longest)
}

// reprint returns the code that the request in a reading really gets. It differs
// from the one that was read if that has a wrong check digit.
func (l *layout) reprint(reading *automaton.Reading, wall time.Time) (*frame, []byte, error) {
	params := Params{}
	for i, part := range l.parts {
		if field, ok := part.(interface{ readBack(string, Params) }); ok {
			field.readBack(reading.Segments[i], params)
		}
	}
	f, err := l.frameAt(wall, params)
	if err != nil {
		return nil, nil, err
	}
	code := f.appendDraft(nil, reading.Number)
	for _, random := range l.randoms {
		copy(f.segment(code, random.index), reading.Segments[random.index])
	}
	f.writeChecks(code)
	return f, code, nil
}
