package functions_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/testkit/functiontest"
	"github.com/codegen/codegen/internal/testkit/logtest"
)

// runtimeAPI is a running function and its log.
type runtimeAPI struct {
	*functiontest.Runtime
	log logtest.Log
}

func startFunction(t *testing.T, binary string, env ...string) *runtimeAPI {
	t.Helper()
	runtime := &runtimeAPI{Runtime: functiontest.NewRuntime()}
	t.Cleanup(runtime.Close)

	process := functionCommand(t, binary, append(env, runtime.Env())...)
	process.Stdout, process.Stderr = &runtime.log, &runtime.log
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	// The test's context has killed it by then.
	t.Cleanup(func() {
		_ = process.Wait()
		if t.Failed() {
			t.Log(&runtime.log)
		}
	})
	return runtime
}

func functionCommand(t *testing.T, binary string, env ...string) *exec.Cmd {
	t.Helper()
	process := exec.CommandContext(t.Context(), binary)
	process.Env = append(append(os.Environ(), dynamotest.Env()...), env...)
	return process
}
