package stack

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/template-local/internal/assembly"
)

// RunSchedules starts each schedule now, and then at its own rate, or every tick
// if that is not 0. It returns when ctx is done and the steps under way have ended.
func (s *Stack) RunSchedules(ctx context.Context, tick time.Duration) {
	var running sync.WaitGroup
	for _, schedule := range s.schedules {
		running.Go(func() {
			ticker := time.NewTicker(cmp.Or(tick, schedule.Every))
			defer ticker.Stop()
			// One execution at a time keeps a fast tick within the pool.
			for ctx.Err() == nil {
				if err := s.execute(ctx, schedule); err != nil && ctx.Err() == nil {
					s.log.Printf("schedule: an execution of %s failed: %v", schedule.Function, err)
				}
				select {
				case <-ticker.C:
				case <-ctx.Done():
				}
			}
		})
	}
	running.Wait()
}

func (s *Stack) execute(ctx context.Context, schedule assembly.Schedule) error {
	var first task.Round
	if err := json.Unmarshal([]byte(schedule.Input), &first); err != nil {
		return err
	}
	return task.Drive(ctx, s.functions[schedule.Function].pool.Invoke, first)
}
