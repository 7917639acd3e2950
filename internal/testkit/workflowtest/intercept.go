package workflowtest

import (
	"context"
	"errors"
	"net/http/httptrace"
	"sync/atomic"

	"github.com/codegen/codegen/internal/workflow/numbering"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// ErrKilled is what an interceptor returns to kill the worker, and what the
// worker's step then ends with.
var ErrKilled = errors.New("the worker was killed")

// The values of Call.Operation for calls that do not go to the table. Calls to
// the table have DynamoDB's names, such as PutItem.
const (
	// Invoke calls the generator.
	Invoke = "Invoke"
	// Send is an HTTP request, to a webhook or a shop.
	Send = "Send"
)

// Call describes a call that a workflow makes. The interceptor sees each call
// twice: before it takes effect, and after, with Applied set.
type Call struct {
	Operation string
	Applied   bool
	// Item is set for a call to the table. Only a PutItem has more than the Key.
	Item rowstore.Item
	// Payload is that of an Invoke.
	Payload []byte
}

// Intercept passes every later call to decide, from many goroutines, until it is
// called again. Nil turns interception off. What decide can do:
//   - Block, to stall the call.
//   - Return [ErrKilled], to kill the invocation that made the call. Nothing more
//     that it does has any effect, and it keeps its leases.
//   - Return another error, to fail the call, or lose its reply if it has been
//     applied. This is ignored for a Send.
func (r *Rig) Intercept(decide func(context.Context, Call) error) { r.intercept.Store(&decide) }

// KillAt kills the worker that makes the nth interception from now, counted from 1.
// The function that it returns reports whether that has happened.
func (r *Rig) KillAt(n int) (killed func() bool) {
	var moments atomic.Int64
	r.Intercept(func(context.Context, Call) error {
		if moments.Add(1) == int64(n) {
			return ErrKilled
		}
		return nil
	})
	return func() bool { return moments.Load() >= int64(n) }
}

// killedKey is the context key of a worker's killed flag. A kill sets the flag and
// does not cancel the context. If it did, a request that was already sent could
// reach its server after the test had moved the clock.
type killedKey struct{}

func isKilled(ctx context.Context) bool {
	killed, inWorker := ctx.Value(killedKey{}).(*atomic.Bool)
	return inWorker && killed.Load()
}

// asWorker runs one invocation.
func (r *Rig) asWorker(ctx context.Context, invoke func(context.Context) ([]byte, error)) ([]byte, error) {
	killable := context.WithValue(ctx, killedKey{}, new(atomic.Bool))
	result, err := invoke(httptrace.WithClientTrace(killable, &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) {
			if errors.Is(r.runInterceptor(killable, Call{Operation: Send}), ErrKilled) {
				got.Conn.Close()
			}
		},
		GotFirstResponseByte: func() { _ = r.runInterceptor(killable, Call{Operation: Send, Applied: true}) },
	}))
	if isKilled(killable) {
		return nil, ErrKilled
	}
	return result, err
}

func (r *Rig) runInterceptor(ctx context.Context, call Call) (err error) {
	if decide := r.intercept.Load(); decide != nil && *decide != nil && !isKilled(ctx) {
		err = (*decide)(ctx, call)
	}
	if killed, killable := ctx.Value(killedKey{}).(*atomic.Bool); killable && errors.Is(err, ErrKilled) {
		r.events.Add(1)
		killed.Store(true)
	}
	if isKilled(ctx) {
		return ErrKilled
	}
	return err
}

func (r *Rig) around(ctx context.Context, call Call, apply func() error) error {
	if err := r.runInterceptor(ctx, call); err != nil {
		return err
	}
	outcome := apply()
	call.Applied = true
	if err := r.runInterceptor(ctx, call); err != nil {
		return err
	}
	return outcome
}

func (r *Rig) watchTable(ctx context.Context, operation string, item rowstore.Item, apply func() error) error {
	if operation == "PutItem" || operation == "DeleteItem" {
		r.events.Add(1)
	}
	return r.around(ctx, Call{Operation: operation, Item: item}, apply)
}

func (r *Rig) watchGenerator(invoke numbering.Generator) numbering.Generator {
	return func(ctx context.Context, payload []byte) (result []byte, _ error) {
		err := r.around(ctx, Call{Operation: Invoke, Payload: payload}, func() (err error) {
			// The generator is another process, which outlives a killed caller.
			result, err = invoke(context.Background(), payload)
			return err
		})
		return result, err
	}
}
