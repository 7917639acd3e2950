package task_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

var (
	errOutage    = failure.Transient.Errorf(failure.Service, "it is down")
	errRefused   = failure.Permanent.Errorf(failure.Refused, "it said no")
	errThrottled = failure.Throttled.Errorf(failure.RateLimit, "it is busy")
)

type work = func(context.Context, *task.Run) error

func fails(err error) work { return func(context.Context, *task.Run) error { return err } }

// fixture is an engine with one kind of task, and three retries.
type fixture struct {
	*workflowtest.Rig
	*workflowtest.Function
	t      *testing.T
	engine *task.Engine

	run, stopped work
	runs, stops  atomic.Int64
}

func start(t *testing.T, run work) *fixture {
	f := &fixture{Rig: workflowtest.Start(t), t: t, run: run, stopped: fails(nil)}
	f.engine = &task.Engine{
		Host: f.Host, Workflow: string(workflowapi.Billing), Retries: 3,
		Source: task.Source{Queue: "source", Take: func(context.Context, rowstore.Key) error { return nil }},
		Kinds: map[string]task.Kind{"job": {
			Run:     func(ctx context.Context, run *task.Run) error { f.runs.Add(1); return f.run(ctx, run) },
			Stopped: func(ctx context.Context, run *task.Run) error { f.stops.Add(1); return f.stopped(ctx, run) },
		}},
	}
	var err error
	f.Function, err = f.DeployTasks(f.engine)
	f.must(err)
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) add(spec task.Spec) {
	f.t.Helper()
	spec.Kind = "job"
	_, err := f.engine.Add(f.t.Context(), spec)
	f.must(err)
}

// withTask returns a fixture that has the task t.
func withTask(t *testing.T, run work) *fixture {
	f := start(t, run)
	f.add(task.Spec{ID: "t"})
	return f
}

func (f *fixture) runDue() { f.t.Helper(); f.must(f.RunDue(f.t.Context())) }

func (f *fixture) settle() { f.t.Helper(); f.must(f.Settle(f.t.Context())) }

// want checks the task t, and how often any task has run.
func (f *fixture) want(state task.State, attempts int, runs int64) task.Task {
	f.t.Helper()
	target := workflowapi.Billing.GetTaskPath() + "?id=t"
	got, err := workflowtest.Ask[task.Task](f.t.Context(), f.Function, "", target, nil)
	if err != nil || got.State != state || got.Attempts != attempts || f.runs.Load() != runs {
		f.t.Fatalf("got %+v (%v) after %d runs; want it %s with %d attempts, after %d runs",
			got, err, f.runs.Load(), state, attempts, runs)
	}
	return got
}

func (f *fixture) wantAlerts(count int) {
	f.t.Helper()
	if alerts := f.Alerts(); len(alerts) != count {
		f.t.Fatalf("got the alerts %v, want %d", alerts, count)
	}
}
