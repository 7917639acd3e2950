package billing

import (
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

// checkLife is how long a request that passed its check is not checked again.
const checkLife = 5 * time.Second

var errTakenOver = failure.Transient.Errorf(failure.Crash, "another worker has taken the order over")

// attempt is one run of an order's task.
type attempt struct {
	*Service
	run   *task.Run
	order *rowstore.Row[order]
}

func (s *Service) begin(ctx context.Context, run *task.Run) (*attempt, error) {
	id, err := task.Read[OrderID](run.Settings)
	if err != nil {
		return nil, err
	}
	row, err := rowstore.Get[order](ctx, s.Table, id.key(run.Tenant))
	return &attempt{s, run, row}, err
}

func (s *Service) bill(ctx context.Context, run *task.Run) error {
	a, err := s.begin(ctx, run)
	if err != nil || a.order.Value.FeeStatus == Succeeded {
		return err
	}
	outcome := a.makeDocuments(ctx)
	status, reason := Succeeded, ""
	if outcome != nil {
		failed := failure.Of(outcome)
		if status, reason = Failed, failed.Reason; failed.Class == failure.Throttled {
			return outcome
		}
	}
	err = a.order.Update(ctx, func(o *order) (bool, error) { return o.setStatus(run.Epoch, status, reason, s.Time()), nil })
	if outcome != nil {
		return outcome
	}
	return err
}

func (a *attempt) makeDocuments(ctx context.Context) error {
	o := &a.order.Value
	if err := a.run.Note(progress{o.Revision}); err != nil {
		return err
	}
	plan, err := findPlan(ctx, a.Table, o.Tenant, o.OrderType)
	if errors.Is(err, codegen.ErrNotFound) {
		return failure.Permanent.Errorf(failure.Settings, "%v", err)
	} else if err != nil {
		return err
	}
	if err := a.freeze(ctx, plan); err != nil {
		return err
	}

	// Numbers are taken in the plan's order. A slow delivery holds up no other.
	outcomes := make([]error, len(o.Drafts))
	var deliveries sync.WaitGroup
	for i, draft := range o.Drafts {
		var row *rowstore.Row[document]
		row, outcomes[i] = a.number(ctx, draft, plan.Webhook != nil)
		if outcomes[i] == nil && row.Value.Status != DocumentSucceeded {
			deliveries.Go(func() { outcomes[i] = a.deliver(ctx, row, plan.Webhook) })
		}
	}
	deliveries.Wait()
	return combine(o.Drafts, outcomes)
}

// freeze fixes the order's documents, once all of them are known to be sound.
// It shares a write with the data, so a change comes either before it or after.
func (a *attempt) freeze(ctx context.Context, plan *storedPlan) error {
	return a.order.Update(ctx, func(o *order) (bool, error) {
		if o.frozen() {
			return false, nil
		}
		if err := a.run.Note(progress{o.Revision}); err != nil {
			return false, err
		}
		prices, err := a.pricerOf(plan)
		if err != nil {
			return false, err
		}
		drafts, err := a.validDrafts(ctx, o.Tenant, prices, o.Data)
		if err != nil {
			return false, err
		}
		if !o.setStatus(a.run.Epoch, Generating, "", a.Time()) {
			return false, errTakenOver
		}
		o.Drafts, o.BilledRevision = drafts, o.Revision
		return true, nil
	})
}

func (s *Service) pricerOf(plan *storedPlan) (*pricer, error) {
	if prices, compiled := s.pricers.Get(plan.SaveID); compiled {
		return prices, nil
	}
	prices, err := newPricer(plan.Fees)
	if err == nil {
		s.pricers.Add(plan.SaveID, prices)
	}
	return prices, err
}

// validDrafts works out an order's documents, and has the generator check each.
func (s *Service) validDrafts(ctx context.Context, tenant string, prices *pricer, data jsontext.Value) ([]Draft, error) {
	drafts, err := prices.drafts(data)
	if err != nil {
		return nil, err
	}
	for _, draft := range drafts {
		request := draft.request()
		name := fmt.Sprintf("%q %q", tenant, request)
		if until, passed := s.passed.Get(name); passed && s.Now().Before(until) {
			continue
		}
		if err := s.generator.Check(ctx, tenant, request); err != nil {
			return nil, failure.Of(err).Within(draft.FeeType)
		}
		s.passed.Add(name, s.Now().Add(checkLife))
	}
	return drafts, nil
}

// combine names every document that failed. Unless they agree on parking or on
// waiting, an attempt is spent, so that none is tried without end or given up early.
func combine(drafts []Draft, outcomes []error) error {
	var combined *failure.Error
	var reasons []string
	for i, outcome := range outcomes {
		if outcome == nil {
			continue
		}
		failed := failure.Of(outcome).Within(drafts[i].FeeType)
		if reasons = append(reasons, failed.Reason); combined == nil {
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

// stopped brings the order and its documents in line with a task that is parked or closed.
func (s *Service) stopped(ctx context.Context, run *task.Run) error {
	a, err := s.begin(ctx, run)
	if err != nil {
		return err
	}
	tried, err := task.Read[progress](run.Checkpoint)
	if err != nil {
		return err
	}
	err = a.order.Update(ctx, func(o *order) (bool, error) {
		corrected := tried.Revision > 0 && o.Revision > max(tried.Revision, o.ResumedRevision)
		if corrected && !o.frozen() && run.State == task.Parked {
			return o.setStatus(run.Epoch, NotGenerated, "", s.Time()), nil
		}
		return o.setStatus(run.Epoch, Failed, run.LastError().Reason, s.Time()), nil
	})
	for _, draft := range a.order.Value.Drafts {
		err = errors.Join(err, a.giveUp(ctx, draft))
	}
	return err
}
