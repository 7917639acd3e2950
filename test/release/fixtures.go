// Package release checks that today's code can use the data that a released
// version wrote. The data is in testdata, whose README says what it holds.
//
// The tests in this package need only Go. Those in package dynamo make the same
// checks on DynamoDB tables, and need dynalite.
package release

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/json/v2"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

//go:embed testdata/format2
var fixtures embed.FS

// The files that hold data.
const (
	EmbeddedStore  = "codegen.db.gz"
	Backup         = "backup.db.gz"
	RetiredStore   = "retired.db.gz"
	GeneratorTable = "table.jsonl"
	WorkflowsTable = "workflows.jsonl"
)

// The files that hold what the released code answered.
const (
	EmbeddedAnswers  = "embedded.answers.json"
	TableAnswers     = "table.answers.json"
	workflowsAnswers = "workflows.answers.json"
)

// Read returns the contents of a file.
func Read(t *testing.T, name string) []byte {
	t.Helper()
	contents, err := fixtures.ReadFile("testdata/format2/" + name)
	must(t, err)
	return contents
}

// Unpack puts a copy of a store or backup in a directory of its own, and returns that.
func Unpack(t *testing.T, name string) string {
	t.Helper()
	unzipped, err := gzip.NewReader(bytes.NewReader(Read(t, name)))
	must(t, err)
	contents, err := io.ReadAll(unzipped)
	must(t, err)

	// The file's name is part of what was released, so it is not taken from boltstore.
	directory := t.TempDir()
	must(t, os.WriteFile(filepath.Join(directory, "codegen.db"), contents, 0o600))
	return directory
}

// OpenEmbedded opens what [Unpack] gives.
func OpenEmbedded(t *testing.T, name string) *boltstore.Store {
	t.Helper()
	store, err := boltstore.Open(Unpack(t, name))
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

func decode[T any](t *testing.T, text []byte, options ...json.Options) (value T) {
	t.Helper()
	must(t, json.Unmarshal(text, &value, options...))
	return value
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
