package rulefile

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxDocumentValues is more than a request can carry.
const maxDocumentValues = 100_000

// Document is one object of a file.
type Document struct {
	// Name, unless it is empty, is put before the document's errors.
	Name string
	JSON jsontext.Value

	file string
	// lines is keyed by paths such as .segments[2].paddingLen; "" is the object itself.
	lines map[string]int
}

// Place is FILE:LINE of the object.
func (d *Document) Place() string { return fmt.Sprintf("%s:%d", d.file, d.lines[""]) }

// Locate adds the file and line to an error: that of the field which its
// message begins with, or else the object's.
func (d *Document) Locate(err error) error {
	field, _, _ := strings.Cut(err.Error(), " ")
	path := "." + strings.TrimRight(field, ":,")
	for path != "" && d.lines[path] == 0 {
		path = path[:strings.LastIndexAny(path, ".[")]
	}
	if d.Name != "" {
		err = fmt.Errorf("%s: %w", d.Name, err)
	}
	return fmt.Errorf("%s:%d: %w", d.file, d.lines[path], err)
}

func (d *Document) encode(node *yaml.Node, c converter) error {
	c.lines = d.lines
	value, err := c.convert(node, nil, "")
	if err == nil {
		d.JSON, err = marshal(value)
	}
	return err
}

// Kind describes a type of document that the command passes on unchecked, such as a plan.
type Kind struct {
	Noun string
	// NameField, unless it is empty, is required and gives each its Name.
	NameField string
	// Typed is a regular expression for field paths. At and below those paths, an
	// unquoted number, true or false keeps its type. Everywhere else it is read as
	// text, so that `amount: 12.50` gives the formula "12.50".
	Typed string
}

// Read parses a file in any of the forms that the function [Read] takes. A number keeps its digits.
func (k Kind) Read(name string, content []byte) (documents []*Document, _ error) {
	typed := regexp.MustCompile(`^\.(` + k.Typed + `)($|[.\[])`)
	leaf := func(node, _ *yaml.Node, path string) (any, error) {
		return scalarOf(node, typed.MatchString(path)), nil
	}
	c := converter{noun: k.Noun, maxValues: maxDocumentValues, leaf: leaf}
	err := eachObject(name, content, k.Noun, func(document *Document, node *yaml.Node) error {
		if cmp.Or(node.Alias, node).Kind != yaml.MappingNode {
			return fmt.Errorf("each %s must be an object", k.Noun)
		}
		if err := document.encode(node, c); err != nil {
			return err
		}
		documents = append(documents, document)
		return k.name(document)
	})
	return documents, err
}

func (k Kind) name(document *Document) error {
	if k.NameField == "" {
		return nil
	}
	var members map[string]jsontext.Value
	err := json.Unmarshal(document.JSON, &members)
	if err == nil {
		err = json.Unmarshal(members[k.NameField], &document.Name)
	}
	if err != nil || document.Name == "" {
		return fmt.Errorf("%s is required, since it says which %s is meant", k.NameField, k.Noun)
	}
	return nil
}

// scalarOf leaves as text what only YAML would take for a number, such as 007 or 0x1F.
func scalarOf(node *yaml.Node, typed bool) any {
	switch raw, tag := jsontext.Value(node.Value), node.ShortTag(); {
	case tag == nullTag:
		return nil
	case typed && tag == "!!bool":
		truth, _ := strconv.ParseBool(node.Value)
		return truth
	case typed && node.Style == 0 && raw.Kind() == '0' && raw.IsValid():
		return raw
	}
	return node.Value
}
