package cdk_test

import (
	"debug/buildinfo"
	"debug/elf"
	"encoding/json/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
)

// codeBlock returns the first block of a language in a page of the docs.
func codeBlock(t *testing.T, page, language string) string {
	t.Helper()
	_, rest, found := strings.Cut(string(read(t, repositoryRoot+"/docs/"+page)), "```"+language+"\n")
	if !found {
		t.Fatalf("docs/%s has no %s block", page, language)
	}
	block, _, _ := strings.Cut(rest, "```")
	return block
}

// importingModule holds the program in the docs, and no checksum of the Secrets
// Manager client, which only a function imports.
func importingModule(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs(repositoryRoot)
	if err != nil {
		t.Fatal(err)
	}
	goMod := strings.Replace(string(read(t, root+"/go.mod")), lambdabuild.Module, "example.com/shop", 1) +
		"require " + lambdabuild.Module + " v0.0.0\nreplace " + lambdabuild.Module + ` => "` + root + `"` + "\n"
	secretsManager := regexp.MustCompile(`(?m)^github.com/aws/aws-sdk-go-v2/service/secretsmanager v[\d.]+ .*\n`)
	goSum := secretsManager.ReplaceAllString(string(read(t, root+"/go.sum")), "")
	dir := t.TempDir()
	files := map[string]string{"go.mod": goMod, "go.sum": goSum, "main.go": codeBlock(t, "guides/deploy.md", "go")}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAnotherModuleCanImportTheConstruct(t *testing.T) {
	dir, out := importingModule(t), t.TempDir()
	run := func(args ...string) (string, error) {
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Dir = dir
		command.Env = slices.Concat(command.Environ(), dynamotest.Env(),
			[]string{"CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-mod=readonly", "CDK_OUTDIR=" + out, "CDK_DOCKER=false"})
		output, err := command.CombinedOutput()
		return string(output), err
	}
	if output, _ := run("list", "-deps", lambdabuild.Alert); !strings.Contains(output, "missing go.sum entry") {
		t.Fatalf("the module should lack the functions' dependencies, but go list says:\n%s", output)
	}
	if output, err := run("run", "."); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	var result template
	if err := json.Unmarshal(read(t, out+"/Shop.template.json"), &result); err != nil {
		t.Fatal(err)
	}
	for _, pkg := range []string{lambdabuild.Generate, lambdabuild.Rules, lambdabuild.Alert} {
		_, function := result.function(t, pkg)
		hash := strings.TrimSuffix(flat(function.Properties["Code"].(map[string]any)["S3Key"]), ".zip")
		expectLambdaBinary(t, filepath.Join(out, "asset."+hash, lambdabuild.Executable), pkg)
	}
}

func expectLambdaBinary(t *testing.T, path, pkg string) {
	t.Helper()
	build, err := buildinfo.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	expectWithin(t, build.String(),
		"path\t"+pkg+"\n", "GOOS=linux", "CGO_ENABLED=0", "-trimpath=true", "-tags=lambda.norpc")
	binary, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer binary.Close()
	if binary.Machine != elf.EM_AARCH64 || binary.Section(".symtab") != nil || binary.Section(".interp") != nil {
		t.Errorf("%s is for %s; want a stripped, static arm64 binary", pkg, binary.Machine)
	}
}
