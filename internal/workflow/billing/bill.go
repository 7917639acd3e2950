package billing

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/pkg/codegen"
)

// checkCacheTime is how long a number request that the generator accepted is
// trusted without asking again.
const checkCacheTime = 5 * time.Second

var errTakenOver = failure.Transient.Errorf(failure.Crash, "another worker has taken the order over")

// attempt is one run of an order's task.
type attempt struct {
	*Service
	run   *task.Run
	order *rowstore.Row[storedOrder]
}

func (s *Service) newAttempt(ctx context.Context, run *task.Run) (*attempt, error) {
	id, err := task.Read[OrderID](run.Settings)
	if err != nil {
		return nil, err
	}
	row, err := rowstore.Get[storedOrder](ctx, s.Table, id.key(run.Tenant))
	return &attempt{s, run, row}, err
}

// bill is the work of an order's task. It makes the documents, and stores the
// outcome in the order's status.
func (s *Service) bill(ctx context.Context, run *task.Run) error {
	attempt, err := s.newAttempt(ctx, run)
	if err != nil || attempt.order.Value.FeeStatus == Succeeded {
		return err
	}
	outcome := attempt.makeDocuments(ctx)
	status, reason := Succeeded, ""
	if outcome != nil {
		failed := failure.Of(outcome)
		if failed.Class == failure.Throttled {
			return outcome
		}
		status, reason = Failed, failed.Reason
	}
	err = attempt.order.Update(ctx, func(order *storedOrder) (bool, error) {
		return order.setStatus(run.Epoch, status, reason, s.Time()), nil
	})
	return cmp.Or(outcome, err)
}

func (a *attempt) makeDocuments(ctx context.Context) error {
	order := &a.order.Value
	if err := a.run.SetCheckpoint(progress{order.Revision}); err != nil {
		return err
	}
	plan, err := findPlan(ctx, a.Table, order.Tenant, order.OrderType)
	if errors.Is(err, codegen.ErrNotFound) {
		return failure.Permanent.Errorf(failure.Settings, "%v", err)
	}
	if err != nil {
		return err
	}
	if err := a.freeze(ctx, plan); err != nil {
		return err
	}

	// Take the numbers one by one, in the plan's order. Deliver in parallel, so that
	// a slow delivery does not delay the others.
	outcomes := make([]error, len(order.Drafts))
	var deliveries sync.WaitGroup
	for i, draft := range order.Drafts {
		var row *documentRow
		row, outcomes[i] = a.numberDocument(ctx, draft, plan.Webhook != nil)
		if outcomes[i] == nil && row.Value.Status != DocumentSucceeded {
			deliveries.Go(func() { outcomes[i] = a.deliver(ctx, row, plan.Webhook) })
		}
	}
	deliveries.Wait()
	return combineFailures(order.Drafts, outcomes)
}

// freeze works out and checks all of the order's documents, and stores them in its
// row. The order's data is in the same row, so a change to it lands either before
// the freeze, and is billed, or after, and is not.
func (a *attempt) freeze(ctx context.Context, plan *storedPlan) error {
	return a.order.Update(ctx, func(order *storedOrder) (bool, error) {
		if order.frozen() {
			return false, nil
		}
		if err := a.run.SetCheckpoint(progress{order.Revision}); err != nil {
			return false, err
		}
		pricer, err := a.pricerOf(plan)
		if err != nil {
			return false, err
		}
		drafts, err := a.validDrafts(ctx, order.Tenant, pricer, order.Data)
		if err != nil {
			return false, err
		}
		if !order.setStatus(a.run.Epoch, Generating, "", a.Time()) {
			return false, errTakenOver
		}
		order.Drafts, order.BilledRevision = drafts, order.Revision
		return true, nil
	})
}

func (s *Service) pricerOf(plan *storedPlan) (*pricer, error) {
	if pricer, found := s.pricers.Get(plan.SaveID); found {
		return pricer, nil
	}
	pricer, err := newPricer(plan.Fees)
	if err == nil {
		s.pricers.Add(plan.SaveID, pricer)
	}
	return pricer, err
}

// validDrafts works out an order's documents, and has the generator check each.
func (s *Service) validDrafts(
	ctx context.Context, tenant string, pricer *pricer, data jsontext.Value,
) ([]Draft, error) {
	drafts, err := pricer.drafts(data)
	if err != nil {
		return nil, err
	}
	for _, draft := range drafts {
		request := draft.request()
		name := fmt.Sprintf("%q %q", tenant, request)
		if until, found := s.checkedUntil.Get(name); found && s.Now().Before(until) {
			continue
		}
		if err := s.generator.Check(ctx, tenant, request); err != nil {
			return nil, failure.Of(err).Within(draft.FeeType)
		}
		s.checkedUntil.Add(name, s.Now().Add(checkCacheTime))
	}
	return drafts, nil
}

// combineFailures merges the documents' failures into one, or returns nil. If they
// are of different classes, the result is transient: the task is then neither parked
// while one document could still succeed, nor left waiting while another never can.
func combineFailures(drafts []Draft, outcomes []error) error {
	var combined *failure.Error
	var reasons []string
	for i, outcome := range outcomes {
		if outcome == nil {
			continue
		}
		failed := failure.Of(outcome).Within(drafts[i].FeeType)
		reasons = append(reasons, failed.Reason)
		if combined == nil {
			combined = failed
		} else if failed.Class != combined.Class {
			combined.Class = failure.Transient
		}
		combined.Wait = max(combined.Wait, failed.Wait)
	}
	if combined == nil {
		return nil
	}
	combined.Reason = strings.Join(reasons, "; ")
	return combined
}

// markStopped updates the order and its documents once the task is parked or closed.
func (s *Service) markStopped(ctx context.Context, run *task.Run) error {
	attempt, err := s.newAttempt(ctx, run)
	if err != nil {
		return err
	}
	tried, err := task.Read[progress](run.Checkpoint)
	if err != nil {
		return err
	}
	err = attempt.order.Update(ctx, func(order *storedOrder) (bool, error) {
		// If the data changed after the task last read it, let the next scan restart the task.
		corrected := tried.Revision > 0 && order.Revision > max(tried.Revision, order.ResumedRevision)
		if corrected && !order.frozen() && run.State == task.Parked {
			return order.setStatus(run.Epoch, NotGenerated, "", s.Time()), nil
		}
		return order.setStatus(run.Epoch, Failed, run.LastError().Reason, s.Time()), nil
	})
	for _, draft := range attempt.order.Value.Drafts {
		err = errors.Join(err, attempt.markDocumentStopped(ctx, draft))
	}
	return err
}
