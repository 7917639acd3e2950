package main

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"time"
	"weak"

	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

// workload is what the benchmark must know of a workflow to measure it.
type workload struct {
	name string
	// deploy builds the workflow on a rig. Only its result may refer to the
	// workflow, so that dropping the result frees its memory.
	deploy func(*workflowtest.Rig) (*workflowtest.Function, error)
	// prepare submits the orders, which then wait for the next tick. strictRule already exists.
	prepare func(ctx context.Context, w *workflow, orders int) error
	// documents is how many numbers an order takes from strictRule.
	documents int
	budget    budget
}

// workflow is a deployed workload, with its orders waiting.
type workflow struct {
	*workflowtest.Rig
	function *workflowtest.Function
	// cleanup stops what prepare started.
	cleanup func()
	numbers int
}

// start keeps the rows and the generator's data in memory, unless table and store say where.
func (l workload) start(
	ctx context.Context, orders int, table rowstore.Table, store codegen.Store,
) (*workflow, error) {
	rig, err := workflowtest.New(store)
	if err != nil {
		return nil, err
	}
	everyRig = append(everyRig, weak.Make(rig))
	w := &workflow{Rig: rig, cleanup: func() {}, numbers: orders * l.documents}
	if table != nil {
		rig.Host.Table = table
	}
	if store == nil {
		err = rig.CreateRules(ctx, "", strictRule)
	}
	if err == nil {
		w.function, err = l.deploy(rig)
	}
	if err == nil {
		err = l.prepare(ctx, w, orders)
	}
	if err != nil {
		w.close()
	}
	return w, err
}

func (w *workflow) close() {
	w.cleanup()
	w.Close()
}

// finish runs executions of the state machine until one finds no work, which
// is not counted. It returns their state transitions.
func (w *workflow) finish(ctx context.Context) (transitions int, _ error) {
	for {
		counted, worked := 0, false
		err := task.Drive(ctx, func(ctx context.Context, payload []byte) ([]byte, error) {
			result, err := w.function.Step(ctx, payload)
			var round task.Round
			if json.Unmarshal(result, &round) == nil && round.Action == workflowapi.ScanAction {
				counted, worked = counted+statesOf(round), worked || len(round.Lanes) > 0
			}
			return result, err
		}, task.FirstRound(task.New, time.Hour))
		if err != nil || !worked {
			return transitions, err
		}
		transitions += counted
	}
}

// statesOf counts a round's states: Scan, Choice, and then either Done, or Map with a Work for each lane.
func statesOf(round task.Round) int { return 3 + len(round.Lanes) }

// check fails unless every order has its numbers, and nothing went wrong.
func (w *workflow) check(ctx context.Context) error {
	audit, err := w.Codes.Audit(ctx, strictRule.RuleCode, w.Now().Format("20060102"), "")
	if err == nil && (int(audit.Issued) != w.numbers || len(w.Alerts()) > 0) {
		err = fmt.Errorf("%d of %d numbers were issued, with the alerts %v", audit.Issued, w.numbers, w.Alerts())
	}
	return errors.Join(append(w.Faults(), err)...)
}
