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
	// maxData lets an order's row hold two copies: the billed data and the latest.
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

// Intake stores orders to be billed. Order pull uses it without the rest of billing.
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
	type orderVersion struct {
		OrderID
		version codegen.Int
	}
	submissions = slices.Clone(submissions)
	checkedTypes, seen := map[string]bool{}, map[orderVersion]jsontext.Value{}
	for i := range submissions {
		next := &submissions[i]
		err := in.check(ctx, tenant, next, checkedTypes)
		key := orderVersion{next.OrderID, next.Version}
		if seen[key] == nil {
			seen[key] = next.Data
		} else if !bytes.Equal(seen[key], next.Data) {
			err = cmp.Or(err, validate.Errorf(
				"orderNo is in the batch twice, with different data; send one, or give each a version"))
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
	err := group.Wait()
	return receipts, err
}

// CheckType fails unless the order type has a plan.
func (in Intake) CheckType(ctx context.Context, tenant, orderType string) error {
	_, err := findPlan(ctx, in.Table, tenant, orderType)
	if errors.Is(err, codegen.ErrNotFound) {
		return validate.Errorf("orderType: %v", err)
	}
	return err
}

// check validates a submission, and normalizes its JSON so that a repeat compares
// equal. Order types in checkedTypes are not looked up again, and this one is added.
func (in Intake) check(ctx context.Context, tenant string, submission *Submission, checkedTypes map[string]bool) error {
	var check validate.Checker
	check.Add(inputrules.ID.Check("orderNo", submission.OrderNo))
	check.That(submission.Version >= 0, "version must not be negative")
	check.That(submission.Data.Kind() == '{', "data is required, and must be an object")
	if err := check.First(); err != nil {
		return err
	}
	// Format works in place, and the bytes are the caller's.
	submission.Data = submission.Data.Clone()
	if err := submission.Data.Format(jsontext.ReorderRawObjects(true)); err != nil {
		return validate.Errorf("data: %v", err)
	}
	if len(submission.Data) > maxData {
		return validate.Errorf("data has %d bytes; the limit is %d", len(submission.Data), maxData)
	}
	if _, err := formula.NewValues(submission.Data); err != nil {
		return validate.Errorf("data: %v", err)
	}
	if checkedTypes[submission.OrderType] {
		return nil
	}
	checkedTypes[submission.OrderType] = true
	return in.CheckType(ctx, tenant, submission.OrderType)
}

func (in Intake) store(ctx context.Context, tenant string, submission Submission) (receipt Receipt, err error) {
	row := rowstore.New[storedOrder](in.Table, submission.key(tenant))
	err = row.Update(ctx, func(order *storedOrder) (bool, error) {
		now := in.Time()
		switch {
		case !row.Exists():
			receipt.Result = "created"
			order.Tenant, order.OrderID, order.TaskID = tenant, submission.OrderID, submission.taskID()
			order.FeeStatus, order.CreateTime = NotGenerated, now
		case submission.Version < order.Version:
			receipt.Result = "outdated"
			return false, nil
		case bytes.Equal(submission.Data, order.Data):
			receipt.Result = "unchanged"
			newer := submission.Version > order.Version
			order.Version = submission.Version
			return newer, nil
		default:
			receipt.Result = "updated"
		}
		if order.frozen() {
			order.BilledData = order.billedData()
		} else if order.FeeStatus == Failed {
			// The change may correct what made billing fail, so queue the order again.
			order.FeeStatus, order.Reason = NotGenerated, ""
		}
		order.Data, order.Version, order.UpdateTime = submission.Data, submission.Version, now
		order.Revision++
		return true, nil
	})
	receipt.OrderSummary = row.Value.OrderSummary
	return receipt, err
}
