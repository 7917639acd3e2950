package codegen

import (
	"time"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/datepattern"
	"github.com/codegen/codegen/internal/format/limits"
)

// Date prints the request's date, in the rule's time zone.
type Date struct {
	// Format is read as by Java's DateTimeFormatter, with the letters
	// y u Y Q M w D d H m s S and quoted text. Weeks are ISO, names English.
	Format string `json:"format"`
}

func init() { registerSegment[Date]() }

// Type returns DATE.
func (Date) Type() string { return "DATE" }

func (d Date) compile(c *compiler) part {
	date := compileDate(c, d.Format, datepattern.Parse)
	// Y may stand in one segment and w in another.
	c.afterwards(func() {
		err := datepattern.CheckLetterCase(d.Format, date.pattern, c.layout.dateFields)
		c.That(err == nil, "format %q: %v", d.Format, err)
	})
	return date
}

func compileDate(c *compiler, format string, parse func(string) (datepattern.Pattern, error)) datePart {
	c.Text("format", format, 1, limits.DateFormatLength)
	if c.Failed() {
		return datePart{}
	}
	pattern, err := parse(format)
	c.That(err == nil, "format %q: %v", format, err)
	c.layout.dateFields |= pattern.Fields()
	return datePart{pattern}
}

type datePart struct{ pattern datepattern.Pattern }

func (d datePart) print(f *frame) (string, error) {
	if !d.pattern.Covers(f.wall) {
		return "", ErrBadRequest.Errorf(
			"bizDate lies in a fiscal or ISO year that began in 1999, which this rule would print as it does 2099")
	}
	var buffer [32]byte
	return string(d.pattern.Append(buffer[:0], f.wall)), nil
}

func (d datePart) tokens(in *layout) (tokens []*automaton.Token, err error) {
	fiscalMonth, letterCase := time.Month(in.rule.FiscalYearStart), in.rule.LetterCase.mapping()
	for _, element := range d.pattern {
		tokens = append(tokens, automaton.Date(element, fiscalMonth, letterCase))
	}
	return tokens, nil
}
