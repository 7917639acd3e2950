package stack

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
)

// Launch serves a stack on listener, with a DynamoDB of its own unless
// DYNAMODB_ENDPOINT names one, and runs its schedules as [Stack.RunSchedules]
// does. It fills in the options' URL and DynamoDB, calls use, and stops all of
// it when use returns. The context of use ends if serving does.
func Launch(
	ctx context.Context, listener net.Listener, options *Options, tick time.Duration,
	use func(context.Context, *Stack) error,
) error {
	endpoint, stopDynamoDB, err := dynamotest.Start()
	if err != nil {
		return err
	}
	defer stopDynamoDB()
	options.URL, options.DynamoDB = "http://"+listener.Addr().String(), endpoint
	s, err := New(ctx, *options)
	if err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	var schedules sync.WaitGroup
	schedules.Go(func() { s.RunSchedules(ctx, tick) })
	defer schedules.Wait()
	defer s.Close()
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- server.Serve(ctx, listener, s, slog.New(slog.NewTextHandler(options.Log.Writer(), nil)))
	}()
	err = use(ctx, s)
	stop()
	return errors.Join(err, <-served)
}
