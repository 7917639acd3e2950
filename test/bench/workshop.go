package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
)

const (
	loopback     = "127.0.0.1"
	baselines    = lambdabuild.Module + "/test/bench/baseline/"
	startTimeout = 20 * time.Second
	stopTimeout  = 10 * time.Second
)

// workshop owns the directories and the servers of one group.
type workshop struct{ cleanups []func() }

func (w *workshop) close() {
	for _, cleanup := range slices.Backward(w.cleanups) {
		cleanup()
	}
}

// directory is under TMPDIR, so that every server syncs to the same file system.
// If that is in memory, syncs cost nothing and the figures mean little.
func (w *workshop) directory() (string, error) {
	directory, err := os.MkdirTemp("", "codegen-bench-")
	if err == nil {
		w.cleanups = append(w.cleanups, func() { _ = os.RemoveAll(directory) })
	}
	return directory, err
}

// build compiles a main package as `make build` does.
func (w *workshop) build(ctx context.Context, pkg string) (binary string, err error) {
	directory, err := w.directory()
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
func (w *workshop) serve(server *exec.Cmd, ready func() error) error {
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
	w.cleanups = append(w.cleanups, func() {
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

// isolated returns a command that inherits no settings: one could aim it at
// another server, or tune one contender alone.
func isolated(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Env = []string{"LC_ALL=C"}
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = stopTimeout
	return command
}

func outputOf(command *exec.Cmd) (string, error) {
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command.Path, err, output)
	}
	return string(bytes.TrimSpace(output)), nil
}

// needPrograms fails with the name of the Debian package to install.
func needPrograms(debianPackage string, programs ...string) error {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is needed: install it, on Debian with `apt-get install %s`", program, debianPackage)
		}
	}
	return nil
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return "", err
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

func listening(port string) func() error {
	return func() error {
		connection, err := net.Dial("tcp", net.JoinHostPort(loopback, port))
		if err != nil {
			return err
		}
		return connection.Close()
	}
}

// scanAfter reads the figures that follow a label in a tool's output.
func scanAfter(output, label string, figures ...any) error {
	_, rest, _ := strings.Cut(output, label)
	if _, err := fmt.Sscan(rest, figures...); err != nil {
		return fmt.Errorf("no figures follow %q in:\n%s", label, output)
	}
	return nil
}
