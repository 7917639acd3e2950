package docs_test

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// page is what the checks need from one Markdown file.
type page struct {
	anchors []string
	// links holds the destinations of links and images, as written.
	links []string
	// code holds the text of code spans and code blocks.
	code []string
}

// repository is a source tree, with its pages parsed.
type repository struct {
	fs.FS
	// files leaves out what is generated, installed or copied from elsewhere.
	files []string
	pages map[string]page
}

func load(t *testing.T, tree fs.FS) repository {
	t.Helper()
	r := repository{FS: tree, pages: map[string]page{}}
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && isForeign(name):
			return fs.SkipDir
		case entry.Type().IsRegular():
			r.files = append(r.files, name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range r.files {
		if path.Ext(name) == ".md" {
			r.pages[name] = parse(t, r.read(t, name))
		}
	}
	return r
}

// isForeign reports whether a directory holds files that the project did not write.
func isForeign(directory string) bool {
	base := path.Base(directory)
	isHidden := strings.HasPrefix(base, ".") && directory != "." && directory != ".ci"
	isOutput := slices.Contains([]string{"bin", "cdk.out", "data", "dist"}, directory)
	return isHidden || isOutput || base == "node_modules" || base == "vendor"
}

func (r repository) read(t *testing.T, name string) []byte {
	t.Helper()
	content, err := fs.ReadFile(r, name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func parse(t *testing.T, source []byte) page {
	t.Helper()
	var p page
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	err := ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			p.anchors = append(p.anchors, anchor(plainText(node, source), p.anchors))
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.CodeSpan:
			p.code = append(p.code, plainText(node, source))
		case *ast.FencedCodeBlock:
			p.code = append(p.code, string(node.Lines().Value(source)))
		}
		return ast.WalkContinue, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// plainText returns a node's text without its markup.
func plainText(node ast.Node, source []byte) string {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	var all strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all.WriteString(plainText(child, source))
	}
	return all.String()
}

// anchor names a heading as GitHub does: in lower case, with a hyphen for each space,
// without punctuation, and with a number if an earlier heading has taken the name.
func anchor(heading string, taken []string) string {
	base := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
	name := base
	for n := 1; slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

func TestAnchorsFollowGitHubsRules(t *testing.T) {
	source := "# The `codegen` command\n" +
		"## `PREFIX`, `SUFFIX`\n" +
		"## `BIZ_FIELD`\n" +
		"## 1. The task's *key*\n" +
		"## [Save](other.md) & load\n" +
		"## 发票 no-repeat\n" +
		"```sh\n# a comment\n```\n" +
		"## Errors\n## Errors\n## Errors 1\n"
	want := []string{
		"the-codegen-command", "prefix-suffix", "biz_field", "1-the-tasks-key", "save--load", "发票-no-repeat",
		"errors", "errors-1", "errors-1-1",
	}
	if got := parse(t, []byte(source)).anchors; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
