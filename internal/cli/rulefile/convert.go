package rulefile

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/codegen/codegen/internal/input/strictjson"
)

const nullTag = "!!null"

// converter turns one object's nodes into JSON values, and notes their lines.
type converter struct {
	noun string
	// maxValues stops aliases that multiply or loop.
	maxValues int
	leaf      func(node, key *yaml.Node, path string) (any, error)
	// isText, if set, names the fields that cannot be lists.
	isText func(field string) bool

	lines  map[string]int
	values int
}

// maxPath stops an alias that holds itself, before its paths fill the memory.
const maxPath = 2000

func problem(path, format string, args ...any) error {
	return &strictjson.Error{Path: path, Problem: fmt.Sprintf(format, args...)}
}

func (c *converter) convert(node, key *yaml.Node, path string) (any, error) {
	c.values++
	if c.values > c.maxValues || len(path) > maxPath {
		return nil, fmt.Errorf("the %s has more than %d values, or is nested too deep", c.noun, c.maxValues)
	}
	node = cmp.Or(node.Alias, node)
	switch {
	case node.Kind == yaml.MappingNode:
		return c.object(node, path)
	case node.Kind == yaml.ScalarNode && !strings.HasPrefix(node.ShortTag(), "!!"):
		return nil, problem(path, "begins with !, which YAML takes for a tag; put quotes around it")
	case node.Kind == yaml.ScalarNode:
		return c.leaf(node, key, path)
	case c.isText != nil && c.isText(key.Value):
		return nil, problem(path, "must be text; put quotes around a value that begins with [")
	}
	list := make([]any, len(node.Content))
	for i, item := range node.Content {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		c.lines[itemPath] = item.Line
		var err error
		if list[i], err = c.convert(item, key, itemPath); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (c *converter) object(node *yaml.Node, path string) (any, error) {
	var members orderedObject
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, memberPath := pair[0], path+"."+pair[0].Value
		if key.Kind != yaml.ScalarNode {
			return nil, problem(path, "begins with {{, which YAML takes for an object; put quotes around it")
		}
		c.lines[memberPath] = key.Line
		if seen[key.Value] {
			return nil, problem(memberPath, "is given twice")
		}
		value, err := c.convert(pair[1], key, memberPath)
		if err != nil {
			return nil, err
		}
		seen[key.Value] = true
		members = append(members, key.Value, value)
	}
	return members, nil
}

// orderedObject holds names and values in turn, so that a connector keeps its author's order.
type orderedObject []any

// MarshalJSONTo implements [json.MarshalerTo].
func (o orderedObject) MarshalJSONTo(encoder *jsontext.Encoder) error {
	err := encoder.WriteToken(jsontext.BeginObject)
	for i := 0; err == nil && i < len(o); i++ {
		err = json.MarshalEncode(encoder, o[i])
	}
	return cmp.Or(err, encoder.WriteToken(jsontext.EndObject))
}
