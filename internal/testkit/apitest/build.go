package apitest

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Build compiles the main package in a directory, and returns the binary's path.
func Build(t *testing.T, directory string) string {
	t.Helper()
	// Windows needs the suffix, and no other system minds it.
	binary := filepath.Join(t.TempDir(), "program.exe")
	build := exec.CommandContext(t.Context(), "go",
		"build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, directory)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", directory, err, output)
	}
	return binary
}
