//go:build extra

package console_test

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/console"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/servertest"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	crowdTenant = "crowd"
	token       = "browser-test-token"
)

// TestBrowser serves the console to the scenarios in tools/console.
func TestBrowser(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	generator, err := codegen.New(memstore.New(), codegen.Options{TimeZone: "UTC", Logger: log})
	if err != nil {
		t.Fatal(err)
	}
	// Creating the rules is slow under the race detector, so the other scenarios run meanwhile.
	var crowd sync.WaitGroup
	crowd.Go(func() {
		if err := createCrowd(t.Context(), generator); err != nil {
			t.Error(err)
		}
	})
	defer crowd.Wait()

	service := api.New(generator, log, api.RightGenerate, api.RightManage)
	config := console.Config{Auth: console.AuthToken}
	address := servertest.Start(t, console.NewHandler(awaitingCrowd{service, &crowd}, token, config, log))
	runScenarios(t, "console.test.mjs", address)
}

func runScenarios(t *testing.T, file, address string) {
	t.Helper()
	chromium, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		t.Fatalf("install Chromium, or set CHROMIUM to its path: %v", err)
	}
	scenarios := exec.CommandContext(t.Context(), "node", "--test", "--test-reporter=spec", "../../tools/console/"+file)
	scenarios.Env = append(os.Environ(), "CHROMIUM="+chromium, "CONSOLE_URL="+address, "CONSOLE_TOKEN="+token)
	output, err := scenarios.CombinedOutput()
	t.Logf("%s", output)
	if err != nil {
		t.Fatal(err)
	}
}

// createCrowd gives crowdTenant 10,000 rules.
func createCrowd(ctx context.Context, generator *codegen.Generator) error {
	crowd, err := generator.ForTenant(crowdTenant)
	if err != nil {
		return err
	}
	for i := range 10_000 {
		code := fmt.Sprintf("R%05d", i)
		rule := codegen.Rule{
			RuleName: fmt.Sprint("Rule ", i), RuleCode: code,
			Segments: codegen.Segments{codegen.Prefix{Value: code}, codegen.Sequence{PaddingLen: 4}},
		}
		if _, err := crowd.CreateRule(ctx, rule); err != nil {
			return err
		}
	}
	return nil
}

// awaitingCrowd holds back the requests of crowdTenant until its rules exist.
type awaitingCrowd struct {
	*api.API
	crowd *sync.WaitGroup
}

func (a awaitingCrowd) Serve(ctx context.Context, request api.Request) api.Response {
	if request.Tenant == crowdTenant {
		a.crowd.Wait()
	}
	return a.API.Serve(ctx, request)
}
