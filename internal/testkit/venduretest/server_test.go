package venduretest

import (
	"strings"
	"testing"
)

func TestStartSaysHowToInstallVendure(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := Start(t.Context()); err == nil || !strings.Contains(err.Error(), "make vendure") {
		t.Fatalf("got %v, want the command that installs Vendure", err)
	}
}
