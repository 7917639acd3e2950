//go:build extra

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	modulePath = "github.com/codegen/codegen"
	version    = "v0.0.1"
)

// workshop is a directory outside the checkout, where git and go reach only files.
type workshop struct {
	directory string
	env       []string
}

func (w workshop) run(t *testing.T, name string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir, command.Env, command.Stderr = w.directory, append(os.Environ(), w.env...), t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (w workshop) path(name string) string { return filepath.Join(w.directory, name) }

// newWorkshop publishes the work tree as a tagged git repository. Other modules
// come from this machine's module cache.
func newWorkshop(t *testing.T, checkout string) workshop {
	w := workshop{directory: t.TempDir()}
	w.run(t, "go", "-C", checkout, "mod", "download")
	repository := w.path("codegen.git")
	w.env = []string{
		"GOPROXY=file://" + w.run(t, "go", "env", "GOMODCACHE") + "/cache/download",
		"GONOPROXY=" + modulePath,
		"GOSUMDB=off",
		"GOMODCACHE=" + w.path("modules"),
		"GOBIN=" + w.path("bin"),
		"GOFLAGS=-modcacherw -trimpath",
		"GOWORK=off",
		"CGO_ENABLED=0",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + modulePath,
		"CODEGEN_TOKEN=", "CODEGEN_TENANT=",
	}
	w.run(t, "git", "init", "--quiet", "--bare", repository)
	for _, args := range [][]string{{"add", "."}, {"commit", "--quiet", "--message", "Release"}, {"tag", version}} {
		options := []string{
			"-C", checkout, "--git-dir", repository, "--work-tree", ".",
			"-c", "user.name=Test", "-c", "user.email=test@example.invalid",
		}
		w.run(t, "git", append(options, args...)...)
	}
	return w
}

func (w workshop) wantWorkingCommand(t *testing.T, binary string) {
	t.Helper()
	if got := w.run(t, binary, "--version"); got != "codegen version "+version {
		t.Errorf("got %q, want the version %s", got, version)
	}
	s := program{binary: binary}.withNewState(t).serve(t, "--data", t.TempDir(), "--samples")
	got := w.run(t, binary, "generate", "ORDER_CODE", "--date", "2026-07-15", "--endpoint", s.URL)
	if got != "ORD202607150001" {
		t.Errorf("generated %q", got)
	}
}

func TestInstall(t *testing.T) {
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	w := newWorkshop(t, checkout)

	t.Run("GoInstall", func(t *testing.T) {
		w.run(t, "go", "install", modulePath+"/cmd/codegen@"+version)
		w.wantWorkingCommand(t, w.path("bin/codegen"))
	})

	t.Run("Archive", func(t *testing.T) {
		downloads := workshop{t.TempDir(), w.env}
		w.run(t, "make", "-C", checkout, "dist-host", "VERSION="+version, "DIST="+downloads.directory)
		archive, _, _ := strings.Cut(downloads.run(t, "shasum", "-a", "256", "-c", "SHA256SUMS"), ":")
		downloads.run(t, "tar", "-xzf", archive)
		w.wantWorkingCommand(t, downloads.path(strings.TrimSuffix(archive, ".tar.gz")+"/codegen"))
	})

	t.Run("Library", func(t *testing.T) {
		app := workshop{t.TempDir(), w.env}
		if err := os.WriteFile(app.path("main.go"), readmeProgram(t, checkout), 0o600); err != nil {
			t.Fatal(err)
		}
		app.run(t, "go", "mod", "init", "example.invalid/app")
		app.run(t, "go", "get", modulePath+"@"+version)
		got := app.run(t, "go", "run", "-mod=mod", ".")
		if !regexp.MustCompile(`^ORD\d{8}0001 <nil>$`).MatchString(got) {
			t.Errorf("the README's example gave %q", got)
		}
	})
}

// readmeProgram puts the README's library example into a main function.
func readmeProgram(t *testing.T, checkout string) []byte {
	readme, err := os.ReadFile(filepath.Join(checkout, "README.md"))
	example := regexp.MustCompile("(?s)## As a library.*?```go\n(.*?)```").FindSubmatch(readme)
	if example == nil {
		t.Fatalf("the README has no Go block under \"As a library\": %v", err)
	}
	return []byte(`package main

import (
	"context"
	"fmt"

	"` + modulePath + `/pkg/codegen"
	"` + modulePath + `/pkg/codegen/boltstore"
)

func main() {
	ctx := context.Background()
` + string(example[1]) + `	fmt.Println(code, err)
}
`)
}
