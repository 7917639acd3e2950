// Package layout_test keeps the imports between the project's parts pointing one way.
package layout_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/codegen/codegen/"

// workflowRoutes is the one part of the workflows that the core may know of: the
// command and the console call those routes.
const workflowRoutes = "internal/workflow/workflowapi"

// workflows is what only the optional workflows need.
var workflows = []string{
	"internal/workflow/", "github.com/aws/aws-sdk-go-v2/service/lambda",
	"github.com/expr-lang/", "github.com/shopspring/", "github.com/tidwall/",
}

// pebble is the embedded store's engine, which adds several megabytes to a binary.
const pebble = "github.com/cockroachdb/pebble"

// forbidden maps packages to the start of each import path that they must not
// depend on. Paths within the module are relative to it.
var forbidden = map[string][]string{
	"functions/...": {
		pebble, "github.com/valyala/fasthttp", "github.com/spf13/", "testing",
		"github.com/aws/aws-cdk-go", "github.com/aws/jsii-runtime-go", "infra/", "template-local", "docs",
		"pkg/codegen/boltstore", "internal/cli", "internal/server", "internal/console", "internal/testkit/",
	},
	"functions/generate": append([]string{
		"github.com/aws/aws-sdk-go-v2/service/secretsmanager", "github.com/aws/aws-sdk-go-v2/config",
		"internal/network/outbound",
	}, workflows...),
	"functions/rules":   workflows,
	"functions/alert":   workflows,
	"functions/billing": {"internal/workflow/orderpull", "internal/workflow/connector"},
	"cmd/codegen":       append([]string{"internal/testkit/"}, workflows...),
	"infra/...": {
		"internal/workflow/billing", "internal/workflow/orderpull", "internal/workflow/connector",
		"internal/workflow/formula", "internal/testkit/",
	},
	"pkg/codegen": {"github.com/aws/", "net/http", pebble, "internal/api", "internal/testkit/"},
	"pkg/client": append([]string{
		"github.com/aws/aws-lambda-go", "github.com/aws/aws-sdk-go-v2/service/", pebble,
		"internal/network/outbound", "internal/server", "internal/observe/",
	}, workflows...),
}

// goList returns the output of `go list`, with paths relative to the module.
func goList(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", append([]string{"list", "-buildvcs=false"}, args...)...)
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil || len(output) == 0 {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return strings.ReplaceAll(string(output), module, "")
}

// dependencies lists all that some packages import, directly or not.
func dependencies(t *testing.T, pattern string) []string {
	t.Helper()
	return strings.Fields(goList(t, "-deps", module+pattern))
}

// within reports whether a package is in a directory, or below it.
func within(path, directory string) bool { return strings.HasPrefix(path+"/", directory+"/") }

func TestClientKnowsOnlyTheWireFormatOfTheAPI(t *testing.T) {
	imported := slices.DeleteFunc(dependencies(t, "pkg/client"), func(path string) bool {
		return !within(path, "internal/api")
	})
	if !slices.Equal(imported, []string{"internal/api/wire"}) {
		t.Errorf("pkg/client depends on %v, want only internal/api/wire", imported)
	}
}

// bbolt can crash on a damaged file, so the embedded store has its own reader for format version 2.
func TestOnlyTestsImportBbolt(t *testing.T) {
	if slices.Contains(dependencies(t, "..."), "go.etcd.io/bbolt") {
		t.Error("a package imports bbolt outside its tests")
	}
}

func TestOnlyTestsImportTestkit(t *testing.T) {
	const testkit = "internal/testkit"
	users := 0
	// Imports leaves out what only _test.go files import.
	listing := goList(t, "-tags=extra", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...")
	for line := range strings.Lines(listing) {
		paths := strings.Fields(line)
		importer, imports := paths[0], paths[1:]
		at := slices.IndexFunc(imports, func(path string) bool { return within(path, testkit) })
		if at < 0 {
			continue
		}
		users++
		if !within(importer, testkit) && !within(importer, "test") && !within(importer, "template-local") {
			t.Errorf("%s imports %s outside its tests", importer, imports[at])
		}
	}
	if users == 0 {
		t.Errorf("no package imports %s; update this test", testkit)
	}
}

func TestImportsPointOneWay(t *testing.T) {
	existing := dependencies(t, "...")
	for pattern, prefixes := range forbidden {
		imported := slices.DeleteFunc(dependencies(t, pattern), func(path string) bool {
			return path == workflowRoutes
		})
		for _, prefix := range prefixes {
			matches := func(path string) bool { return strings.HasPrefix(path, prefix) }
			if at := slices.IndexFunc(imported, matches); at >= 0 {
				t.Errorf("%s depends on %s", pattern, imported[at])
			}
			// After a package has moved, its old name would forbid nothing.
			if !slices.ContainsFunc(existing, matches) {
				t.Errorf("no package in the project's build starts with %s; update this test", prefix)
			}
		}
	}
}
