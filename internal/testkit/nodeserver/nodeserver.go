// Package nodeserver runs the Node.js servers that tests and demos need.
package nodeserver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Find returns the nearest directory, from the working one up, that holds path.
// It is empty if none does.
func Find(path string) (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, path)); err == nil {
			return dir, nil
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", nil
		}
		dir = parent
	}
}

// Start runs a server that prints its URL as its first line, and exits when its
// input closes. The context bounds only the start.
func Start(ctx context.Context, name string, node *exec.Cmd) (url string, stop func(), _ error) {
	var stderr bytes.Buffer
	node.Stderr = &stderr
	// node holds this pipe open, so the server ends with this process.
	if _, err := node.StdinPipe(); err != nil {
		return "", nil, err
	}
	stdout, err := node.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	if err := node.Start(); err != nil {
		return "", nil, fmt.Errorf("%s needs Node.js: %w", name, err)
	}
	stop = sync.OnceFunc(func() {
		_ = node.Process.Kill()
		_ = node.Wait()
	})
	defer context.AfterFunc(ctx, stop)()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		stop()
		return "", nil, fmt.Errorf("%s did not start: %w\n%s", name, errors.Join(err, ctx.Err()), &stderr)
	}
	return strings.TrimSpace(line), stop, nil
}
