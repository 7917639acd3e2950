package boltstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// image is the files of a directory, by their relative paths.
type image map[string][]byte

// imageOf a store that is open is what a kill -9 would leave.
func imageOf(t *testing.T, dir string) image {
	t.Helper()
	files := image{}
	expect(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = os.ReadFile(filepath.Join(dir, path))
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // Pebble deletes in the background what it no longer needs.
		}
		return err
	}), nil)
	return files
}

func (i image) clone() image {
	cloned := image{}
	for path, content := range i {
		cloned[path] = bytes.Clone(content)
	}
	return cloned
}

// paths returns those that end in a suffix, in order.
func (i image) paths(suffix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(i)), func(path string) bool {
		return !strings.HasSuffix(path, suffix)
	})
}

// writeOver writes into the files that exist, as cp does, so they keep their identity.
func (i image) writeOver(t *testing.T, dir string) string {
	t.Helper()
	for path, content := range i {
		path = filepath.Join(dir, path)
		expect(t, os.MkdirAll(filepath.Dir(path), 0o700), nil)
		expect(t, os.WriteFile(path, content, 0o600), nil)
	}
	return dir
}

// restoreInPlace also deletes the files that the image lacks.
func (i image) restoreInPlace(t *testing.T, dir string) {
	t.Helper()
	for path := range imageOf(t, dir) {
		if i[path] == nil {
			expect(t, os.Remove(filepath.Join(dir, path)), nil)
		}
	}
	i.writeOver(t, dir)
}

// items is all that a store holds, as text.
type items map[driver.Key]string

func scanAll(ctx context.Context, store driver.Store) (items, error) {
	all := items{}
	for after := (driver.Key{}); ; {
		scanned, err := store.Scan(ctx, after)
		for _, record := range scanned.Records {
			all[record.Key] = "record " + string(record.Value)
		}
		for _, counter := range scanned.Counters {
			all[counter.Key] = fmt.Sprint("counter ", counter.Counter)
		}
		if err != nil || scanned.Next == (driver.Key{}) {
			return all, err
		}
		after = scanned.Next
	}
}

func itemsOf(t *testing.T, store driver.Store) items {
	t.Helper()
	all, err := scanAll(t.Context(), store)
	expect(t, err, nil)
	return all
}

func expectItems(t *testing.T, store driver.Store, want items) {
	t.Helper()
	if got := itemsOf(t, store); !maps.Equal(got, want) {
		t.Fatalf("the store holds %d items, which are not the %d expected", len(got), len(want))
	}
}

// invoices issues INV-0001 to key 1, INV-0002 to key 2, and so on.
type invoices struct {
	t *testing.T
	*codegen.Generator
}

func invoicesOn(t *testing.T, store *Store) invoices {
	t.Helper()
	generator, err := codegen.New(store, codegen.Options{TimeZone: "UTC", Logger: quiet})
	expect(t, err, nil)
	return invoices{t, generator}
}

func (i invoices) createRule() invoices {
	i.t.Helper()
	rule := ruletest.Rule("INV", codegen.Strict, ruletest.Text("INV-"), ruletest.Sequence(4, codegen.Global))
	_, err := i.CreateRule(i.t.Context(), rule)
	expect(i.t, err, nil)
	return i
}

func (i invoices) ask(key int) (string, error) {
	return i.Generate(i.t.Context(), codegen.Request{RuleCode: "INV", IdempotencyKey: strconv.Itoa(key)})
}

func (i invoices) issue(first, last int) {
	i.t.Helper()
	for key := first; key <= last; key++ {
		if code, err := i.ask(key); err != nil || code != fmt.Sprintf("INV-%04d", key) {
			i.t.Fatalf("key %d gave %q, %v", key, code, err)
		}
	}
}

func (i invoices) expectRefusal() {
	i.t.Helper()
	_, err := i.ask(9999)
	ruletest.WantError(i.t, err, codegen.ErrUnavailable, "codegen recover")
}
