package task_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/task"
)

func killAtTheGenerator(f *fixture) {
	f.run = func(ctx context.Context, _ *task.Run) error {
		_, err := f.Generator(ctx, nil)
		return err
	}
	f.Intercept(func(_ context.Context, call workflowtest.Call) error {
		if call.Operation == workflowtest.Invoke {
			return workflowtest.ErrKilled
		}
		return nil
	})
}

func TestALeaseHoldsUntilItLapses(t *testing.T) {
	f := withTask(t, nil)
	killAtTheGenerator(f)
	f.runDue()
	f.run = fails(nil)
	f.Pass(task.Lease - time.Millisecond)
	f.runDue()
	f.want(task.Running, 0, 1)
	f.Pass(time.Millisecond)
	f.runDue()
	f.want(task.Done, 0, 2)
}

func TestAStaleIndexDoesNotBreakALease(t *testing.T) {
	f := withTask(t, nil)
	round, err := f.engine.Scan(t.Context(), task.FirstRound(task.New, time.Minute))
	f.must(err)
	workLane := func(ctx context.Context) error {
		_, err := f.engine.Work(ctx, task.WorkRequest{Queue: task.New, Lane: round.Lanes[0]})
		return err
	}
	f.Table.Lag = 1000
	f.run = func(ctx context.Context, run *task.Run) error {
		if run.Epoch > 1 {
			return nil
		}
		return workLane(ctx)
	}
	f.must(workLane(t.Context()))
	f.want(task.Done, 0, 1)
}

func TestATaskThatKillsItsWorkersIsParked(t *testing.T) {
	f := withTask(t, nil)
	killAtTheGenerator(f)
	f.settle()
	f.wantAlerts(1)
	if got := f.want(task.Parked, 0, 10); got.LastError().Cause != failure.Crash {
		t.Errorf("got %+v", got)
	}
}

func TestAWorkerWhoseLeaseHasPassedOnCannotCommit(t *testing.T) {
	for name, wake := range map[string]work{
		"success": fails(nil),
		"failure": fails(errRefused),
		"checkpoint": func(ctx context.Context, run *task.Run) error {
			err := run.Commit(ctx, "stale")
			if err == nil {
				t.Error("the checkpoint was accepted")
			}
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := withTask(t, nil)
			f.run = func(ctx context.Context, run *task.Run) error {
				if run.Epoch > 1 {
					return errOutage
				}
				f.Pass(task.Lease)
				if err := f.Tick(t.Context(), task.New); err != nil {
					t.Error(err)
				}
				return wake(ctx, run)
			}
			f.runDue()
			f.wantAlerts(0)
			got := f.want(task.Pending, 1, 2)
			if got.Checkpoint != nil || got.LastError().Reason != errOutage.Reason || len(f.Faults()) > 0 {
				t.Errorf("got %+v, and the faults %v", got, f.Faults())
			}
		})
	}
}

func TestOverlappingTicksRunEachTaskOnce(t *testing.T) {
	f := withTask(t, fails(nil))
	f.Table.Lag = 50
	for i := 1; i < 500; i++ {
		f.add(task.Spec{ID: fmt.Sprint(i)})
	}
	var ticks sync.WaitGroup
	for range 4 {
		ticks.Go(func() {
			if err := f.Tick(t.Context(), task.New); err != nil {
				t.Error(err)
			}
		})
	}
	ticks.Wait()
	f.settle()
	f.want(task.Done, 0, 500)
}

func TestACheckpointOutlivesItsWorker(t *testing.T) {
	f := withTask(t, nil)
	killAtTheGenerator(f)
	die := f.run
	var resumed []string
	f.run = func(ctx context.Context, run *task.Run) error {
		step, err := task.Read[int](run.Checkpoint)
		resumed = append(resumed, fmt.Sprint(step))
		if err != nil || step == 12 {
			return err
		}
		if err := run.Commit(ctx, step+1); err != nil {
			return err
		}
		return die(ctx, run)
	}
	f.settle()
	// Workers that each make progress do not count toward parking.
	f.want(task.Done, 0, 13)
	if got := strings.Join(resumed, " "); got != "0 1 2 3 4 5 6 7 8 9 10 11 12" {
		t.Errorf("the workers began at %s", got)
	}
}
