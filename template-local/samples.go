// Package samples embeds the sample rules, for `codegen serve --samples`.
package samples

import (
	_ "embed"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/pkg/codegen"
)

//go:embed rules.json
var rulesJSON []byte

// Rules returns the rules in rules.json.
func Rules() ([]codegen.Rule, error) {
	var rules []codegen.Rule
	err := strictjson.Decode(rulesJSON, &rules)
	return rules, err
}
