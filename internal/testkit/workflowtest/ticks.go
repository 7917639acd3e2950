package workflowtest

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

// maxPasses turns work that never ends into an error.
const maxPasses = 2000

var errNeverIdle = errors.New("the workflow never comes to rest")

// Tick runs one execution of the state machine. A killed worker ends it, and is no error.
func (f *Function) Tick(ctx context.Context, queue task.Queue) error {
	if err := task.Drive(ctx, f.Step, task.FirstRound(queue, time.Minute)); !errors.Is(err, ErrKilled) {
		return err
	}
	return nil
}

// RunDue ticks both schedules until they find nothing to do. The clock stands still.
func (f *Function) RunDue(ctx context.Context) error {
	// Wait for two idle passes, since the first may only have let a lagging index catch up.
	for pass, idle := 0, 0; idle < 2; pass++ {
		if pass == maxPasses {
			return errNeverIdle
		}
		before := f.rig.events.Load()
		if err := errors.Join(f.Tick(ctx, task.New), f.Tick(ctx, task.Retries)); err != nil {
			return err
		}
		idle++
		if f.rig.events.Load() != before {
			idle = 0
		}
	}
	return nil
}

// Settle is RunDue, with the clock moved past leases and pauses until no task is queued.
func (f *Function) Settle(ctx context.Context) error {
	for range maxPasses {
		if err := f.RunDue(ctx); err != nil {
			return err
		}
		due, queued := f.rig.NextDue()
		if !queued {
			return nil
		}
		f.rig.Pass(max(due.Sub(f.rig.Now()), task.Lease))
	}
	return errNeverIdle
}

// NextDue returns when the first queued task is due, or its lease ends.
func (r *Rig) NextDue() (due time.Time, queued bool) {
	const timeDigits = 14
	for _, item := range r.Table.All() {
		if position := item.Positions[rowstore.Queues]; strings.HasPrefix(position.Name, "tasks#") {
			millis, _ := strconv.ParseInt(position.Rank[:timeDigits], 10, 64) // A rank begins with its time.
			if at := time.UnixMilli(millis); !queued || at.Before(due) {
				due, queued = at, true
			}
		}
	}
	return due, queued
}
