package assembly

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"maps"
	"os/exec"
	"slices"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
)

// Synthesize runs the CDK app with these settings alone, and skips its arm64
// builds, so what it writes in directory cannot be deployed.
func Synthesize(ctx context.Context, directory string, settings map[string]any) (Template, error) {
	all := map[string]any{"aws:cdk:bundling-stacks": []string{}}
	maps.Copy(all, settings)
	encoded, err := json.Marshal(all)
	if err != nil {
		return Template{}, err
	}
	app := exec.CommandContext(ctx, "go", "run", "-buildvcs=false", lambdabuild.Module+"/infra/cdk/app")
	app.Env = slices.Concat(app.Environ(), dynamotest.Env(),
		[]string{"CGO_ENABLED=0", "CDK_OUTDIR=" + directory, "CDK_CONTEXT_JSON=" + string(encoded)})
	if output, err := app.CombinedOutput(); err != nil {
		return Template{}, fmt.Errorf("synthesizing: %w\n%s", err, output)
	}
	return Load(directory)
}
