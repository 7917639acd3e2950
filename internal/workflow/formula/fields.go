package formula

import "github.com/expr-lang/expr/ast"

func (c *compiler) variable(node *ast.IdentifierNode) (evaluator, kind) {
	if node.Value == "null" {
		return c.refuse(node, "null is not allowed; give a default with ??")
	}
	missing := &value{kind: absent, path: &path{key: node.Value}}
	return func(e *evaluation) (*value, error) {
		if v := e.fields[node.Value]; v != nil {
			return v, nil
		}
		return missing, nil
	}, anything
}

// member compiles a.b and a[0]. The key must be a literal: errors name paths, and a
// computed key would put a value from the order into them.
func (c *compiler) member(node *ast.MemberNode) (evaluator, kind) {
	switch key := node.Property.(type) {
	case *ast.StringNode:
		return c.child(node.Node, object, key.Value, func(v *value) *value { return v.fields[key.Value] })
	case *ast.IntegerNode:
		if c.literals[key.Location().From].Num().BitLen() > 31 {
			return c.refuse(key, "the index is too large")
		}
		index := int(c.literals[key.Location().From].Num().Int64())
		return c.child(node.Node, list, index, func(v *value) *value {
			if index >= len(v.items) {
				return nil
			}
			return v.items[index]
		})
	default:
		return c.refuse(key, "a computed index is not allowed")
	}
}

// child compiles the lookup of a key in a parent. If the parent is absent, so is the
// child, which lets one ?? cover a whole path.
func (c *compiler) child(parentNode ast.Node, want kind, key any, find func(*value) *value) (evaluator, kind) {
	parent, _ := c.compile(parentNode, want|absent)
	return apply(parent, func(_ *evaluation, v *value) (*value, error) {
		if v.kind == absent {
			return v, nil
		}
		if found := find(v); found != nil {
			return found, nil
		}
		return &value{kind: absent, path: &path{v.path, key}}, nil
	}), anything
}

// fallback compiles ??. Its left side must be a path. If it could be any
// expression, sum(lines, .prcie) ?? 0 would hide the typo.
func (c *compiler) fallback(node *ast.BinaryNode, want kind) (evaluator, kind) {
	field, fieldGives := c.compile(node.Left, want|absent)
	if fieldGives&absent == 0 {
		return c.refuse(node, "?? must follow a field")
	}
	otherwise, gives := c.compile(node.Right, want)
	return apply(field, func(e *evaluation, v *value) (*value, error) {
		if v.kind == absent {
			return otherwise(e)
		}
		return v, nil
	}), fieldGives&^absent | gives
}
