// Package rulefile reads and writes rules, and the workflows' documents, as JSON
// or YAML files.
package rulefile

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/pkg/codegen"
)

// Entry is one rule of a file.
type Entry struct {
	*Document
	// Rule holds only what the file gives.
	Rule codegen.Rule
}

// Over returns a rule with the fields that the file gives replaced.
func (e *Entry) Over(rule codegen.Rule) (codegen.Rule, error) {
	err := strictjson.Decode(e.JSON, &rule)
	return rule, err
}

// Read takes one rule or a list of them, or several such documents. A name that
// ends in .json or .jsonl means JSON, and any other YAML. Beside an error that names every
// bad rule, it returns the good ones.
func Read(name string, content []byte) ([]*Entry, error) {
	var entries []*Entry
	err := eachObject(name, content, "rule", func(document *Document, node *yaml.Node) error {
		entry := &Entry{Document: document}
		err := entry.decode(node)
		entry.Name = entry.Rule.RuleCode
		if err == nil {
			entries = append(entries, entry)
		}
		return err
	})
	return entries, err
}

func (e *Entry) decode(node *yaml.Node) (err error) {
	if cmp.Or(node.Alias, node).Kind != yaml.MappingNode {
		return errors.New("a rule must be an object with fields such as ruleCode and segments")
	}
	c := converter{noun: "rule", maxValues: maxRuleValues, leaf: ruleScalar, isText: isRuleText}
	if err := e.encode(node, c); err != nil {
		return err
	}
	e.Rule, err = e.Over(codegen.Rule{})
	if err == nil && e.Rule.RuleCode == "" {
		return errors.New("ruleCode is required, since it says which rule is meant")
	}
	return err
}

// eachObject calls visit for each top-level value, or each item of a top-level list.
// It returns all of visit's errors, each with its file and line.
func eachObject(name string, content []byte, noun string, visit func(*Document, *yaml.Node) error) error {
	text, err := decodeText(name, content)
	if err != nil {
		return err
	}
	parse := parseYAML
	if IsJSON(name) || jsontext.Value(text).IsValid() {
		parse = parseJSON
	}
	roots, err := parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(roots) == 0 {
		return fmt.Errorf("%s is empty; it must hold a %s or a list of %[2]ss", name, noun)
	}
	var problems []error
	for _, root := range roots {
		nodes := []*yaml.Node{root}
		if root.Kind == yaml.SequenceNode {
			nodes = root.Content
		}
		for _, node := range nodes {
			document := &Document{file: name, lines: map[string]int{"": node.Line}}
			if err := visit(document, node); err != nil {
				problems = append(problems, document.Locate(err))
			}
		}
	}
	return errors.Join(problems...)
}

func decodeText(name string, content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || !utf8.Valid(text) || bytes.Contains(text, []byte{0}) {
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", name)
	}
	return text, nil
}

// IsJSON reports whether a file's name says that it holds JSON.
func IsJSON(name string) bool {
	return slices.Contains([]string{".json", ".jsonl"}, strings.ToLower(filepath.Ext(name)))
}

func parseYAML(text []byte) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s; indent with spaces, "+
				"and put quotes around a value that begins with a symbol, such as \"-\"",
				strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if root := document.Content[0]; root.ShortTag() != nullTag {
			documents = append(documents, root)
		}
	}
}
