package task_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/internal/testkit/memrows"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

func TestAnIdIsQueuedOnce(t *testing.T) {
	f := withTask(t, fails(nil))
	f.engine.KeepDays = 2
	f.add(task.Spec{ID: "brief"})
	f.settle()
	if added, err := f.engine.Add(t.Context(), task.Spec{ID: "t", Kind: "job"}); added || err != nil {
		t.Errorf("a second add gave %v, %v", added, err)
	}
	f.settle()
	f.want(task.Done, 0, 2)
	for _, item := range f.Table.All() {
		var want time.Time
		if strings.HasSuffix(item.Key.Partition, "brief") {
			want = f.Now().AddDate(0, 0, 2)
		}
		if !item.Expires.Equal(want) {
			t.Errorf("%v expires at %v, want %v", item.Key, item.Expires, want)
		}
	}
}

func TestChildrenOfAGroupRunInTheSameStep(t *testing.T) {
	f := start(t, func(ctx context.Context, run *task.Run) error {
		if run.Parent != "" {
			return nil
		}
		return run.Spawn(ctx, task.Spec{ID: "t", Kind: "job"})
	})
	f.add(task.Spec{ID: "parent", Group: "shop"})
	f.must(f.Tick(t.Context(), task.New))
	if got := f.want(task.Done, 0, 2); got.Parent != "parent" || got.Group != "shop" {
		t.Errorf("got %+v", got)
	}
}

type waiting struct{ Taken bool }

func (w *waiting) Place() rowstore.Place {
	if w.Taken {
		return rowstore.Place{}
	}
	return rowstore.Place{Queue: "source"}
}

func TestSlowWorkIsSpreadOverStepsUntilTheNextTick(t *testing.T) {
	const sources = 500
	f := start(t, func(_ context.Context, run *task.Run) error {
		if run.Checkpoint != nil {
			return nil
		}
		for !run.OutOfTime() && run.ID == "0" {
			time.Sleep(time.Second)
		}
		time.Sleep(5 * time.Second)
		if err := run.SetCheckpoint(1); err != nil {
			return err
		}
		return task.ErrUnfinished
	})
	synctest.Test(t, func(t *testing.T) {
		table := &memrows.Table{}
		f.Host.Table, f.Host.Now = table, time.Now
		f.engine.Source.Take = func(ctx context.Context, key rowstore.Key) error {
			time.Sleep(time.Second)
			if _, err := f.engine.Add(ctx, task.Spec{ID: key.Sort, Kind: "job"}); err != nil {
				return err
			}
			return rowstore.New[waiting](table, key).Update(ctx, func(w *waiting) (bool, error) {
				w.Taken = true
				return true, nil
			})
		}
		for i := range sources {
			key := rowstore.Key{Partition: "source", Sort: fmt.Sprint(i)}
			f.must(rowstore.New[waiting](table, key).Save(t.Context()))
		}
		step := func(ctx context.Context, payload []byte) ([]byte, error) {
			defer func(began time.Time) {
				if took := time.Since(began); took > task.StepTimeout-task.AttemptTimeout {
					t.Errorf("%s took %v", payload, took)
				}
			}(time.Now())
			return f.Step(ctx, payload)
		}

		f.must(task.Drive(t.Context(), step, task.FirstRound(task.New, time.Second)))
		if runs := f.runs.Load(); runs == 0 || runs >= sources {
			t.Errorf("an execution that was soon out of time made %d runs", runs)
		}
		f.must(task.Drive(t.Context(), step, task.FirstRound(task.New, time.Hour)))
		if runs := f.runs.Load(); runs != 2*sources {
			t.Errorf("got %d runs, want two of each task", runs)
		}
	})
}

func TestABadStepIsRefused(t *testing.T) {
	f := start(t, nil)
	for payload, mention := range map[string]string{
		`{}`:                "takes scan",
		`{"action":"scan"}`: "queue is",
		`{"action":"scan","queue":"new","lane":1}`:  "unknown field",
		`{"action":"work","queue":"old"}`:           "queue is",
		`{"action":"work","queue":"new","lane":8}`:  "lane is 8",
		`{"action":"work","queue":"new","lane":-1}`: "lane is -1",
	} {
		if _, err := f.Step(t.Context(), []byte(payload)); err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("%s gave %v, want %q", payload, err, mention)
		}
	}
}
