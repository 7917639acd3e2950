package formula

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/expr-lang/expr/parser/utils"
)

// kind is a set of types: one for a value, several for what an expression may
// give or an operator accepts.
type kind uint8

const (
	boolean kind = 1 << iota
	number
	numericText // text that spells a decimal
	otherText   // any other text
	list
	object
	absent // or null

	numeric  = number | numericText
	text     = numericText | otherText
	scalar   = boolean | number | text
	anything = scalar | list | object | absent
)

func (k kind) String() string {
	if k&number != 0 && k&otherText == 0 {
		k &^= numericText
	}
	var names []string
	for _, named := range []struct {
		kind kind
		name string
	}{{boolean, "a boolean"}, {number, "a number"}, {text, "text"}, {list, "a list"}, {object, "an object"}} {
		if k&named.kind != 0 {
			names = append(names, named.name)
		}
	}
	return strings.Join(names, " or ")
}

// value never changes once built, so evaluations share it.
type value struct {
	kind   kind
	truth  bool
	number *big.Rat // nil in numeric text that has too many digits
	text   string
	items  []*value
	fields map[string]*value
	path   *path // where in the order the value is; nil for a literal or a result
}

var yes, no = &value{kind: boolean, truth: true}, &value{kind: boolean}

func booleanValue(truth bool) *value {
	if truth {
		return yes
	}
	return no
}

func numberValue(n *big.Rat) *value { return &value{kind: number, number: n} }

func countValue(n int) *value { return numberValue(new(big.Rat).SetInt64(int64(n))) }

func textValue(s string) *value {
	if !spellsDecimal.MatchString(s) {
		return &value{kind: otherText, text: s}
	}
	n, _ := parseNumber(s)
	return &value{kind: numericText, text: s, number: n}
}

func (v *value) name() string {
	if v.path == nil {
		return "the value"
	}
	return v.path.String()
}

// path says where in the order a value is. It is spelled out only when an error needs it.
type path struct {
	parent *path
	key    any // a field's name, or an index
}

func (p *path) String() string {
	if p == nil {
		return ""
	}
	parent := p.parent.String()
	name, isField := p.key.(string)
	switch {
	case !isField:
		return fmt.Sprintf("%s[%d]", parent, p.key)
	case !utils.IsValidIdentifier(name):
		return fmt.Sprintf("%s[%.64q]", parent, name)
	default:
		return strings.TrimPrefix(fmt.Sprintf("%s.%.64s", parent, name), ".")
	}
}
