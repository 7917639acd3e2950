package dynamotest

import (
	"strings"
	"testing"
)

func TestStartPrefersTheNamedServer(t *testing.T) {
	const want = "http://127.0.0.1:8000"
	t.Setenv(EndpointVariable, want)
	got, stop, err := Start()
	if err != nil || got != want {
		t.Fatalf("got %q, %v, want %q", got, err, want)
	}
	stop()
}

func TestStartSaysHowToInstallDynalite(t *testing.T) {
	t.Setenv(EndpointVariable, "")
	t.Chdir(t.TempDir())
	if _, _, err := Start(); err == nil || !strings.Contains(err.Error(), "npm ci") {
		t.Fatalf("got %v, want the command that installs dynalite", err)
	}
}
