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

const (
	scanWorkers = 16
	laneWorkers = 4
	// maxRounds keeps an execution's history far below Step Functions' 25,000 events.
	maxRounds = 100
)

// Round is the state of an execution, which repeats a scan and then the work of
// the lanes that it names, until it names none. A schedule gives the first three fields.
type Round struct {
	Action string `json:"action"`
	Queue  Queue  `json:"queue"`
	// Seconds is how long new rounds begin: until the next tick takes over.
	Seconds int `json:"seconds"`

	Number int             `json:"round"`
	Until  rowstore.Millis `json:"until"`
	// Backlog means that the scan ran out of time.
	Backlog bool  `json:"backlog"`
	Lanes   []int `json:"lanes"`
	// Unfinished holds the result of each lane's work.
	Unfinished []bool `json:"unfinished"`
}

// WorkRequest asks for the work of one lane.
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

// Scan turns what is due into tasks, and begins the next round.
func (e *Engine) Scan(ctx context.Context, round Round) (Round, error) {
	if err := round.Queue.check(); err != nil {
		return round, err
	}
	unfinished := round.Backlog || slices.Contains(round.Unfinished, true)
	round.Number, round.Backlog, round.Lanes, round.Unfinished = round.Number+1, false, nil, nil
	if round.Number == 1 {
		round.Until = e.Time().Add(time.Duration(round.Seconds) * time.Second)
	} else if !unfinished || e.Time() > round.Until || round.Number > maxRounds {
		return round, nil
	}

	if round.Queue == New {
		due := rowstore.Due(ctx, e.Table, e.Source.Queue, e.Time().Add(-e.Source.Delay))
		var err error
		round.Backlog, err = e.each(ctx, due, scanWorkers, time.Now().Add(timeBox), func(entry rowstore.Entry) error {
			return e.Source.Take(ctx, entry.Key)
		})
		if err != nil {
			return round, err
		}
	}
	e.awaitIndex()
	for lane := range Lanes {
		if due, err := rowstore.AnyDue(ctx, e.Table, laneName(e.Workflow, round.Queue, lane), e.Time()); err != nil {
			return round, err
		} else if due {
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
	boxEnd := time.Now().Add(timeBox)
	// resting holds the groups that were throttled, whose other tasks are left unread.
	var resting sync.Map
	for {
		var ran atomic.Bool
		due := rowstore.Due(ctx, e.Table, laneName(e.Workflow, request.Queue, request.Lane), e.Time())
		unfinished, err = e.each(ctx, due, laneWorkers, boxEnd, func(entry rowstore.Entry) error {
			label := parseLabel(entry.Label)
			group := [2]string{label.Tenant, label.Group}
			if _, rests := resting.Load(group); rests {
				return nil
			}
			run, err := e.lease(ctx, entry.Key, boxEnd)
			if err != nil || run == nil {
				return err
			}
			ran.Store(true)
			throttled, err := run.carryOut(ctx)
			if throttled && label.Group != "" {
				resting.Store(group, true)
			}
			return err
		})
		if err != nil || unfinished || !ran.Load() && !e.awaitIndex() {
			return unfinished, err
		}
	}
}

// awaitIndex lets the index show the tasks that were just queued, which would
// otherwise wait for the next tick. It reports whether there were any.
func (e *Engine) awaitIndex() bool {
	if e.IndexLag == 0 || !e.unindexed.Swap(false) {
		return false
	}
	time.Sleep(e.IndexLag)
	return true
}

// each handles entries side by side until boxEnd. One that fails stays in its
// queue, and holds up no other.
func (e *Engine) each(ctx context.Context, entries iter.Seq2[rowstore.Entry, error], workers int, boxEnd time.Time, handle func(rowstore.Entry) error) (unfinished bool, _ error) {
	var group errgroup.Group
	group.SetLimit(workers)
	defer group.Wait() //nolint:errcheck // no worker returns an error
	for entry, err := range entries {
		if err != nil {
			return false, err
		}
		if time.Now().After(boxEnd) {
			return true, nil
		}
		group.Go(func() error {
			// Waiting for a free worker may have used up the time.
			if !time.Now().After(boxEnd) {
				if err := handle(entry); err != nil {
					e.OnFault(ctx, err)
				}
			}
			return nil
		})
	}
	return time.Now().After(boxEnd), ctx.Err()
}
