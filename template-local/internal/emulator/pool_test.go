package emulator_test

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/codegen/codegen/template-local/internal/emulator"
)

// TestMain makes this binary the function too, when an emulator starts it, or a stand-in emulator.
func TestMain(m *testing.M) {
	if os.Getenv(slowEmulatorVariable) != "" {
		slowEmulator()
	}
	if os.Getenv("AWS_LAMBDA_RUNTIME_API") != "" {
		lambda.Start(obey)
	}
	m.Run()
}

// obey does what the command says, and returns the process id of its emulator.
func obey(command string) (int, error) {
	switch command {
	case "fail":
		return 0, errors.New("as told")
	case "exit":
		os.Exit(1)
	case "hang":
		time.Sleep(time.Minute)
	case "linger":
		time.Sleep(50 * time.Millisecond)
	}
	return os.Getppid(), nil
}

func newPool(t *testing.T, size int) *emulator.Pool {
	t.Helper()
	program, err := filepath.Abs("../../../bin/aws-lambda-rie")
	if err == nil {
		_, err = os.Stat(program)
	}
	self, selfErr := os.Executable()
	if err := errors.Join(err, selfErr); err != nil {
		t.Fatalf("%v; `make emulator` installs the emulator", err)
	}
	pool := emulator.NewPool(emulator.Function{
		Name: "obey", Emulator: program, Bootstrap: self, Timeout: 3 * time.Second, Log: log.New(t.Output(), "", 0),
	}, size)
	t.Cleanup(pool.Close)
	return pool
}

func emulatorOf(t *testing.T, pool *emulator.Pool, command string) int {
	t.Helper()
	result, err := pool.Invoke(t.Context(), []byte(strconv.Quote(command)))
	pid, _ := strconv.Atoi(string(result))
	if err != nil || pid <= 1 {
		t.Errorf("%s: got %q, %v", command, result, err)
	}
	return pid
}

func TestCallsShareTheContainersInTurn(t *testing.T) {
	pool := newPool(t, 3)
	pids := make([]int, 20)
	var callers sync.WaitGroup
	for i := range pids {
		callers.Go(func() { pids[i] = emulatorOf(t, pool, "linger") })
	}
	callers.Wait()
	distinct := map[int]bool{}
	for _, pid := range pids {
		distinct[pid] = true
	}
	if len(distinct) < 2 || len(distinct) > 3 {
		t.Errorf("%d emulators served the calls, want 2 or 3", len(distinct))
	}
}

func TestFailuresAreNamedAsOnLambda(t *testing.T) {
	pool := newPool(t, 1)
	failures := map[string]string{"fail": "errorString", "exit": "Runtime.ExitError", "hang": "Sandbox.Timedout"}
	for command, want := range failures {
		_, err := pool.Invoke(t.Context(), []byte(strconv.Quote(command)))
		if failure, ok := errors.AsType[*emulator.FunctionError](err); !ok || failure.Type != want {
			t.Errorf("%s: got %v, want %s", command, err, want)
		}
		emulatorOf(t, pool, "carry on")
	}
}

func TestAnEmulatorThatDiedIdleIsReplaced(t *testing.T) {
	pool := newPool(t, 1)
	first := emulatorOf(t, pool, "")
	if t.Failed() {
		return
	}
	process, err := os.FindProcess(first)
	if err == nil {
		err = process.Kill()
	}
	if err != nil {
		t.Fatal(err)
	}
	for process.Kill() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	if emulatorOf(t, pool, "") == first {
		t.Error("the dead emulator answered")
	}
}
