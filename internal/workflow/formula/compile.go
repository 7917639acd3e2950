package formula

import (
	"fmt"
	"math/big"

	"github.com/expr-lang/expr/ast"
)

// maxNodes bounds the work of compiling. The source's length does not: the parser
// turns a < b < c into a < b && b < c, so each level of nesting can double the nodes.
const maxNodes = 2 * maxSource

// compiler turns a syntax tree into evaluators, and keeps the first error.
type compiler struct {
	// literals holds the exact value of each number, by its offset in the source.
	literals map[int]*big.Rat
	nodes    int
	err      error
}

// refuse records an error. Its results let compiling go on, but are never run.
func (c *compiler) refuse(node ast.Node, format string, args ...any) (evaluator, kind) {
	if c.err == nil {
		c.err = errorIn(node, fmt.Errorf(format, args...))
	}
	return nil, anything
}

func errorIn(node ast.Node, err error) error { return errorAt(node.Location().From, err) }

// compile returns a node's evaluator, and the kinds that it may give. It refuses a
// node that can never give a wanted kind. The evaluator returns either a wanted
// kind or an error, so callers need not check the kind again.
func (c *compiler) compile(node ast.Node, want kind) (evaluator, kind) {
	c.nodes++
	if c.nodes > maxNodes {
		return c.refuse(node, "the formula is too complex")
	}
	run, gives := c.translate(node, want)
	if gives&want&^absent == 0 {
		return c.refuse(node, "this gives %s where %s is needed", gives, want)
	}
	return func(e *evaluation) (*value, error) {
		if err := e.spend(1); err != nil {
			return nil, err
		}
		v, err := run(e)
		if err != nil {
			return nil, err
		}
		return v, require(node, v, want)
	}, gives & want
}

// require returns an error unless the value has a wanted kind.
func require(node ast.Node, v *value, want kind) error {
	switch {
	// The text is needed as a number, but has too many digits for one.
	case v.kind == numericText && v.number == nil && want&otherText == 0 && want&numericText != 0:
		return errorIn(node, fmt.Errorf("%s %w", v.name(), errLongNumber))
	case v.kind&want != 0:
		return nil
	case v.kind == absent:
		return errorIn(node, fmt.Errorf("%s is absent or null; if that is expected, give a default with ??", v.name()))
	default:
		return errorIn(node, fmt.Errorf("%s is %s where %s is needed", v.name(), v.kind, want))
	}
}

// translate does the part of compile that depends on the type of node.
func (c *compiler) translate(node ast.Node, want kind) (evaluator, kind) {
	switch node := node.(type) {
	case *ast.BoolNode:
		return constant(booleanValue(node.Value))
	case *ast.IntegerNode, *ast.FloatNode:
		return constant(numberValue(c.literals[node.Location().From]))
	case *ast.StringNode:
		return constant(textValue(node.Value))
	case *ast.ArrayNode:
		return c.array(node.Nodes, anything&^absent), list
	case *ast.IdentifierNode:
		return c.variable(node)
	case *ast.PointerNode:
		if node.Name != "" {
			return c.refuse(node, "#%s is not allowed", node.Name)
		}
		return func(e *evaluation) (*value, error) { return e.item, nil }, anything
	case *ast.MemberNode:
		return c.member(node)
	case *ast.UnaryNode:
		return c.unary(node)
	case *ast.BinaryNode:
		return c.binary(node, want)
	case *ast.ConditionalNode:
		return c.conditional(node, want)
	case *ast.BuiltinNode:
		return c.function(node)
	case *ast.CallNode:
		return c.refuse(node, "%s() is not allowed", node.Callee)
	case *ast.NilNode:
		return c.refuse(node, "nil is not allowed; give a default with ??")
	case *ast.SliceNode:
		return c.refuse(node, "a slice is not allowed")
	default:
		return c.refuse(node, "%s is not allowed", node)
	}
}

func constant(v *value) (evaluator, kind) {
	return func(*evaluation) (*value, error) { return v, nil }, v.kind
}

func (c *compiler) array(nodes []ast.Node, want kind) evaluator {
	runs := make([]evaluator, len(nodes))
	for i, node := range nodes {
		runs[i], _ = c.compile(node, want)
	}
	return func(e *evaluation) (*value, error) {
		items := make([]*value, len(runs))
		for i, run := range runs {
			item, err := run(e)
			if err != nil {
				return nil, err
			}
			items[i] = item
		}
		return &value{kind: list, items: items}, nil
	}
}

// apply evaluates an operand, and passes it on unless that failed.
func apply(operand evaluator, next func(*evaluation, *value) (*value, error)) evaluator {
	return func(e *evaluation) (*value, error) {
		v, err := operand(e)
		if err != nil {
			return nil, err
		}
		return next(e, v)
	}
}

// applyPair is apply for two operands, which it evaluates from left to right.
func applyPair(left, right evaluator, next func(e *evaluation, a, b *value) (*value, error)) evaluator {
	return apply(left, func(e *evaluation, a *value) (*value, error) {
		b, err := right(e)
		if err != nil {
			return nil, err
		}
		return next(e, a, b)
	})
}
