// Package cookbook reads the recipes in docs/guides/cookbook.md.
package cookbook

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/codegen/codegen/docs"
)

// Recipe is one section of the cookbook.
type Recipe struct {
	Title string
	// Note is the prose above the rule, as plain text.
	Note string
	// Rule is JSON.
	Rule string
	// Calls holds at least one.
	Calls []Call
}

// Call is a request in JSON, without its ruleCode, and the code that it gets.
type Call struct{ Request, Code string }

var (
	titleNoteRule = regexp.MustCompile("(?s)^(.*?)\n(.*?)```json\n(.*?)```")
	callRow       = regexp.MustCompile("(?m)^\\| `(.*)` \\| `(.*)` \\|")
)

// Recipes returns the recipes in the order of the page.
func Recipes() ([]Recipe, error) {
	// A checkout on Windows may have changed the line ends.
	page := strings.ReplaceAll(docs.Cookbook, "\r\n", "\n")
	var recipes []Recipe
	for _, section := range strings.Split(page, "\n## ")[1:] {
		parts, rows := titleNoteRule.FindStringSubmatch(section), callRow.FindAllStringSubmatch(section, -1)
		if parts == nil || rows == nil {
			return nil, fmt.Errorf("the cookbook has no rule or no request in %.60q", section)
		}
		note := strings.Join(strings.Fields(strings.ReplaceAll(parts[2], "`", "")), " ")
		recipe := Recipe{Title: parts[1], Note: note, Rule: parts[3]}
		for _, row := range rows {
			recipe.Calls = append(recipe.Calls, Call{Request: row[1], Code: row[2]})
		}
		recipes = append(recipes, recipe)
	}
	return recipes, nil
}
