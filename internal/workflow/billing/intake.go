package billing

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/workflow/formula"
	"github.com/codegen/codegen/internal/workflow/inputrules"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	// MaxBatch is the most orders in one request.
	MaxBatch = 1000
	// maxData leaves an order's row room for the frozen data beside the latest.
	maxData        = 128 << 10
	parallelWrites = 16
)

// Submission is an order as its sender has it.
type Submission struct {
	OrderID
	// Version, if the sender has one, keeps a late older copy from replacing a newer.
	Version codegen.Int `json:"version,omitzero"`
	// Data is the object that the plan's formulas read.
	Data jsontext.Value `json:"data"`
}

// Receipt says what a submission did.
type Receipt struct {
	OrderSummary
	// Result is created, updated, unchanged or outdated.
	Result string `json:"result"`
}

// Intake stores orders to be billed. It is all that a feeder needs of billing.
type Intake struct{ *task.Host }

// Submit stores one order, and is safe to repeat.
func (in Intake) Submit(ctx context.Context, tenant string, submission Submission) (Receipt, error) {
	if err := in.check(ctx, tenant, &submission, map[string]bool{}); err != nil {
		return Receipt{}, err
	}
	return in.store(ctx, tenant, submission)
}

// SubmitAll stores none of the orders if one is bad. It is safe to repeat.
func (in Intake) SubmitAll(ctx context.Context, tenant string, submissions []Submission) ([]Receipt, error) {
	if len(submissions) == 0 || len(submissions) > MaxBatch {
		return nil, validate.Errorf("orders has %d entries; it must have 1 to %d", len(submissions), MaxBatch)
	}
	type edition struct {
		OrderID
		version codegen.Int
	}
	submissions = slices.Clone(submissions)
	planned, seen := map[string]bool{}, map[edition]jsontext.Value{}
	for i := range submissions {
		next := &submissions[i]
		err := in.check(ctx, tenant, next, planned)
		if same := (edition{next.OrderID, next.Version}); seen[same] == nil {
			seen[same] = next.Data
		} else if !bytes.Equal(seen[same], next.Data) {
			err = cmp.Or(err, validate.Errorf("orderNo is in the batch twice, with different data; send one, or give each a version"))
		}
		if err != nil {
			return nil, validate.Within(fmt.Sprintf("orders[%d]", i), err)
		}
	}

	receipts := make([]Receipt, len(submissions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWrites)
	for i, submission := range submissions {
		group.Go(func() (err error) {
			receipts[i], err = in.store(ctx, tenant, submission)
			return err
		})
	}
	return receipts, group.Wait()
}

// CheckType fails unless the order type has a plan.
func (in Intake) CheckType(ctx context.Context, tenant, orderType string) error {
	_, err := findPlan(ctx, in.Table, tenant, orderType)
	if errors.Is(err, codegen.ErrNotFound) {
		return validate.Errorf("orderType: %v", err)
	}
	return err
}

// check also puts the data in one spelling, so that a repeat is seen as one.
func (in Intake) check(ctx context.Context, tenant string, s *Submission, planned map[string]bool) error {
	var check validate.Checker
	check.Add(inputrules.ID.Check("orderNo", s.OrderNo))
	check.That(s.Version >= 0, "version must not be negative")
	check.That(s.Data.Kind() == '{', "data is required, and must be an object")
	if err := check.First(); err != nil {
		return err
	}
	// Format works in place, and the bytes are the caller's.
	s.Data = s.Data.Clone()
	if err := s.Data.Format(jsontext.ReorderRawObjects(true)); err != nil {
		return validate.Errorf("data: %v", err)
	}
	if len(s.Data) > maxData {
		return validate.Errorf("data has %d bytes; the limit is %d", len(s.Data), maxData)
	}
	if _, err := formula.NewValues(s.Data); err != nil {
		return validate.Errorf("data: %v", err)
	}
	if planned[s.OrderType] {
		return nil
	}
	planned[s.OrderType] = true
	return in.CheckType(ctx, tenant, s.OrderType)
}

func (in Intake) store(ctx context.Context, tenant string, s Submission) (receipt Receipt, err error) {
	row := rowstore.New[order](in.Table, s.key(tenant))
	err = row.Update(ctx, func(o *order) (bool, error) {
		now := in.Time()
		switch {
		case !row.Exists():
			receipt.Result = "created"
			o.Tenant, o.OrderID, o.TaskID, o.FeeStatus, o.CreateTime = tenant, s.OrderID, s.taskID(), NotGenerated, now
		case s.Version < o.Version:
			receipt.Result = "outdated"
			return false, nil
		case bytes.Equal(s.Data, o.Data):
			receipt.Result = "unchanged"
			newer := s.Version > o.Version
			o.Version = s.Version
			return newer, nil
		default:
			receipt.Result = "updated"
		}
		if o.frozen() {
			o.BilledData = o.billedData()
		} else if o.FeeStatus == Failed {
			// The change may be the correction that it was waiting for.
			o.FeeStatus, o.Reason = NotGenerated, ""
		}
		o.Data, o.Version, o.Revision, o.UpdateTime = s.Data, s.Version, o.Revision+1, now
		return true, nil
	})
	receipt.OrderSummary = row.Value.OrderSummary
	return receipt, err
}
