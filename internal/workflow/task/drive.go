package task

import (
	"context"
	"encoding/json/v2"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// Invoker calls a workflow's function directly.
type Invoker func(ctx context.Context, payload []byte) ([]byte, error)

// Drive stands in for one execution of the state machine where there is no
// Step Functions. It retries no step.
func Drive(ctx context.Context, invoke Invoker, round Round) error {
	for {
		if err := invoke.call(ctx, round, &round); err != nil || len(round.Lanes) == 0 {
			return err
		}
		round.Unfinished = make([]bool, len(round.Lanes))
		var lanes errgroup.Group
		for i, lane := range round.Lanes {
			lanes.Go(func() error {
				return invoke.call(ctx, WorkRequest{workflowapi.WorkAction, round.Queue, lane}, &round.Unfinished[i])
			})
		}
		if err := lanes.Wait(); err != nil {
			return err
		}
	}
}

func (invoke Invoker) call(ctx context.Context, input, output any) error {
	payload, err := json.Marshal(input)
	if err == nil {
		payload, err = invoke(ctx, payload)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(payload, output)
}
