// Command demo shows a workflow on a local stack of its own, and fails unless
// what it prints is true.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/testkit/logtest"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/template-local/internal/assembly"
	"github.com/codegen/codegen/template-local/internal/demo"
	"github.com/codegen/codegen/template-local/internal/stack"
)

// scenario is a demo with the settings of the stack that it needs.
type scenario struct {
	demo func(context.Context, demo.Environment) error
	// settings turn the workflow on, and shorten its waits from minutes to seconds.
	settings map[string]any
}

var scenarios = map[string]scenario{
	"billing": {demo.Billing, map[string]any{"billing": true, "billingDelay": "0s", "billingFirstRetry": "2s"}},
	"pull":    {demo.Pull, map[string]any{"orderPull": true, "orderPullFirstRetry": "2s"}},
}

func main() {
	if len(os.Args) != 2 || scenarios[os.Args[1]].demo == nil {
		fmt.Fprintln(os.Stderr, "usage: demo billing|pull")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second one kills.
	context.AfterFunc(ctx, stop)
	var functionLogs logtest.Log
	if err := scenarios[os.Args[1]].run(ctx, log.New(&functionLogs, "", 0)); err != nil {
		if ctx.Err() == nil {
			fmt.Fprint(os.Stderr, functionLogs.String())
		}
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func (s scenario) run(ctx context.Context, functionLogs *log.Logger) error {
	// A demo counts from 1, so it needs empty tables.
	unsetErr := os.Unsetenv(dynamotest.EndpointVariable)
	directory, err := os.MkdirTemp("", "codegen-demo")
	if err := errors.Join(unsetErr, err); err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	secrets := filepath.Join(directory, "secrets")
	options := stack.Options{Containers: 4, Secrets: os.DirFS(secrets), Log: functionLogs}

	fmt.Println("Synthesizing the stack and building its functions; the first time takes minutes.")
	s.settings["timeZone"] = "UTC"
	if options.Template, err = assembly.Synthesize(ctx, filepath.Join(directory, "cdk.out"), s.settings); err != nil {
		return err
	}
	if options.Programs, err = stack.Build(ctx, options.Template, directory); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	return stack.Launch(ctx, listener, &options, time.Second, func(ctx context.Context, _ *stack.Stack) error {
		service, err := client.New(options.URL, client.Options{})
		if err != nil {
			return err
		}
		return s.demo(ctx, demo.Environment{Service: service, Secrets: secrets, Out: os.Stdout})
	})
}
