package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/testkit/functiontest"
)

var thisHost = lambdabuild.Platform{OS: runtime.GOOS, Arch: runtime.GOARCH}

// buildFunction compiles a function as a deployment does.
func buildFunction(
	ctx context.Context, owned *resources, pkg string, platform lambdabuild.Platform,
) (binary string, err error) {
	directory, err := owned.directory()
	if err != nil {
		return "", err
	}
	return filepath.Join(directory, lambdabuild.Executable), lambdabuild.Build(ctx, ".", pkg, platform, directory)
}

// sandbox is a function's process, under a stand-in for Lambda. It is measured
// through /proc, and so only on Linux.
type sandbox struct {
	*functiontest.Runtime
	proc string
}

func startSandbox(ctx context.Context, owned *resources, binary string, table meteredTable) (sandbox, error) {
	lambda := functiontest.NewRuntime()
	owned.onClose(lambda.Close)
	process := isolated(ctx, binary)
	process.Env = append(dynamotest.Env(), lambda.Env(), "AWS_ENDPOINT_URL_DYNAMODB="+table.proxy.URL,
		envname.Table+"="+table.name, envname.TimeZone+"=UTC")
	// This makes the log a pipe, as it is on Lambda.
	process.Stdout = io.Discard
	if err := process.Start(); err != nil {
		return sandbox{}, err
	}
	owned.onClose(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	})
	return sandbox{lambda, fmt.Sprint("/proc/", process.Process.Pid)}, nil
}

// cpu is the time that all its threads have run, which the scheduler counts in nanoseconds.
func (s sandbox) cpu() (total time.Duration, err error) {
	threads, err := os.ReadDir(s.proc + "/task")
	if err != nil {
		return 0, fmt.Errorf("measuring a function's process needs Linux: %w", err)
	}
	for _, thread := range threads {
		var ran time.Duration
		if err := s.scan("task/"+thread.Name()+"/schedstat", "", &ran); err != nil {
			return 0, err
		}
		total += ran
	}
	return total, nil
}

func (s sandbox) peakMegabytes() (float64, error) {
	var kibibytes float64
	err := s.scan("status", "VmHWM:", &kibibytes)
	return kibibytes * 1024 / 1e6, err
}

func (s sandbox) scan(file, label string, figure any) error {
	text, err := os.ReadFile(filepath.Join(s.proc, file))
	if err != nil {
		return err
	}
	return scanAfter(string(text), label, figure)
}
