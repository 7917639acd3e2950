package stack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/template-local/internal/assembly"
)

// Programs are what a Stack runs.
type Programs struct{ emulator, directory string }

// Build compiles the template's functions into a directory, as the CDK does but
// for this machine. The working directory must be within the repository.
func Build(ctx context.Context, template assembly.Template, directory string) (Programs, error) {
	source, err := lambdabuild.SourceDir(ctx)
	if err != nil {
		return Programs{}, err
	}
	programs := Programs{emulator: filepath.Join(source, "bin", "aws-lambda-rie")}
	if _, err := os.Stat(programs.emulator); err != nil {
		return Programs{}, fmt.Errorf("the Runtime Interface Emulator is not installed; run `make emulator`: %w", err)
	}
	if programs.directory, err = filepath.Abs(directory); err != nil {
		return Programs{}, err
	}
	functions, err := template.Functions()
	if err != nil {
		return Programs{}, err
	}
	host := lambdabuild.Platform{OS: runtime.GOOS, Arch: runtime.GOARCH}
	for _, function := range functions {
		outDir := filepath.Dir(programs.bootstrap(function))
		if err := lambdabuild.Build(ctx, source, function.Package, host, outDir); err != nil {
			return Programs{}, err
		}
	}
	return programs, nil
}

func (p Programs) bootstrap(function assembly.Function) string {
	return filepath.Join(p.directory, function.Name, lambdabuild.Executable)
}
