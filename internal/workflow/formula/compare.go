package formula

import (
	"fmt"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// comparableWith returns the kinds that k may be compared with. Comparing with
// any other is an error. If it were merely false, a fee could be skipped unnoticed.
func comparableWith(k kind) kind {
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
	right, _ := c.compile(node.Right, comparableWith(gives))
	return applyPair(left, right, func(e *evaluation, a, b *value) (*value, error) {
		same, err := e.equal(node, a, b)
		return booleanValue(same == (node.Operator == "==")), err
	})
}

func (c *compiler) membership(node *ast.BinaryNode) evaluator {
	left, gives := c.compile(node.Left, scalar)
	var right evaluator
	if literal, ok := node.Right.(*ast.ArrayNode); ok {
		right = c.array(literal.Nodes, comparableWith(gives))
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
		sign, err := e.compareNumbers(node, a, b)
		return sign == 0, err
	case a.kind&text != 0 && b.kind&text != 0:
		return a.text == b.text, e.spend(textSteps(a, b))
	}
	// Let an error name the value that came from the order, not a literal.
	if b.path == nil {
		a, b = b, a
	}
	if err := require(node, b, comparableWith(a.kind)); err != nil {
		return false, err
	}
	return a.truth == b.truth, e.spend(1)
}

// ordering compares as text only when neither side spells a number, as with
// two ISO dates.
func (c *compiler) ordering(node *ast.BinaryNode) evaluator {
	left, gives := c.compile(node.Left, number|text)
	right, _ := c.compile(node.Right, comparableWith(gives))
	// holds gives the operator's result for each result of a three-way comparison.
	holds := map[int]bool{
		-1: node.Operator[0] == '<',
		0:  strings.HasSuffix(node.Operator, "="),
		1:  node.Operator[0] == '>',
	}
	return applyPair(left, right, func(e *evaluation, a, b *value) (*value, error) {
		if a.kind == otherText && b.kind == otherText {
			return booleanValue(holds[strings.Compare(a.text, b.text)]), e.spend(textSteps(a, b))
		}
		sign, err := e.compareNumbers(node, a, b)
		return booleanValue(holds[sign]), err
	})
}

// compareNumbers returns -1, 0 or 1, or an error unless both values are numeric.
func (e *evaluation) compareNumbers(node ast.Node, a, b *value) (int, error) {
	for _, pair := range [][2]*value{{a, b}, {b, a}} {
		v, other := pair[0], pair[1]
		if v.kind == otherText && v.path == nil && other.kind&numeric != 0 {
			err := fmt.Errorf("%s reads as a number, but is compared with text that does not", other.name())
			return 0, errorIn(node, err)
		}
		if err := require(node, v, numeric); err != nil {
			return 0, err
		}
	}
	return a.number.Cmp(b.number), e.spend(numberSteps(a.number) + numberSteps(b.number))
}
