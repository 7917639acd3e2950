// Command run-stack stands the template in cdk.out up on this machine.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/template-local/internal/assembly"
	"github.com/codegen/codegen/template-local/internal/stack"
)

var (
	address = flag.String("addr", server.DefaultAddress,
		"loopback `HOST:PORT` to listen on; port 0 picks a free one")
	cdkOut     = flag.String("cdk-out", "cdk.out", "`DIR` that cdk synth wrote")
	buildDir   = flag.String("build-dir", "bin/functions", "`DIR` to build the functions in")
	containers = flag.Int("containers", 4, "most containers of each function, beside those of a workflow's lanes")
	tick       = flag.Duration("tick", 0, "how often every schedule runs, such as 2s, in place of the template's rates")
	secrets    = flag.String("secrets", "", "`DIR` with a file for each secret, such as DIR/codegen/prod/default/NAME")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second one kills.
	context.AfterFunc(ctx, stop)
	if err := run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "run-stack:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if flag.NArg() > 0 || *containers < 1 || *tick < 0 {
		return errors.New(
			"it takes only flags, -containers must be at least 1, and -tick must not be negative; see -help")
	}
	listener, err := listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	options := stack.Options{Containers: *containers, Log: log.New(os.Stderr, "", 0)}
	if *secrets != "" {
		root, err := os.OpenRoot(*secrets)
		if err != nil {
			return fmt.Errorf("-secrets must be a directory: %w", err)
		}
		defer root.Close()
		options.Secrets = root.FS()
	}
	if options.Template, err = assembly.Load(*cdkOut); err != nil {
		return err
	}
	if options.Programs, err = stack.Build(ctx, options.Template, *buildDir); err != nil {
		return err
	}
	return stack.Launch(ctx, listener, &options, *tick, func(ctx context.Context, running *stack.Stack) error {
		requests, err := createSamples(ctx, running, options.URL)
		if err != nil {
			return err
		}
		fmt.Printf("Serving on %s from the table %s at %s\nTry:\n",
			options.URL, options.Template.TableName, options.DynamoDB)
		for _, request := range requests {
			fmt.Println("  curl", request)
		}
		<-ctx.Done()
		return nil
	})
}

func listen() (net.Listener, error) {
	resolved, err := server.Resolve(*address, "")
	if errors.Is(err, server.ErrTokenRequired) {
		return nil, fmt.Errorf("-addr %q is not on loopback, and this stack verifies no caller", *address)
	} else if err != nil {
		return nil, fmt.Errorf("-addr must be HOST:PORT, such as %s: %w", server.DefaultAddress, err)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with -addr", err)
	}
	return listener, nil
}
