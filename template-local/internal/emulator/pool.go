// Package emulator runs a Lambda function in a pool of Runtime Interface
// Emulators. Two overlapping calls crash an emulator, so each gets one at a time.
package emulator

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"log"
	"net/http"
	"sync"
	"syscall"
	"time"
)

// Function says what a Pool runs.
type Function struct {
	Name string
	// Emulator and Bootstrap are absolute paths of programs.
	Emulator, Bootstrap string
	// Env is all that the function sees of the environment, as NAME=value.
	Env     []string
	Timeout time.Duration
	Log     *log.Logger
}

// FunctionError is a failed invocation, as Lambda reports it.
type FunctionError struct {
	Type    string `json:"errorType"`
	Message string `json:"errorMessage"`
}

func (e *FunctionError) Error() string { return e.Type + ": " + e.Message }

var errClosed = errors.New("the stack is stopping")

// Pool starts containers as calls need them, as Lambda does. It is a
// lambda.Handler, and safe for concurrent use.
type Pool struct {
	function Function
	// slots holds a token for each call under way.
	slots chan struct{}

	mu      sync.Mutex
	running map[*container]bool
	idle    []*container
	closed  bool
}

// NewPool returns a Pool of at most size containers. Further calls wait.
func NewPool(function Function, size int) *Pool {
	return &Pool{function: function, slots: make(chan struct{}, size), running: map[*container]bool{}}
}

// Invoke returns the function's result. If the function fails, times out or is
// killed, the error is a [*FunctionError].
func (p *Pool) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// The function runs on when its caller leaves, and the container stays busy.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), p.function.Timeout+startTimeout)
	defer cancel()
	for {
		c, warm, err := p.take()
		if err != nil {
			return nil, err
		}
		status, body, err := c.post(ctx, payload)
		if err == nil && status == http.StatusOK && IsJSON(body) {
			p.release(c)
			return outcome(body)
		}
		p.discard(c)
		switch {
		case warm && errors.Is(err, syscall.ECONNREFUSED):
			// It died while idle, and never saw this call.
		case bytes.HasPrefix(body, []byte("Task timed out")):
			return nil, &FunctionError{"Sandbox.Timedout", string(body)}
		default:
			return nil, &FunctionError{"Runtime.ExitError", "the function's process ended without a result"}
		}
	}
}

// IsJSON checks only the syntax of a payload or a result. Repeated names and
// invalid UTF-8 are left for whoever decodes it to refuse.
func IsJSON(text []byte) bool {
	return jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// outcome tells a failure from a result by the body, since the emulator answers
// 200 with no X-Amz-Function-Error header either way.
func outcome(body []byte) ([]byte, error) {
	var failure FunctionError
	if json.Unmarshal(body, &failure) == nil && failure.Type != "" {
		return nil, &failure
	}
	return body, nil
}

func (p *Pool) take() (c *container, warm bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, false, errClosed
	}
	if len(p.idle) > 0 {
		// Use the containers in rotation, to show what differs between them, such as their leases.
		c, p.idle = p.idle[0], p.idle[1:]
		return c, true, nil
	}
	c, err = startContainer(p.function)
	if err == nil {
		p.running[c] = true
	}
	return c, false, err
}

func (p *Pool) release(c *container) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running[c] {
		p.idle = append(p.idle, c)
	}
}

func (p *Pool) discard(c *container) {
	c.stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.running, c)
}

// Kill ends every container, busy or not, with no warning to its function, and
// returns once they are gone. Later calls get new ones.
func (p *Pool) Kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var stopping sync.WaitGroup
	for c := range p.running {
		stopping.Go(c.stop)
	}
	stopping.Wait()
	clear(p.running)
	p.idle = nil
}

// Close ends every container, and starts no more.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.Kill()
}
