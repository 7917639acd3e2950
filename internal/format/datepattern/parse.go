package datepattern

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Pattern is a parsed format.
type Pattern []Element

// Element is a run of one pattern letter, or literal text.
type Element struct {
	Field Field
	// Letters is the length of the run, which chooses the style.
	Letters int
	Literal string
	// offset is where the element starts in its format.
	offset int
}

var patternLetters = map[byte]struct {
	field      Field
	maxLetters int
}{
	'y': {Year, 19}, 'u': {Year, 19}, 'Y': {WeekYear, 19},
	'Q': {Quarter, 5}, 'M': {Month, 5}, 'w': {Week, 2}, 'D': {YearDay, 3}, 'd': {Day, 2},
	'H': {Hour, 2}, 'm': {Minute, 2}, 's': {Second, 2}, 'S': {Millisecond, 9},
}

// Parse reads a format made of the letters y u Y Q M w D d H m s S, text in
// single quotes, and characters other than ASCII letters.
func Parse(format string) (Pattern, error) { return parse(format, parseElement) }

// ParseFiscal reads a format in which s is a digit of the year that starts the
// fiscal year, and e of the one that ends it. All else is text.
func ParseFiscal(format string) (Pattern, error) {
	pattern, err := parse(format, parseFiscalElement)
	if err == nil && pattern.Fields() == 0 {
		err = errors.New("it prints no year; " +
			"write s for each digit of the starting year and e for the ending one, as in ss-ee")
	}
	return pattern, err
}

func parseFiscalElement(rest string) (Element, int, error) {
	switch rest[0] {
	case '\'':
		return parseQuoted(rest)
	case 's':
		return parseRun(rest, FiscalStart, 4)
	case 'e':
		return parseRun(rest, FiscalEnd, 4)
	}
	length := strings.IndexAny(rest+"'", "'se")
	return Element{Literal: rest[:length]}, length, nil
}

// parse splits a format with parseElement, which returns the first element of
// the rest and its length in bytes.
func parse(format string, parseElement func(rest string) (Element, int, error)) (Pattern, error) {
	var pattern Pattern
	for offset := 0; offset < len(format); {
		element, length, err := parseElement(format[offset:])
		if err != nil {
			return nil, err
		}
		element.offset = offset
		pattern = append(pattern, element)
		offset += length
	}
	return pattern, nil
}

func parseElement(rest string) (element Element, length int, err error) {
	switch first := rune(rest[0]); {
	case isLetter(first):
		return parseLetters(rest)
	case first == '\'':
		return parseQuoted(rest)
	case isReserved(first):
		return Element{}, 0, fmt.Errorf("%c is reserved; write '%[1]c' to print it", first)
	}
	length = strings.IndexFunc(rest, func(r rune) bool { return isLetter(r) || isReserved(r) || r == '\'' })
	if length < 0 {
		length = len(rest)
	}
	return Element{Literal: rest[:length]}, length, nil
}

func parseLetters(rest string) (Element, int, error) {
	letter, known := patternLetters[rest[0]]
	switch {
	case rest[0] == 'h':
		return Element{}, 0, errors.New("h is the hour on a 12-hour clock, which comes twice a day; use H")
	case !known:
		const letters = "y u Y Q M w D d H m s S"
		return Element{}, 0, fmt.Errorf("%c is not one of the letters %s; put text in single quotes", rest[0], letters)
	}
	return parseRun(rest, letter.field, letter.maxLetters)
}

func parseRun(rest string, field Field, maxLetters int) (Element, int, error) {
	length := len(rest) - len(strings.TrimLeft(rest, rest[:1]))
	if length > maxLetters {
		return Element{}, 0, fmt.Errorf("%c may stand at most %d times in a row", rest[0], maxLetters)
	}
	return Element{Field: field, Letters: length}, length, nil
}

// parseQuoted reads text in single quotes. Two quotes in a row stand for one,
// whether inside such text or outside it.
func parseQuoted(rest string) (Element, int, error) {
	for end := 1; end < len(rest); end++ {
		switch {
		case rest[end] != '\'':
		case strings.HasPrefix(rest[end:], "''"):
			end++
		case end == 1:
			return Element{Literal: "'"}, 2, nil
		default:
			return Element{Literal: strings.ReplaceAll(rest[1:end], "''", "'")}, end + 1, nil
		}
	}
	return Element{}, 0, errors.New("a single quote is not closed; write two to print one")
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isReserved(r rune) bool { return strings.ContainsRune("[]{}#", r) }

// Fields returns the fields that the pattern prints.
func (p Pattern) Fields() Fields {
	var fields Fields
	for _, element := range p {
		if element.Field != None {
			fields = fields.With(element.Field)
		}
	}
	return fields
}

// FixedWidth returns the format, which p was parsed from, with every number of
// varying width padded.
func (p Pattern) FixedWidth(format string) string {
	for _, element := range slices.Backward(p) {
		if element.Field >= Month && element.Field <= Second {
			width := len(strconv.Itoa(fieldRanges[element.Field][1]))
			padding := strings.Repeat(format[element.offset:][:1], max(width-element.Letters, 0))
			format = format[:element.offset] + padding + format[element.offset:]
		}
	}
	return format
}
