//go:build extra

package cdk_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/testkit/dynamotest"
)

// moto skips HTTP APIs and alarms, so this shows only that the packaging works.
func TestMakeDeployFinishesOnMoto(t *testing.T) {
	moto, dir := dynamotest.Moto(t), t.TempDir()
	run := func(target, flags string, variables ...string) (string, error) {
		flags = "CDK_FLAGS=--output " + filepath.Join(dir, "out") + " " + flags
		args := slices.Concat(variables, []string{"-C", repositoryRoot, target, "STAGE=moto", flags})
		command := exec.CommandContext(t.Context(), "make", args...)
		command.Env = slices.Concat(command.Environ(), dynamotest.Env(), []string{
			"AWS_ENDPOINT_URL=" + moto, "AWS_ENDPOINT_URL_S3=" + moto,
			// moto would take 127 for the name of the template's bucket.
			"AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION=" + strings.Replace(moto, "127.0.0.1", "localhost", 1),
			"AWS_PROFILE=", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
			"CDK_HOME=" + dir,
		})
		output, err := command.CombinedOutput()
		return string(output), err
	}

	output, err := run("deploy", "", "TIME_ZONE=")
	if err == nil || !strings.Contains(output, "timeZone is required") {
		t.Fatalf("make deploy with no time zone: %v\n%s", err, output)
	}
	if output, err := run("bootstrap", "", "TIME_ZONE="+zone); err != nil {
		t.Fatalf("make bootstrap: %v\n%s", err, output)
	}
	flags := "--require-approval never -c example=true -c billing=true -c orderPull=true " +
		"-c alertSecretArn=" + secretArn
	if output, err := run("deploy", flags, "TIME_ZONE="+zone); err != nil {
		t.Fatalf("make deploy: %v\n%s", err, output)
	}

	// moto reports no outputs after a change set, so ask for the resources.
	tables, err := dynamotest.Client(moto).ListTables(t.Context(), nil)
	if err != nil || len(tables.TableNames) != 2 {
		t.Fatalf("moto has the tables %v: %v", tables, err)
	}
	expectWithin(t, listFunctions(t, moto),
		"codegen moto: generate", "codegen moto: rules", "codegen moto: alert",
		"codegen moto: billing", "codegen moto: orderpull",
		tables.TableNames[0], tables.TableNames[1])
}

func listFunctions(t *testing.T, moto string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, moto+"/2015-03-31/functions/", nil)
	if err != nil {
		t.Fatal(err)
	}
	// moto reads the service and the region here, and checks no signature.
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=local/20260101/us-east-1/lambda/aws4_request")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}
