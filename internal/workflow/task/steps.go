package task

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// The time limits of a step. The lease is longer than the function's timeout,
// so Lambda ends a worker before its task can pass to another.
const (
	// stepBudget is how long a step keeps starting new work.
	stepBudget = 20 * time.Second
	// AttemptTimeout bounds one attempt at a task.
	AttemptTimeout = 40 * time.Second
	// StepTimeout is the timeout that a workflow's function needs.
	StepTimeout = stepBudget + AttemptTimeout + 15*time.Second
	// Lease is how long other workers leave a task alone once one has taken it.
	Lease = StepTimeout + 15*time.Second
)

const (
	scanWorkers = 16
	laneWorkers = 4
	// maxRounds keeps an execution's history far below Step Functions' 25,000 events.
	maxRounds = 100
)

// Round is the state of one execution of the state machine. Each round is a scan,
// and then one work step for each lane that the scan names. The execution ends
// when a scan names none. The schedule supplies the first three fields.
type Round struct {
	Action string `json:"action"`
	Queue  Queue  `json:"queue"`
	// Seconds is how long new rounds may start. After that the next tick takes over.
	Seconds int `json:"seconds"`

	Number int             `json:"round"`
	Until  rowstore.Millis `json:"until"`
	// Backlog means that the scan ran out of time.
	Backlog bool  `json:"backlog"`
	Lanes   []int `json:"lanes"`
	// Unfinished says, for each of Lanes, whether its work step ran out of time.
	Unfinished []bool `json:"unfinished"`
}

// WorkRequest is the input of a work step, which runs the due tasks of one lane.
type WorkRequest struct {
	Action string `json:"action"`
	Queue  Queue  `json:"queue"`
	Lane   int    `json:"lane"`
}

// FirstRound is the input of an execution.
func FirstRound(queue Queue, every time.Duration) Round {
	return Round{Action: workflowapi.ScanAction, Queue: queue, Seconds: int(every.Seconds())}
}

func (q Queue) check() error {
	if q != New && q != Retries {
		return validate.Errorf("queue is %.32q; it must be %s or %s", q, New, Retries)
	}
	return nil
}

// Scan turns the source's due rows into tasks, and returns the next round with
// the lanes that have tasks due.
func (e *Engine) Scan(ctx context.Context, round Round) (Round, error) {
	if err := round.Queue.check(); err != nil {
		return round, err
	}
	unfinished := round.Backlog || slices.Contains(round.Unfinished, true)
	round.Number++
	round.Backlog, round.Lanes, round.Unfinished = false, nil, nil
	if round.Number == 1 {
		round.Until = e.Time().Add(time.Duration(round.Seconds) * time.Second)
	} else if !unfinished || e.Time() > round.Until || round.Number > maxRounds {
		return round, nil
	}

	if round.Queue == New {
		due := rowstore.Due(ctx, e.Table, e.Source.Queue, e.Time().Add(-e.Source.Delay))
		var err error
		take := func(entry rowstore.Entry) error { return e.Source.Take(ctx, entry.Key) }
		round.Backlog, err = e.handleUntil(ctx, time.Now().Add(stepBudget), due, scanWorkers, take)
		if err != nil {
			return round, err
		}
	}
	e.awaitIndex()
	for lane := range Lanes {
		due, err := rowstore.AnyDue(ctx, e.Table, laneName(e.Workflow, round.Queue, lane), e.Time())
		if err != nil {
			return round, err
		}
		if due {
			round.Lanes = append(round.Lanes, lane)
		}
	}
	return round, nil
}

// Work runs a lane's due tasks, and those that they add. It reports whether its
// time ran out first.
func (e *Engine) Work(ctx context.Context, request WorkRequest) (unfinished bool, err error) {
	if err := request.Queue.check(); err != nil {
		return false, err
	}
	if request.Lane < 0 || request.Lane >= Lanes {
		return false, validate.Errorf("lane is %d; it must be from 0 to %d", request.Lane, Lanes-1)
	}
	stepEnd := time.Now().Add(stepBudget)
	// Once one task of a group is throttled, the step skips the rest of the group.
	var throttledGroups sync.Map
	for {
		var ran atomic.Bool
		due := rowstore.Due(ctx, e.Table, laneName(e.Workflow, request.Queue, request.Lane), e.Time())
		unfinished, err = e.handleUntil(ctx, stepEnd, due, laneWorkers, func(entry rowstore.Entry) error {
			label := parseLabel(entry.Label)
			group := [2]string{label.Tenant, label.Group}
			if _, skip := throttledGroups.Load(group); skip {
				return nil
			}
			run, err := e.lease(ctx, entry.Key, stepEnd)
			if err != nil || run == nil {
				return err
			}
			ran.Store(true)
			throttled, err := run.attempt(ctx)
			if throttled && label.Group != "" {
				throttledGroups.Store(group, true)
			}
			return err
		})
		if err != nil || unfinished {
			return unfinished, err
		}
		// The tasks that ran may have added others. Stop after a pass that ran none,
		// unless the index has yet to show some.
		if !ran.Load() && !e.awaitIndex() {
			return false, nil
		}
	}
}

// awaitIndex waits for the index to show tasks that were just queued, which would
// otherwise be left until the next tick. It reports whether it waited.
func (e *Engine) awaitIndex() bool {
	if e.IndexLag == 0 || !e.unindexed.Swap(false) {
		return false
	}
	time.Sleep(e.IndexLag)
	return true
}

// handleUntil handles entries in parallel, and starts none after stepEnd. If one
// fails, the error goes to OnFault and the entry stays queued for a later step.
func (e *Engine) handleUntil(
	ctx context.Context, stepEnd time.Time,
	entries iter.Seq2[rowstore.Entry, error], workers int, handle func(rowstore.Entry) error,
) (unfinished bool, _ error) {
	var group errgroup.Group
	group.SetLimit(workers)
	defer group.Wait() //nolint:errcheck // no worker returns an error
	for entry, err := range entries {
		if err != nil {
			return false, err
		}
		if time.Now().After(stepEnd) {
			return true, nil
		}
		group.Go(func() error {
			// Waiting for a free worker may have used up the time.
			if !time.Now().After(stepEnd) {
				if err := handle(entry); err != nil {
					e.OnFault(ctx, err)
				}
			}
			return nil
		})
	}
	return time.Now().After(stepEnd), ctx.Err()
}
