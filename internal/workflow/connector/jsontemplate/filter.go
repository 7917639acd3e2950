package jsontemplate

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"
)

type filter struct{ name, argument string }

// decimalSyntax limits the digits and the exponent, so that a reply with
// 1e999999999 cannot make us write out a billion digits.
var decimalSyntax = regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40})?([eE][+-]?\d{1,2})?$`)

// apply converts a value that is present, or says what is wrong with it.
func (f filter) apply(value gjson.Result, scope Scope) (converted gjson.Result, problem string) {
	switch f.name {
	case "optional", "or", "default":
		return value, ""
	case "join":
		return join(value)
	}
	if value.Type == gjson.JSON {
		return value, "is an object or array where a single value belongs"
	}
	text := Text(value)
	switch f.name {
	case "integer":
		number, ok := parseDecimal(text)
		if !ok || !number.IsInteger() {
			return value, "is not a whole number"
		}
		return gjson.Parse(number.String()), ""
	case "decimal":
		number, ok := parseDecimal(text)
		if !ok {
			return value, "is not a decimal number"
		}
		minorDigits, _ := strconv.ParseInt(f.argument, 10, 32)
		number = number.Shift(-int32(minorDigits))
		return Quote(number.StringFixed(max(0, -number.Exponent()))), ""
	case "time":
		instant, err := scope.ParseTime(text)
		if year := instant.UTC().Year(); err != nil || year < 1970 || year > 9999 {
			return value, "is not a time in the connector's format"
		}
		return Quote(instant.UTC().Format(time.RFC3339Nano)), ""
	case "code":
		return Quote(translate(scope.Codes[f.argument], text)), ""
	case "not":
		if !value.IsBool() {
			return value, "is not true or false"
		}
		return gjson.Parse(strconv.FormatBool(!value.Bool())), ""
	}
	return Quote(text), ""
}

func parseDecimal(text string) (decimal.Decimal, bool) {
	if !decimalSyntax.MatchString(text) {
		return decimal.Zero, false
	}
	number, err := decimal.NewFromString(text)
	return number, err == nil
}

func translate(table map[string]string, code string) string {
	for _, key := range []string{code, "*"} {
		if translated, found := table[key]; found {
			return translated
		}
	}
	return code
}

func join(array gjson.Result) (joined gjson.Result, problem string) {
	if !array.IsArray() {
		return array, "is not an array"
	}
	var texts []string
	for element := range array.Values() {
		if element.Type == gjson.JSON || strings.Contains(Text(element), ",") {
			return array, "has an element that cannot stand in a list with commas"
		}
		texts = append(texts, Text(element))
	}
	return Quote(strings.Join(texts, ",")), ""
}
