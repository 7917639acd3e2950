package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// isolated returns a command that inherits no settings: one could aim it at
// another server, or tune one sampler alone.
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

// scanAfter reads the figures that follow a label in a tool's output.
func scanAfter(output, label string, figures ...any) error {
	_, rest, _ := strings.Cut(output, label)
	if _, err := fmt.Sscan(rest, figures...); err != nil {
		return fmt.Errorf("no figures follow %q in:\n%s", label, output)
	}
	return nil
}
