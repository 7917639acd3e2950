package docs_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// checks each return a line for every reference that leads nowhere.
var checks = map[string]func(repository, *testing.T) []string{
	"links":           repository.brokenLinks,
	"index":           repository.unlistedPages,
	"pages in source": repository.brokenPagesInSource,
	"paths":           repository.missingPaths,
	"test names":      repository.missingTests,
}

func TestReferencesResolve(t *testing.T) {
	r := load(t, os.DirFS(".."))
	if len(r.pages["README.md"].links) == 0 {
		t.Fatal("found no README with links in the parent directory")
	}
	for name, check := range checks {
		t.Run(name, func(t *testing.T) {
			for _, problem := range slices.Sorted(slices.Values(check(r, t))) {
				t.Error(problem)
			}
		})
	}
}

func TestBrokenReferencesAreReported(t *testing.T) {
	file := func(lines ...string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(strings.Join(lines, "\n"))}
	}
	r := load(t, fstest.MapFS{
		"README.md":    file("[good](docs/a.md#top) [elsewhere](https://example.com/gone) ![bad](gone.png)"),
		"CHANGELOG.md": file("[bad](docs/gone.md) `pkg/removed`"),
		"docs/a.md": file(
			"# Top",
			"[good](#top) [good](../pkg/x) [bad](#Top) [bad](../../README.md) `[not a link](gone.md)`",
			"",
			"| [bad](b.md#top) |",
			"|---|",
			"",
			"`pkg/x/*.go` `pkg/gone` `/api/internal/route` `TestReal` `Test...eal` `TestGone`",
			"```sh",
			"go test ./pkg/x/... ./internal/gone",
			"```",
		),
		"docs/b.md":       file(),
		"pkg/x/x_test.go": file("// See docs/a.md#top, docs/a.md#gone and docs/gone.md.", "func TestReal() {}"),
	})
	want := map[string][]string{
		"links": {
			"CHANGELOG.md: docs/gone.md does not exist",
			"README.md: gone.png does not exist",
			"docs/a.md: ../README.md does not exist",
			"docs/a.md: docs/a.md has no heading #Top",
			"docs/a.md: docs/b.md has no heading #top",
		},
		"index": {"README.md does not list CHANGELOG.md", "README.md does not list docs/b.md"},
		"pages in source": {
			"pkg/x/x_test.go: docs/a.md has no heading #gone",
			"pkg/x/x_test.go: docs/gone.md does not exist",
		},
		"paths":      {"docs/a.md: internal/gone does not exist", "docs/a.md: pkg/gone does not exist"},
		"test names": {"docs/a.md: no test is named TestGone"},
	}
	for name, check := range checks {
		if got := slices.Sorted(slices.Values(check(r, t))); !slices.Equal(got, want[name]) {
			t.Errorf("%s: got %q, want %q", name, got, want[name])
		}
	}
}

// resolve checks that a file exists and, if an anchor is given, that it has that heading.
func (r repository) resolve(target, anchor string) error {
	if _, err := fs.Stat(r, target); err != nil {
		return fmt.Errorf("%s does not exist", target)
	}
	if anchor != "" && !slices.Contains(r.pages[target].anchors, anchor) {
		return fmt.Errorf("%s has no heading #%s", target, anchor)
	}
	return nil
}

// follow checks a link on a page. It does not fetch links to other sites.
func (r repository) follow(from, link string) error {
	address, err := url.Parse(link)
	if err != nil || address.IsAbs() {
		return err
	}
	if address.Path == "" {
		return r.resolve(from, address.Fragment)
	}
	return r.resolve(path.Join(path.Dir(from), address.Path), address.Fragment)
}

func (r repository) brokenLinks(*testing.T) (problems []string) {
	for name, page := range r.pages {
		for _, link := range page.links {
			if err := r.follow(name, link); err != nil {
				problems = append(problems, fmt.Sprintf("%s: %v", name, err))
			}
		}
	}
	return problems
}

func (r repository) unlistedPages(*testing.T) (problems []string) {
	for name := range r.pages {
		linksHere := func(link string) bool { return link == name || strings.HasPrefix(link, name+"#") }
		mustBeListed := strings.HasPrefix(name, "docs/") || name == "CHANGELOG.md"
		if mustBeListed && !slices.ContainsFunc(r.pages["README.md"].links, linksHere) {
			problems = append(problems, "README.md does not list "+name)
		}
	}
	return problems
}

var pageInSource = regexp.MustCompile(`\b(docs/[\w/-]+\.md)(?:#([\w-]+))?`)

func (r repository) brokenPagesInSource(t *testing.T) (problems []string) {
	for _, name := range r.files {
		// This file names missing pages on purpose.
		if path.Ext(name) == ".md" || name == "docs/references_test.go" {
			continue
		}
		for _, match := range pageInSource.FindAllStringSubmatch(string(r.read(t, name)), -1) {
			if err := r.resolve(match[1], match[2]); err != nil {
				problems = append(problems, fmt.Sprintf("%s: %v", name, err))
			}
		}
	}
	return problems
}

// inCode maps each page to what a pattern's first group matches in the page's code. It leaves out
// the changelog, which may name things that have been removed.
func (r repository) inCode(pattern *regexp.Regexp) map[string][]string {
	found := map[string][]string{}
	for name, page := range r.pages {
		if name != "README.md" && !strings.HasPrefix(name, "docs/") {
			continue
		}
		for _, match := range pattern.FindAllStringSubmatch(strings.Join(page.code, "\n"), -1) {
			found[name] = append(found[name], match[1])
		}
	}
	return found
}

// repositoryPath matches a word that starts with one of the repository's top directories.
var repositoryPath = regexp.MustCompile(
	`(?:^|[\s@"])(?:\./)?((?:\.ci|cmd|docs|functions|infra|internal|pkg|template-local|test|tools)/[\w.*/-]*)`)

func (r repository) missingPaths(*testing.T) (problems []string) {
	for name, paths := range r.inCode(repositoryPath) {
		for _, written := range paths {
			// Go's "/..." is not part of the path.
			matches, err := fs.Glob(r, strings.TrimRight(written, "/."))
			if err != nil || len(matches) == 0 {
				problems = append(problems, fmt.Sprintf("%s: %s does not exist", name, written))
			}
		}
	}
	return problems
}

// testName matches the name of a test or a fuzz test, in which "..." stands for any text.
var testName = regexp.MustCompile(`\b((?:Test|Fuzz)[A-Z.][\w.]*)`)

func (r repository) missingTests(t *testing.T) (problems []string) {
	var sources []byte
	for _, name := range r.files {
		if strings.HasSuffix(name, "_test.go") {
			sources = append(sources, r.read(t, name)...)
			sources = append(sources, '\n')
		}
	}
	for name, tests := range r.inCode(testName) {
		for _, test := range tests {
			declaration := regexp.MustCompile(`\nfunc ` + strings.ReplaceAll(test, "...", `\w*`) + `\(`)
			if !declaration.Match(sources) {
				problems = append(problems, fmt.Sprintf("%s: no test is named %s", name, test))
			}
		}
	}
	return problems
}
