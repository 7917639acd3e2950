// Package docs holds the pages that the program itself reads.
package docs

import _ "embed"

// Cookbook is the page of ready-made formats.
//
//go:embed guides/cookbook.md
var Cookbook string
