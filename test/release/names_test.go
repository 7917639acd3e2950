package release_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/codegen/codegen/test/release"
)

var (
	// storedName finds the members of a JSON object. Map keys such as hashes seldom match.
	storedName = regexp.MustCompile(`[{,]"([a-z][a-zA-Z]*)":`)
	jsonTag    = regexp.MustCompile("json:\"([a-zA-Z]+)")
	// foreignValue finds the objects whose members the caller or the shop named.
	foreignValue = regexp.MustCompile(
		`"(data|billedData|example|input|connector|params|met)":\{([^{}]|\{([^{}]|\{[^{}]*\})*\})*\}`)
)

// A decoder ignores a member that it does not know. A renamed field that only
// saves work, such as a checkpoint's, would thus pass the other tests unnoticed.
func TestEveryStoredNameIsStillDeclared(t *testing.T) {
	generator := slices.Concat(describeTable(t, release.GeneratorTable), describeStore(t, release.RetiredStore))
	wantDeclared(t, generator, "../../pkg/codegen", "type")

	// Taobao's settings hold a whole connector, whose templates use the platform's names.
	workflows := slices.DeleteFunc(describeTable(t, release.WorkflowsTable), func(row string) bool {
		return strings.Contains(row, `"connector":{`)
	})
	wantDeclared(t, workflows, "../../internal/workflow", "orders", "idempotencyKey")
}

// wantDeclared checks that the source below a directory has a JSON tag for each
// name in the items. It leaves out the names that are declared in another way.
func wantDeclared(t *testing.T, items []string, directory string, declaredElsewhere ...string) {
	t.Helper()
	known := jsonTags(t, directory)
	for _, name := range declaredElsewhere {
		known[name] = true
	}
	for _, item := range items {
		for _, match := range storedName.FindAllStringSubmatch(foreignValue.ReplaceAllString(item, `"$1":{}`), -1) {
			if name := match[1]; !known[name] {
				t.Errorf("the release stored %q, which no JSON tag in %s names: %.80s", name, directory, item)
				known[name] = true
			}
		}
	}
}

func jsonTags(t *testing.T, directory string) map[string]bool {
	t.Helper()
	tags := map[string]bool{}
	must(t, filepath.WalkDir(directory, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range jsonTag.FindAllSubmatch(source, -1) {
			tags[string(match[1])] = true
		}
		return err
	}))
	return tags
}
