package task

import (
	"context"
	"encoding/json/v2"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// Invoker calls a workflow's function directly.
type Invoker func(ctx context.Context, payload []byte) ([]byte, error)

// Drive does what one execution of the state machine does, where there is no
// Step Functions. Unlike the state machine, it does not retry a failed step.
func Drive(ctx context.Context, invoke Invoker, round Round) error {
	for {
		var err error
		round, err = invoke.call[Round](ctx, round)
		if err != nil || len(round.Lanes) == 0 {
			return err
		}
		round.Unfinished = make([]bool, len(round.Lanes))
		var lanes errgroup.Group
		for i, lane := range round.Lanes {
			request := WorkRequest{Action: workflowapi.WorkAction, Queue: round.Queue, Lane: lane}
			lanes.Go(func() (err error) {
				round.Unfinished[i], err = invoke.call[bool](ctx, request)
				return err
			})
		}
		if err := lanes.Wait(); err != nil {
			return err
		}
	}
}

func (invoke Invoker) call[Output any](ctx context.Context, input any) (output Output, _ error) {
	payload, err := json.Marshal(input)
	if err != nil {
		return output, err
	}
	reply, err := invoke(ctx, payload)
	if err != nil {
		return output, err
	}
	err = json.Unmarshal(reply, &output)
	return output, err
}
