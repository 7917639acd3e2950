package formula

import (
	"math/big"

	"github.com/expr-lang/expr/ast"
)

// loop compiles a function's list, and the body that runs for each item.
// Without a body, as in sum(prices), the item stands for itself.
func (c *compiler) loop(node *ast.BuiltinNode, want kind) (items, body evaluator) {
	items, _ = c.compile(node.Arguments[0], list)
	var bodyNode ast.Node = &ast.PointerNode{}
	bodyNode.SetLocation(node.Location())
	if predicate, ok := node.Arguments[len(node.Arguments)-1].(*ast.PredicateNode); ok {
		bodyNode = predicate.Node
	}
	body, _ = c.compile(bodyNode, want)
	return items, body
}

func (e *evaluation) withItem(item *value, body evaluator) (*value, error) {
	outer := e.item
	e.item = item
	result, err := body(e)
	e.item = outer
	return result, err
}

func (c *compiler) sum(node *ast.BuiltinNode) evaluator {
	items, body := c.loop(node, numeric)
	return apply(items, func(e *evaluation, v *value) (*value, error) {
		total := new(big.Rat)
		for _, item := range v.items {
			term, err := e.withItem(item, body)
			if err != nil {
				return nil, err
			}
			total, err = e.accumulate(total, term.number)
			if err != nil {
				return nil, errorIn(node, err)
			}
		}
		return numberValue(total), nil
	})
}

func (c *compiler) filter(node *ast.BuiltinNode) evaluator {
	items, body := c.loop(node, boolean)
	name := &path{key: node.Name} // what errors call the list, which has no path in the order
	return apply(items, func(e *evaluation, v *value) (*value, error) {
		kept := &value{kind: list, path: name}
		for _, item := range v.items {
			keep, err := e.withItem(item, body)
			if err != nil {
				return nil, err
			}
			if keep.truth {
				kept.items = append(kept.items, item)
			}
		}
		return kept, nil
	})
}

// search compiles any or all. It stops at the first decisive answer: true for any, false for all.
func (c *compiler) search(node *ast.BuiltinNode, decisive bool) evaluator {
	items, body := c.loop(node, boolean)
	return apply(items, func(e *evaluation, v *value) (*value, error) {
		for _, item := range v.items {
			if answer, err := e.withItem(item, body); err != nil || answer.truth == decisive {
				return answer, err
			}
		}
		return booleanValue(!decisive), nil
	})
}
