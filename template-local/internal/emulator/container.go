package emulator

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// launcher runs the emulator in place of the shell. It leaves a watchdog that ends
// the emulator when standard input closes, which happens however this process
// ends. On SIGTERM the emulator sends the function SIGKILL.
const launcher = `exec 3<&0; (read -r _ <&3; kill $$) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-`

const (
	startTimeout = 30 * time.Second
	stopTimeout  = 3 * time.Second
)

// container is one emulator with its function's process.
type container struct {
	address string
	process *exec.Cmd
	stdin   io.Closer
	// gone closes once the emulator and the function have both ended.
	gone chan struct{}
}

func startContainer(function Function) (*container, error) {
	address, runtimeAPI, err := freeAddresses()
	if err != nil {
		return nil, err
	}
	process := exec.Command("sh", "-c", launcher, "sh", function.Emulator, "--log-level", "error",
		"--runtime-interface-emulator-address", address, "--runtime-api-address", runtimeAPI, function.Bootstrap)
	process.Dir = filepath.Dir(function.Bootstrap)
	process.Env = append([]string{
		"AWS_LAMBDA_FUNCTION_NAME=" + function.Name,
		"AWS_LAMBDA_FUNCTION_TIMEOUT=" + strconv.Itoa(int(function.Timeout.Seconds())),
	}, function.Env...)
	// The function inherits this pipe, so Wait waits for it too.
	process.Stdout = &logLines{name: function.Name, log: function.Log}
	process.Stderr = process.Stdout
	stdin, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	c := &container{address: address, process: process, stdin: stdin, gone: make(chan struct{})}
	go func() {
		_ = process.Wait()
		close(c.gone)
	}()
	// The emulator opens its two ports in either order. The first call starts the
	// function, which exits if the Runtime API is not open yet.
	for _, listener := range []string{address, runtimeAPI} {
		if err := c.awaitListener(listener); err != nil {
			c.stop()
			return nil, fmt.Errorf("starting an emulator for %s: %w", function.Name, err)
		}
	}
	return c, nil
}

// freeAddresses returns two free ports, on a random one of the 16 million loopback
// addresses. The emulator accepts calls from any web page, and a page can scan the
// ports of a known address. On macOS only 127.0.0.1 works.
func freeAddresses() (first, second string, err error) {
	host := fmt.Sprintf("127.%d.%d.%d", 1+rand.IntN(254), rand.IntN(256), 1+rand.IntN(254))
	one, err := net.Listen("tcp", host+":0")
	if err != nil {
		host = "127.0.0.1"
		if one, err = net.Listen("tcp", host+":0"); err != nil {
			return "", "", err
		}
	}
	defer one.Close()
	two, err := net.Listen("tcp", host+":0")
	if err != nil {
		return "", "", err
	}
	return one.Addr().String(), two.Addr().String(), two.Close()
}

func (c *container) awaitListener(address string) error {
	for deadline := time.Now().Add(startTimeout); c.alive(); time.Sleep(2 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			return connection.Close()
		}
		if time.Now().After(deadline) {
			return err
		}
	}
	return errors.New("it ended at once; its log says why")
}

func (c *container) alive() bool {
	select {
	case <-c.gone:
		return false
	default:
		return true
	}
}

func (c *container) stop() {
	_ = c.stdin.Close()
	defer time.AfterFunc(stopTimeout, func() { _ = c.process.Process.Kill() }).Stop()
	<-c.gone
}

// client opens a connection for each call. A refused connection then shows that
// the emulator was dead already, and did not die during the call.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func (c *container) post(ctx context.Context, payload []byte) (status int, body []byte, err error) {
	url := "http://" + c.address + "/2015-03-31/functions/function/invocations"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(payload))
	if err != nil {
		return 0, nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}
