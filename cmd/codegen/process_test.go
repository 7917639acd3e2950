package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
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

func (p program) with(env ...string) program { return program{p.binary, env} }

func (p program) command(ctx context.Context, flags []string) *exec.Cmd {
	command := exec.CommandContext(ctx, p.binary, append([]string{"serve", "--addr", "127.0.0.1:0"}, flags...)...)
	command.Env = append(os.Environ(), "CODEGEN_TOKEN=", "CODEGEN_ALERT_WEBHOOK=", "TZ=UTC")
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
	s.banner = s.line(t)
	s.URL = printedURL.FindString(s.banner)
	if s.URL == "" {
		t.Fatalf("no address in %q", s.banner)
	}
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

// kill sends SIGKILL, unless the process has already ended.
func (s *service) kill() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
	s.Client.CloseIdleConnections()
}
