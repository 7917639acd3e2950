package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
)

const (
	baselines      = lambdabuild.Module + "/test/bench/baseline/"
	commandPackage = lambdabuild.Module + "/cmd/codegen"
	startTimeout   = 20 * time.Second
	stopTimeout    = 10 * time.Second
)

// resources owns temporary directories and running servers, until it is closed.
type resources struct{ cleanups []func() }

// onClose adds a cleanup. They run in reverse order.
func (r *resources) onClose(cleanup func()) { r.cleanups = append(r.cleanups, cleanup) }

func (r *resources) close() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
}

// directory is under TMPDIR, so that every server syncs to the same file system.
// If that is in memory, syncs cost nothing and the figures mean little.
func (r *resources) directory() (string, error) {
	directory, err := os.MkdirTemp("", "codegen-bench-")
	if err == nil {
		r.onClose(func() { _ = os.RemoveAll(directory) })
	}
	return directory, err
}

// build compiles a main package as `make build` does.
func (r *resources) build(ctx context.Context, pkg string) (binary string, err error) {
	directory, err := r.directory()
	if err != nil {
		return "", err
	}
	binary = filepath.Join(directory, path.Base(pkg))
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", binary, pkg)
	build.Env = append(build.Environ(), "CGO_ENABLED=0")
	_, err = outputOf(build)
	return binary, err
}

// serve starts a server, and returns once ready succeeds.
func (r *resources) serve(server *exec.Cmd, ready func() error) error {
	var log bytes.Buffer
	server.Stdout, server.Stderr = &log, &log
	if err := server.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(ended)
	}()
	r.onClose(func() {
		_ = server.Process.Signal(os.Interrupt)
		defer time.AfterFunc(stopTimeout, func() { _ = server.Process.Kill() }).Stop()
		<-ended
	})
	for deadline := time.After(startTimeout); ; {
		err := ready()
		if err == nil {
			return nil
		}
		select {
		case <-ended:
			return fmt.Errorf("%s ended at its start:\n%s", server.Path, &log)
		case <-deadline:
			return fmt.Errorf("%s is not ready after %v: %w", server.Path, startTimeout, err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}
