package task_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/task"
)

func (f *fixture) wantPause(got task.Task, least time.Duration) {
	f.t.Helper()
	if pause := got.DueTime.Time().Sub(f.Now()); pause < least || pause > least+least/5 {
		f.t.Fatalf("the pause is %v, want %v and up to a fifth more", pause, least)
	}
}

func TestRetriesBackOffAndThenPark(t *testing.T) {
	f := withTask(t, fails(errOutage))
	f.engine.Retries = 5
	for i, minutes := range []int{1, 4, 16, 60, 60} {
		f.runDue()
		got := f.want(task.Pending, i+1, int64(i+1))
		f.wantPause(got, time.Duration(minutes)*time.Minute)
		f.wantAlerts(0)

		f.Pass(got.DueTime.Time().Sub(f.Now()) - time.Millisecond)
		f.runDue()
		f.Pass(time.Millisecond)
		// The schedule for new work leaves retries alone.
		f.must(f.Tick(t.Context(), task.New))
		f.want(task.Pending, i+1, int64(i+1))
	}
	f.settle()
	f.wantAlerts(1)
	want := task.Alert{Workflow: "billing", TaskID: "t", Cause: failure.Service, Reason: errOutage.Reason}
	if got := f.want(task.Parked, 6, 6); len(got.Errors) != 6 || f.Alerts()[0] != want || f.stops.Load() != 1 {
		t.Errorf("got %+v and %v, with its kind told %d times", got, f.Alerts(), f.stops.Load())
	}
}

func TestAPauseIsAtLeastWhatWasAskedFor(t *testing.T) {
	for class, attempts := range map[failure.Class]int{failure.Transient: 1, failure.Throttled: 0} {
		f := withTask(t, fails(&failure.Error{Class: class, Wait: 10 * time.Minute}))
		f.runDue()
		f.wantPause(f.want(task.Pending, attempts, 1), 10*time.Minute)
	}
}

func TestOtherErrorsParkAtOnceAndShowOnlyVouchedText(t *testing.T) {
	for _, test := range []struct {
		run    work
		cause  failure.Cause
		logged string
	}{
		{fails(errRefused), failure.Refused, errRefused.Reason},
		{fails(errors.New("account 42")), failure.Internal, "account 42"},
		{func(context.Context, *task.Run) error { panic("account 42") }, failure.Internal, "account 42"},
	} {
		f := withTask(t, test.run)
		f.settle()
		f.wantAlerts(1)
		got := f.want(task.Parked, 1, 1)
		last := got.LastError()
		if last.Cause != test.cause || strings.Contains(last.Reason, "42") ||
			!strings.Contains(f.Log.String(), test.logged) {
			t.Errorf("got %+v, and the log\n%s", last, f.Log)
		}
	}
}

func TestThrottlingSpendsNoAttemptForADay(t *testing.T) {
	f := withTask(t, fails(errThrottled))
	for hour := range int64(24) {
		f.runDue()
		if got := f.want(task.Pending, 0, hour+1); len(got.Errors) != 1 {
			t.Fatalf("the waits fill the record: %v", got.Errors)
		}
		f.Pass(time.Hour)
	}
	f.wantAlerts(0)
	f.runDue()
	f.want(task.Parked, 1, 25)
	f.wantAlerts(1)
}

func TestAThrottledGroupRestsAndHoldsUpNoOther(t *testing.T) {
	f := start(t, func(_ context.Context, run *task.Run) error {
		if run.Tenant == "busy" {
			return errThrottled
		}
		return nil
	})
	for i := range 100 {
		f.add(task.Spec{Tenant: "busy", Group: "shop", ID: fmt.Sprint(i)})
	}
	f.Pass(time.Second)
	f.add(task.Spec{Group: "shop", ID: "t"})
	f.must(f.Tick(t.Context(), task.New))
	if runs := f.runs.Load(); runs > 10 {
		t.Errorf("%d tasks were tried", runs)
	}
	f.want(task.Done, 0, f.runs.Load())
}

func TestAnAlertSurvivesACrashAtAnyCall(t *testing.T) {
	for moment := 1; ; moment++ {
		f := withTask(t, fails(errRefused))
		killed := f.KillAt(moment)
		f.must(f.Tick(t.Context(), task.New))
		f.Intercept(nil)
		f.settle()
		f.want(task.Parked, 1, f.runs.Load())
		if len(f.Alerts()) == 0 || f.stops.Load() == 0 {
			t.Fatalf("killed at %d: %d alerts, and the kind was told %d times", moment, len(f.Alerts()), f.stops.Load())
		}
		if !killed() {
			return
		}
	}
}

func TestAKindIsToldOfAStopAfterAnyOutage(t *testing.T) {
	f := withTask(t, fails(errRefused))
	f.stopped = func(context.Context, *task.Run) error {
		if f.Now().Before(workflowtest.Began.Add(24 * time.Hour)) {
			return errOutage
		}
		return nil
	}
	f.settle()
	f.wantAlerts(1)
	if stops, faults := int(f.stops.Load()), len(f.Faults()); stops != faults+1 || stops > 30 {
		t.Errorf("the kind was told %d times, of which %d failed", stops, faults)
	}
}

func TestAKindThatCannotBeToldIsGivenUp(t *testing.T) {
	f := withTask(t, fails(errRefused))
	f.stopped = fails(errors.New("a bug"))
	f.settle()
	f.want(task.Parked, 1, 1)
	f.wantAlerts(1)
	if len(f.Faults()) != 10 {
		t.Errorf("got the faults %v, want 10", f.Faults())
	}
}

func TestATaskCanBeginParked(t *testing.T) {
	f := start(t, fails(nil))
	f.add(task.Spec{ID: "t", Failed: errRefused})
	f.settle()
	f.want(task.Parked, 0, 0)
	f.wantAlerts(1)
}
