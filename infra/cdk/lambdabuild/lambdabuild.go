// Package lambdabuild compiles the service's Lambda functions. It does not
// import the CDK, so a tool that only reads the template can use it cheaply.
package lambdabuild

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"os/exec"
	"path/filepath"
)

// Module is the Go module that holds the functions.
const Module = "github.com/codegen/codegen"

// The functions' Go packages.
const (
	Generate  = Module + "/functions/generate"
	Rules     = Module + "/functions/rules"
	Alert     = Module + "/functions/alert"
	Billing   = Module + "/functions/billing"
	OrderPull = Module + "/functions/orderpull"
)

// PackageMetadata is the key, in the Metadata of each function in the template,
// whose value is the function's Go package.
const PackageMetadata = "codegen:package"

// Executable is the file name that Lambda's OS-only runtimes start.
const Executable = "bootstrap"

// Platform is a GOOS and a GOARCH.
type Platform struct{ OS, Arch string }

// Lambda is the platform that the stack deploys.
var Lambda = Platform{"linux", "arm64"}

// SourceDir returns the directory of [Module], at the version that the working
// directory's module requires.
func SourceDir(ctx context.Context) (string, error) {
	var module struct {
		Path, Version, Dir string
		Replace            *struct{ Path, Version string }
	}
	// -mod=readonly looks past a vendor directory, which lacks the functions.
	if err := goJSON(ctx, &module, "list", "-mod=readonly", "-m", "-json", Module); err != nil {
		return "", fmt.Errorf("find the functions' source; run the CDK app inside its Go module: %w", err)
	}
	if module.Dir != "" {
		return module.Dir, nil
	}
	if module.Replace != nil {
		module.Path, module.Version = module.Replace.Path, module.Replace.Version
	}
	if err := goJSON(ctx, &module, "mod", "download", "-json", module.Path+"@"+module.Version); err != nil {
		return "", fmt.Errorf("download the functions' source: %w", err)
	}
	return module.Dir, nil
}

// Build writes the [Executable] of a package into outDir. It builds inside
// sourceDir, so the dependencies are the ones this module was tested with, and
// an importing module needs none of them in its go.sum.
func Build(ctx context.Context, sourceDir, pkg string, platform Platform, outDir string) error {
	executable, err := filepath.Abs(filepath.Join(outDir, Executable))
	if err != nil {
		return err
	}
	// With no paths, commit or build id in it, the file changes only with its code.
	build := exec.CommandContext(ctx, "go", "build", "-mod=readonly", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -buildid=", "-tags=lambda.norpc", "-o", executable, pkg)
	build.Dir = sourceDir
	build.Env = append(build.Environ(), "GOOS="+platform.OS, "GOARCH="+platform.Arch, "CGO_ENABLED=0", "GOWORK=off")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", pkg, err, output)
	}
	return nil
}

func goJSON(ctx context.Context, result any, args ...string) error {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return fmt.Errorf("%w\n%s%s", err, &stderr, output)
	}
	return json.Unmarshal(output, result)
}
