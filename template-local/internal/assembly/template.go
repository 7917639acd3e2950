// Package assembly reads the template that `cdk synth` wrote, and gives its
// resources the names that they have on one machine.
package assembly

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Template is one synthesized stack.
type Template struct {
	// TableName and WorkflowTableName are what references to the tables resolve to.
	TableName, WorkflowTableName string

	resources map[string]resource
}

type resource struct {
	Type       string
	Properties any
	Metadata   map[string]any
}

// Load reads the one stack in a directory such as cdk.out.
func Load(directory string) (Template, error) {
	// Templates of earlier runs stay in the directory; the manifest names the last.
	var manifest struct {
		Artifacts map[string]struct {
			Type       string `json:"type"`
			Properties struct {
				TemplateFile string `json:"templateFile"`
			} `json:"properties"`
		} `json:"artifacts"`
	}
	if err := readJSON(filepath.Join(directory, "manifest.json"), &manifest); err != nil {
		return Template{}, fmt.Errorf("%w; run `make synth` first", err)
	}
	var stacks []string
	for name, artifact := range manifest.Artifacts {
		if artifact.Type == "aws:cloudformation:stack" {
			stacks = append(stacks, name)
		}
	}
	if len(stacks) != 1 {
		return Template{}, fmt.Errorf("%s must hold one stack, and has %q", directory, stacks)
	}
	var template struct{ Resources map[string]resource }
	err := readJSON(filepath.Join(directory, manifest.Artifacts[stacks[0]].Properties.TemplateFile), &template)
	return Template{
		TableName:         stacks[0],
		WorkflowTableName: stacks[0] + "-workflows",
		resources:         template.Resources,
	}, err
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// ofType returns the logical ids of the resources of some types.
func (t Template) ofType(types ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.resources)), func(id string) bool {
		return !slices.Contains(types, t.resources[id].Type)
	})
}

// properties decodes a resource's properties, with CloudFormation's functions resolved.
func (t Template) properties(id string, into any) error {
	resolved, err := t.resolve(t.resources[id].Properties)
	if err != nil {
		return fmt.Errorf("resource %s: %w", id, err)
	}
	text, _ := json.Marshal(resolved, json.Deterministic(true)) // It was decoded from JSON.
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("resource %s: %w", id, err)
	}
	return nil
}

// propertiesOfOnly decodes the properties of the only resource of a type.
func (t Template) propertiesOfOnly(resourceType string, into any) error {
	ids := t.ofType(resourceType)
	if len(ids) != 1 {
		return fmt.Errorf("the template must have one %s, and has %d", resourceType, len(ids))
	}
	return t.properties(ids[0], into)
}
