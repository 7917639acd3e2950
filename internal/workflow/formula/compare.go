package formula

import (
	"fmt"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// counterparts gives the kinds that k may be compared with. Any other is an
// error rather than false, which would silently skip a fee.
func counterparts(k kind) kind {
	others := k & boolean
	if k&numeric != 0 {
		others |= numeric
	}
	if k&text != 0 {
		others |= text
	}
	return others
}

func (c *compiler) equality(node *ast.BinaryNode) evaluator {
	left, gives := c.compile(node.Left, scalar)
	right, _ := c.compile(node.Right, counterparts(gives))
	return applyPair(left, right, func(e *evaluation, a, b *value) (*value, error) {
		same, err := e.equal(node, a, b)
		return booleanValue(same == (node.Operator == "==")), err
	})
}

func (c *compiler) membership(node *ast.BinaryNode) evaluator {
	left, gives := c.compile(node.Left, scalar)
	var right evaluator
	if literal, ok := node.Right.(*ast.ArrayNode); ok {
		right = c.array(literal.Nodes, counterparts(gives))
	} else {
		right, _ = c.compile(node.Right, list)
	}
	return applyPair(left, right, func(e *evaluation, sought, among *value) (*value, error) {
		for _, item := range among.items {
			if same, err := e.equal(node, sought, item); same || err != nil {
				return yes, err
			}
		}
		return no, nil
	})
}

func (e *evaluation) equal(node ast.Node, a, b *value) (bool, error) {
	switch {
	case a.kind == number || b.kind == number:
		order, err := e.compareNumbers(node, a, b)
		return order == 0, err
	case a.kind&text != 0 && b.kind&text != 0:
		return a.text == b.text, e.spend(textSteps(a, b))
	}
	// The blame goes to the order's value, not to a literal.
	if b.place == nil {
		a, b = b, a
	}
	if err := require(node, b, counterparts(a.kind)); err != nil {
		return false, err
	}
	return a.truth == b.truth, e.spend(1)
}

// ordering compares as text only when neither side spells a number, as with
// two ISO dates.
func (c *compiler) ordering(node *ast.BinaryNode) evaluator {
	left, gives := c.compile(node.Left, number|text)
	right, _ := c.compile(node.Right, counterparts(gives))
	holds := map[int]bool{-1: node.Operator[0] == '<', 0: strings.HasSuffix(node.Operator, "="), 1: node.Operator[0] == '>'}
	return applyPair(left, right, func(e *evaluation, a, b *value) (*value, error) {
		if a.kind == word && b.kind == word {
			return booleanValue(holds[strings.Compare(a.text, b.text)]), e.spend(textSteps(a, b))
		}
		order, err := e.compareNumbers(node, a, b)
		return booleanValue(holds[order]), err
	})
}

func (e *evaluation) compareNumbers(node ast.Node, a, b *value) (int, error) {
	for _, pair := range [][2]*value{{a, b}, {b, a}} {
		v, other := pair[0], pair[1]
		if v.kind == word && v.place == nil && other.kind&numeric != 0 {
			return 0, failure(node, fmt.Errorf("%s reads as a number, but is compared with text that does not", other.name()))
		}
		if err := require(node, v, numeric); err != nil {
			return 0, err
		}
	}
	return a.number.Cmp(b.number), e.spend(numberSteps(a.number) + numberSteps(b.number))
}
