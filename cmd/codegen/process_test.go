package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/testkit/logtest"
)

// program runs the real binary.
type program struct {
	binary string
	env    []string
}

// runEach builds the command, and runs the tests side by side.
func runEach(t *testing.T, tests map[string]func(*testing.T, program)) {
	built := program{binary: apitest.Build(t, ".")}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, built.withNewState(t))
		})
	}
}

func (p program) with(env ...string) program { return program{p.binary, slices.Concat(p.env, env)} }

// withNewState keeps high-water marks in an empty directory, as on another machine.
func (p program) withNewState(t *testing.T) program { return p.with("XDG_STATE_HOME=" + t.TempDir()) }

// newStore returns the directory of an empty store.
func (p program) newStore(t *testing.T) string {
	t.Helper()
	data := filepath.Join(t.TempDir(), "new", "data")
	p.succeeds(t, "Created an empty store", "init", "--data", data)
	return data
}

func (p program) command(ctx context.Context, flags []string) *exec.Cmd {
	command := exec.CommandContext(ctx, p.binary, append([]string{"serve", "--addr", "127.0.0.1:0"}, flags...)...)
	command.Env = append(os.Environ(), "CODEGEN_TOKEN=", "CODEGEN_ALERT_WEBHOOK=", "CODEGEN_MARK_DIR=", "TZ=UTC")
	command.Env = append(append(command.Env, dynamotest.Env()...), p.env...)
	return command
}

// refuses checks that serve fails to start, with a message that holds mention.
func (p program) refuses(t *testing.T, mention string, flags ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	command := p.command(ctx, flags)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), mention) {
		t.Errorf("serve %q: got %v and %q, want status 1 and a mention of %q", flags, err, output, mention)
	}
	expectNoStackTrace(t, string(output))
}

// service is a running `codegen serve`.
type service struct {
	apitest.Target
	process *exec.Cmd
	banner  string
	stdout  *bufio.Reader
	log     *logtest.Log
}

var printedURL = regexp.MustCompile(`http://127\.0\.0\.1:[1-9]\d*`)

func (p program) serve(t *testing.T, flags ...string) *service {
	t.Helper()
	s := p.start(t, flags...)
	if s.URL == "" {
		t.Fatalf("no address in %q", s.banner)
	}
	return s
}

// start leaves the URL empty if the server refused to start.
func (p program) start(t *testing.T, flags ...string) *service {
	t.Helper()
	process := p.command(t.Context(), flags)
	log := new(logtest.Log)
	process.Stderr = io.MultiWriter(t.Output(), log)
	stdout, err := process.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	s := &service{process: process, stdout: bufio.NewReader(stdout), log: log}
	s.Client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}, Timeout: 30 * time.Second}
	t.Cleanup(s.kill)
	s.banner, _ = s.stdout.ReadString('\n')
	s.URL = printedURL.FindString(s.banner)
	return s
}

func (s *service) line(t *testing.T) string {
	t.Helper()
	line, err := s.stdout.ReadString('\n')
	if err != nil {
		t.Fatalf("serve printed %q and then: %v", line, err)
	}
	return strings.TrimSpace(line)
}

// stop ends the server as a supervisor does.
func (s *service) stop(t *testing.T) {
	t.Helper()
	must(t, s.process.Process.Signal(syscall.SIGTERM))
	must(t, s.process.Wait())
}

// expectFailure waits for the server to exit by itself, with status 1.
func (s *service) expectFailure(t *testing.T, mention string) {
	t.Helper()
	defer time.AfterFunc(10*time.Second, func() { _ = s.process.Process.Kill() }).Stop()
	if err := s.process.Wait(); s.process.ProcessState.ExitCode() != 1 {
		t.Errorf("the server ended with %v, want status 1", err)
	}
	expectMention(t, s.log.String(), mention)
	expectNoStackTrace(t, s.log.String())
}

// kill sends SIGKILL, unless the process has already ended.
func (s *service) kill() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
	s.Client.CloseIdleConnections()
}

// verb returns what a command line printed on both streams.
func (p program) verb(t *testing.T, args []string) (string, error) {
	t.Helper()
	command := exec.CommandContext(t.Context(), p.binary, args...)
	command.Env = p.command(t.Context(), nil).Env
	output, err := command.CombinedOutput()
	t.Logf("%q:\n%s", args, output)
	expectNoStackTrace(t, string(output))
	return string(output), err
}

func (p program) succeeds(t *testing.T, mention string, args ...string) string {
	t.Helper()
	output, err := p.verb(t, args)
	if err != nil {
		t.Fatalf("%q: %v", args, err)
	}
	expectMention(t, output, mention)
	return output
}

// fails returns the exit status.
func (p program) fails(t *testing.T, mention string, args ...string) int {
	t.Helper()
	output, err := p.verb(t, args)
	expectMention(t, output, mention)
	exit, failed := errors.AsType[*exec.ExitError](err)
	if !failed {
		t.Errorf("%q: got %v, want a failure", args, err)
		return 0
	}
	return exit.ExitCode()
}

func expectMention(t *testing.T, text, mention string) {
	t.Helper()
	if !strings.Contains(text, mention) {
		t.Errorf("%q does not mention %q", text, mention)
	}
}

var stackTrace = regexp.MustCompile(`goroutine \d+|\.go:\d+`)

func expectNoStackTrace(t *testing.T, text string) {
	t.Helper()
	if stackTrace.MatchString(text) {
		t.Errorf("got a stack trace:\n%s", text)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
