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

// The operations that are not the table's, which have DynamoDB's names.
const (
	// Invoke calls the generator.
	Invoke = "Invoke"
	// Send is an HTTP request, to a webhook or a shop.
	Send = "Send"
)

// Call is a moment in a call that a workflow makes. Each call is shown before
// it applies, and again after.
type Call struct {
	Operation string
	Applied   bool
	// Item is that of a call to the table. It has only a Key, but for PutItem.
	Item rowstore.Item
	// Payload is that of an Invoke.
	Payload []byte
}

// Intercept shows every further call to decide, from many goroutines; nil ends
// that. By blocking, decide stalls the call. By returning [ErrKilled] it kills
// the worker: the one invocation, of a step or a route, that made the call.
// Nothing more that it does has any effect, and it keeps its leases. Any other
// error fails the call, or loses its reply; for a Send it is ignored.
func (r *Rig) Intercept(decide func(context.Context, Call) error) { r.intercept.Store(&decide) }

// KillAt kills a worker at the nth moment from now, counted from 1. The
// function that it returns reports whether that moment has come.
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

// deathKey finds a worker's flag. A kill does not cancel the worker: a request that
// it had sent would then reach its server only after the test had moved the clock.
type deathKey struct{}

func isDead(ctx context.Context) bool {
	dead, inWorker := ctx.Value(deathKey{}).(*atomic.Bool)
	return inWorker && dead.Load()
}

// asWorker runs one invocation.
func (r *Rig) asWorker(ctx context.Context, invoke func(context.Context) ([]byte, error)) ([]byte, error) {
	killable := context.WithValue(ctx, deathKey{}, new(atomic.Bool))
	result, err := invoke(httptrace.WithClientTrace(killable, &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) {
			if errors.Is(r.show(killable, Call{Operation: Send}), ErrKilled) {
				got.Conn.Close()
			}
		},
		GotFirstResponseByte: func() { _ = r.show(killable, Call{Operation: Send, Applied: true}) },
	}))
	if isDead(killable) {
		return nil, ErrKilled
	}
	return result, err
}

func (r *Rig) show(ctx context.Context, call Call) (err error) {
	if decide := r.intercept.Load(); decide != nil && *decide != nil && !isDead(ctx) {
		err = (*decide)(ctx, call)
	}
	if dead, killable := ctx.Value(deathKey{}).(*atomic.Bool); killable && errors.Is(err, ErrKilled) {
		r.events.Add(1)
		dead.Store(true)
	}
	if isDead(ctx) {
		return ErrKilled
	}
	return err
}

func (r *Rig) around(ctx context.Context, call Call, apply func() error) error {
	if err := r.show(ctx, call); err != nil {
		return err
	}
	outcome := apply()
	call.Applied = true
	if err := r.show(ctx, call); err != nil {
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
