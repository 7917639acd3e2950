package stack_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
)

var curlLine = regexp.MustCompile(`curl (http://127\.0\.0\.1:\d+)(\S+) -d '(.+)'`)

func TestCommand(t *testing.T) {
	binary, buildDir := apitest.Build(t, "../../run-stack"), t.TempDir()
	command := func(t *testing.T, flags ...string) *exec.Cmd {
		process := exec.CommandContext(t.Context(), binary,
			append([]string{"-addr", "127.0.0.1:0", "-cdk-out", cdkOut, "-build-dir", buildDir}, flags...)...)
		// Have it start its own dynalite, which is one of the children that must end.
		process.Env = append(process.Environ(), dynamotest.EndpointVariable+"=")
		return process
	}

	for mention, flags := range map[string][]string{
		"loopback":    {"-addr", ":0", "-cdk-out", t.TempDir()},
		"make synth":  {"-cdk-out", t.TempDir()},
		"-containers": {"-containers", "0"},
		"-secrets":    {"-secrets", "absent"},
	} {
		output, err := command(t, flags...).CombinedOutput()
		if err == nil || !strings.Contains(string(output), mention) {
			t.Errorf("%q: got %v and %q, want a mention of %q", flags, err, output, mention)
		}
	}

	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run("NoChildIsLeftWhen/"+signal.String(), func(t *testing.T) {
			// Every descendant inherits this pipe, so it closes when the last has ended.
			family, inherited, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer family.Close()
			process := command(t)
			// A descriptor above 3, which the emulator's launcher uses.
			process.ExtraFiles, process.Stderr = []*os.File{nil, nil, inherited}, t.Output()
			stdout := must(process.StdoutPipe())(t)
			if err := process.Start(); err != nil {
				t.Fatal(err)
			}
			inherited.Close()
			tryPrintedRequests(t, stdout)

			_ = process.Process.Signal(signal)
			if err := process.Wait(); signal == syscall.SIGTERM && err != nil {
				t.Errorf("stopped with %v", err)
			}
			_ = family.SetReadDeadline(time.Now().Add(10 * time.Second))
			if _, err := io.ReadAll(family); err != nil {
				t.Errorf("a child is still running: %v", err)
			}
		})
	}
}

func tryPrintedRequests(t *testing.T, stdout io.Reader) {
	t.Helper()
	lines := bufio.NewScanner(stdout)
	for tried := 0; tried < 2; {
		if !lines.Scan() {
			t.Fatalf("the output ended after %d curl lines", tried)
		}
		if curl := curlLine.FindStringSubmatch(lines.Text()); curl != nil {
			target := apitest.Target{URL: curl[1], Client: http.DefaultClient}
			want(t, target.Do(t, "POST "+curl[2], curl[3]), 200, "ORD")
			tried++
		}
	}
}
