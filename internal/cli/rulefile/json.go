package rulefile

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// parseJSON builds YAML's tree, for its line numbers. YAML's own parser would
// refuse some JSON, such as an escaped emoji.
func parseJSON(text []byte) (documents []*yaml.Node, err error) {
	p := newJSONParser(text)
	for {
		node, err := p.value()
		if errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, p.explain(err)
		}
		documents = append(documents, node)
	}
}

type jsonParser struct {
	decoder *jsontext.Decoder
	text    []byte
	// line is the one that holds the byte at counted.
	line    int
	counted int64
}

func newJSONParser(text []byte) *jsonParser {
	return &jsonParser{decoder: jsontext.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
}

func (p *jsonParser) explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d: the JSON is malformed: %w", p.lineAt(syntax.ByteOffset), syntax.Err)
	}
	return err
}

func (p *jsonParser) lineAt(offset int64) int {
	offset = max(offset, p.counted)
	p.line += bytes.Count(p.text[p.counted:offset], []byte("\n"))
	p.counted = offset
	return p.line
}

func (p *jsonParser) value() (*yaml.Node, error) {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.lineAt(p.decoder.InputOffset())}
	switch token.Kind() {
	case '{':
		node.Kind = yaml.MappingNode
	case '[':
		node.Kind = yaml.SequenceNode
	case '"':
		node.Value, node.Style = token.String(), yaml.DoubleQuotedStyle
		return node, nil
	default:
		node.Value = token.String()
		return node, nil
	}
	for p.decoder.PeekKind() != '}' && p.decoder.PeekKind() != ']' {
		child, err := p.value()
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = p.decoder.ReadToken()
	return node, err
}

func marshal(value any) ([]byte, error) { return json.Marshal(value, json.Deterministic(true)) }
