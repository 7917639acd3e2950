package connector

import (
	"embed"
	"encoding/json/jsontext"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

const maxDefinitionBytes = 64 << 10

type template = jsontemplate.Template

// definition is the JSON document that describes a platform.
type definition struct {
	// Extends has been applied by the time a definition is decoded.
	Extends        string                       `json:"extends"`
	BaseURL        string                       `json:"baseUrl"`
	CallsPerSecond float64                      `json:"callsPerSecond"`
	Time           timeRules                    `json:"time"`
	Request        request                      `json:"request"`
	Refresh        *call                        `json:"refresh"`
	Errors         []errorRule                  `json:"errors"`
	ErrorCodes     []jsontemplate.Path          `json:"errorCodes"`
	Codes          map[string]map[string]string `json:"codes"`
	Streams        map[string]*stream           `json:"streams"`
	Ship           map[string]*call             `json:"ship"`
	Tracking       *call                        `json:"tracking"`
	Actions        map[string]*call             `json:"actions"`
}

type stream struct {
	MaxPageSize     int                 `json:"maxPageSize"`
	LongestCreated  strictjson.Duration `json:"longestCreated"`
	LongestModified strictjson.Duration `json:"longestModified"`
	History         strictjson.Duration `json:"history"`
	NeedsDetail     bool                `json:"needsDetail"`
	Created         *call               `json:"created"`
	Modified        *call               `json:"modified"`
	Detail          *call               `json:"detail"`
	Record          *template           `json:"record"`
}

// call is a request, and how to read its reply. Then chains further requests
// to it; each link of the chain is called a step.
type call struct {
	Request request           `json:"request"`
	Expect  jsontemplate.Path `json:"expect"`
	Result  *template         `json:"result"`
	Then    *call             `json:"then"`
}

func (c *call) steps() []*call {
	var steps []*call
	for ; c != nil; c = c.Then {
		steps = append(steps, c)
	}
	return steps
}

func (c *call) last() *call {
	steps := c.steps()
	return steps[len(steps)-1]
}

// sent lists the expressions in the call's requests, in a fixed order.
func (c *call) sent() []*jsontemplate.Expression {
	var all []*jsontemplate.Expression
	for _, step := range c.steps() {
		templates := step.Request.templates()
		for _, field := range slices.Sorted(maps.Keys(templates)) {
			all = append(all, templates[field].Expressions()...)
		}
	}
	return all
}

// reads reports whether any of the call's requests sends the named value.
func (c *call) reads(name string) bool {
	return slices.ContainsFunc(c.sent(), func(e *jsontemplate.Expression) bool {
		return slices.Contains(e.Reads(), name)
	})
}

//go:embed presets/*.json
var presetFiles embed.FS

// Preset returns a built-in definition.
func Preset(name string) (definition []byte, found bool) {
	definition, err := presetFiles.ReadFile("presets/" + name + ".json")
	return definition, err == nil
}

// Presets lists the names of the built-in definitions.
func Presets() []string {
	names, _ := fs.Glob(presetFiles, "presets/*.json")
	for i, name := range names {
		names[i] = strings.TrimSuffix(strings.TrimPrefix(name, "presets/"), ".json")
	}
	return names
}

// Parse checks a definition of at most 64 KB. One that says "extends" is a JSON
// merge patch on that preset. An error names the field at fault.
func Parse(source []byte) (*Connector, error) {
	if len(source) > maxDefinitionBytes {
		return nil, invalid("", "is over 64 KB; extend a preset, or leave out what is not used")
	}
	source, err := extended(source)
	if err != nil {
		return nil, err
	}
	c := &Connector{params: map[string]bool{}}
	if err := strictjson.Decode(source, &c.definition); err != nil {
		return nil, err
	}
	if err := c.prepare(); err != nil {
		return nil, err
	}
	return c, nil
}

// extended applies a definition to the preset that it extends, if any.
func extended(source []byte) ([]byte, error) {
	var members map[string]jsontext.Value
	if err := strictjson.Decode(source, &members); err != nil || members["extends"] == nil {
		return source, err
	}
	preset, found := Preset(gjson.ParseBytes(members["extends"]).Str)
	if !found {
		return nil, invalid("extends", "must be one of %s", strings.Join(Presets(), ", "))
	}
	merged, err := jsonpatch.MergePatch(preset, []byte(strings.TrimPrefix(string(source), "\uFEFF")))
	if err != nil {
		return nil, invalid("", "cannot be applied to the preset as a merge patch")
	}
	return merged, nil
}

func invalid(field, format string, args ...any) error {
	return &strictjson.Error{Path: field, Problem: fmt.Sprintf(format, args...)}
}
