package formula

import (
	"math/big"
	"strings"

	"github.com/expr-lang/expr/ast"
)

var textTests = map[string]func(s, part string) bool{
	"startsWith": strings.HasPrefix,
	"endsWith":   strings.HasSuffix,
	"contains":   strings.Contains,
}

func (c *compiler) unary(node *ast.UnaryNode) (evaluator, kind) {
	switch node.Operator {
	case "-":
		return c.signChange(node.Node, (*big.Rat).Neg), number
	case "+":
		return c.signChange(node.Node, (*big.Rat).Set), number
	default:
		operand, _ := c.compile(node.Node, boolean)
		return apply(operand, func(_ *evaluation, v *value) (*value, error) {
			return booleanValue(!v.truth), nil
		}), boolean
	}
}

func (c *compiler) signChange(node ast.Node, change func(result, n *big.Rat) *big.Rat) evaluator {
	operand, _ := c.compile(node, numeric)
	return apply(operand, func(e *evaluation, v *value) (*value, error) {
		return numberValue(change(new(big.Rat), v.number)), e.spend(numberSteps(v.number))
	})
}

func (c *compiler) binary(node *ast.BinaryNode, want kind) (evaluator, kind) {
	switch node.Operator {
	case "??":
		return c.fallback(node, want)
	case "and", "&&":
		return c.shortCircuit(node, false), boolean
	case "or", "||":
		return c.shortCircuit(node, true), boolean
	case "+", "-", "*", "/":
		return c.arithmetic(node, node.Left, node.Right, func(e *evaluation, a, b *big.Rat) (*big.Rat, error) {
			return e.calculate(node.Operator, a, b)
		}), number
	case "==", "!=":
		return c.equality(node), boolean
	case "<", "<=", ">", ">=":
		return c.ordering(node), boolean
	case "in":
		return c.membership(node), boolean
	case "startsWith", "endsWith", "contains":
		left, _ := c.compile(node.Left, text)
		right, _ := c.compile(node.Right, text)
		test := textTests[node.Operator]
		return applyPair(left, right, func(e *evaluation, a, b *value) (*value, error) {
			return booleanValue(test(a.text, b.text)), e.spend(textSteps(a, b))
		}), boolean
	default:
		return c.refuse(node, "%q is not allowed", node.Operator)
	}
}

// shortCircuit compiles "and" or "or". It skips the right side if the left one is
// decisive: false for "and", true for "or".
func (c *compiler) shortCircuit(node *ast.BinaryNode, decisive bool) evaluator {
	left, _ := c.compile(node.Left, boolean)
	right, _ := c.compile(node.Right, boolean)
	return apply(left, func(e *evaluation, v *value) (*value, error) {
		if v.truth == decisive {
			return v, nil
		}
		return right(e)
	})
}

func (c *compiler) arithmetic(
	node, leftNode, rightNode ast.Node, operate func(e *evaluation, a, b *big.Rat) (*big.Rat, error),
) evaluator {
	left, _ := c.compile(leftNode, numeric)
	right, _ := c.compile(rightNode, numeric)
	return applyPair(left, right, func(e *evaluation, a, b *value) (*value, error) {
		result, err := operate(e, a.number, b.number)
		if err != nil {
			return nil, errorIn(node, err)
		}
		return numberValue(result), nil
	})
}

func (c *compiler) conditional(node *ast.ConditionalNode, want kind) (evaluator, kind) {
	if node.Cond == node.Exp1 {
		return c.refuse(node.Cond, "?: with nothing between is not allowed; give a default with ??")
	}
	condition, _ := c.compile(node.Cond, boolean)
	then, thenGives := c.compile(node.Exp1, want)
	otherwise, otherwiseGives := c.compile(node.Exp2, want)
	return apply(condition, func(e *evaluation, v *value) (*value, error) {
		if v.truth {
			return then(e)
		}
		return otherwise(e)
	}), thenGives | otherwiseGives
}
