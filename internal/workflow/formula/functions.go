package formula

import (
	"errors"
	"math/big"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
)

func (c *compiler) function(node *ast.BuiltinNode) (evaluator, kind) {
	args := node.Arguments
	switch node.Name {
	case "sum":
		return c.sum(node), number
	case "filter":
		return c.filter(node), list
	case "count":
		return apply(c.filter(node), length), number
	case "any":
		return c.search(node, true), boolean
	case "all":
		return c.search(node, false), boolean
	case "min":
		return c.extreme(node, -1), number
	case "max":
		return c.extreme(node, 1), number
	case "len":
		if len(args) != 1 {
			return c.refuse(node, "len takes one list or text")
		}
		operand, _ := c.compile(args[0], list|text)
		return apply(operand, length), number
	case "abs":
		if len(args) != 1 {
			return c.refuse(node, "abs takes one number")
		}
		return c.signChange(args[0], (*big.Rat).Abs), number
	case "round":
		if len(args) != 2 {
			return c.refuse(node, "round takes a number and its places, as in round(x, 2)")
		}
		return c.arithmetic(node, args[0], args[1], (*evaluation).round), number
	default:
		return c.refuse(node, "%s() is not allowed", node.Name)
	}
}

func length(e *evaluation, v *value) (*value, error) {
	return countValue(len(v.items) + utf8.RuneCountInString(v.text)), e.spend(textSteps(v, v))
}

// extreme compiles min or max, of several numbers or of one list. better is -1
// for min and 1 for max.
func (c *compiler) extreme(node *ast.BuiltinNode, better int) evaluator {
	var candidates evaluator
	switch len(node.Arguments) {
	case 0:
		c.refuse(node, "%s takes several numbers or one list", node.Name)
	case 1:
		candidates, _ = c.compile(node.Arguments[0], list)
	default:
		candidates = c.array(node.Arguments, numeric)
	}
	return apply(candidates, func(e *evaluation, among *value) (*value, error) {
		if len(among.items) == 0 {
			return nil, errorIn(node, errors.New(node.Name+" of an empty list"))
		}
		best := among.items[0]
		for _, item := range among.items {
			sign, err := e.compareNumbers(node, item, best)
			if err != nil {
				return nil, err
			}
			if sign == better {
				best = item
			}
		}
		return numberValue(best.number), nil
	})
}
