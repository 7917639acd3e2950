package rulefile

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/codegen/codegen/pkg/codegen"
)

// Settings is the part of a rule that its author decides, and its version if
// that is not 0. The blank members hide those of the rule.
type Settings struct {
	codegen.Rule
	Version    codegen.Int `json:"version,omitzero"`
	ID         struct{}    `json:"id,omitzero"`
	Creator    struct{}    `json:"creator,omitzero"`
	CreateTime struct{}    `json:"createTime,omitzero"`
	Updater    struct{}    `json:"updater,omitzero"`
	UpdateTime struct{}    `json:"updateTime,omitzero"`
}

// WriteYAML writes a value with its JSON names, and all text in quotes.
func WriteYAML(out io.Writer, value any) error {
	encoded, err := marshal(value)
	if err != nil {
		return err
	}
	documents, err := parseJSON(encoded)
	if err != nil {
		return err
	}
	restyle(documents[0])
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(documents[0]); err != nil {
		return err
	}
	return encoder.Close()
}

// restyle takes the quotes off names, and gives each segment one line.
func restyle(node *yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			child.Style = 0
			if child.Value == "segments" {
				for _, segment := range node.Content[i+1].Content {
					segment.Style = yaml.FlowStyle
				}
			}
		}
		restyle(child)
	}
}

// Change is a setting that differs, with its values in JSON.
type Change struct {
	Field string         `json:"field"`
	From  jsontext.Value `json:"from"`
	To    jsontext.Value `json:"to"`
}

// Diff lists the settings that differ, by name.
func Diff(from, to codegen.Rule) ([]Change, error) {
	var members [2]map[string]jsontext.Value
	var names []string
	for i, rule := range []codegen.Rule{from, to} {
		encoded, err := marshal(Settings{Rule: rule})
		if err == nil {
			err = json.Unmarshal(encoded, &members[i])
		}
		if err != nil {
			return nil, err
		}
		for name := range members[i] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var changes []Change
	for _, name := range slices.Compact(names) {
		if was, is := members[0][name], members[1][name]; !slices.Equal(was, is) {
			changes = append(changes, Change{name, was, is})
		}
	}
	return changes, nil
}
