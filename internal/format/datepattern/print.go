package datepattern

import (
	"slices"
	"strconv"
	"time"
)

var quarterNames = [...]string{1: "1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}

// Append prints the wall-clock time, to the millisecond.
func (p Pattern) Append(dst []byte, wall Moment) []byte {
	for _, element := range p {
		dst = element.Append(dst, element.Field.Of(wall))
	}
	return dst
}

// Covers reports whether the time lies in every element's Range. A time that
// does not must not be printed, since one a century later prints the same.
func (p Pattern) Covers(wall Moment) bool {
	return wall.Year() > FirstYear || !slices.ContainsFunc(p, func(element Element) bool {
		low, _ := element.Range(wall.FiscalMonth)
		return element.Field.Of(wall) < low
	})
}

// Append prints the element for one value of its field.
func (e Element) Append(dst []byte, value int) []byte {
	switch {
	case e.Field == None:
		return append(dst, e.Literal...)
	case e.Field == Millisecond:
		fraction := appendPadded(dst, value*1e6, 9)
		return fraction[:len(dst)+e.Letters]
	case (e.Field == Year || e.Field == WeekYear) && e.Letters == 2:
		return appendPadded(dst, value%100, 2)
	case e.Field == FiscalStart || e.Field == FiscalEnd:
		return append(dst, strconv.Itoa(value)[4-e.Letters:]...)
	case e.Field == Month && e.Letters > 2:
		name := time.Month(value).String()
		return append(dst, [...]string{3: name[:3], 4: name, 5: name[:1]}[e.Letters]...)
	case e.Field == Quarter && e.Letters > 2:
		name := quarterNames[value]
		return append(dst, [...]string{3: "Q" + name[:1], 4: name, 5: name[:1]}[e.Letters]...)
	}
	return appendPadded(dst, value, e.Letters)
}

func appendPadded(dst []byte, value, width int) []byte {
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], int64(value), 10)
	for range width - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}
