package billing

import (
	"context"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/workflow/inputrules"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

// Batch is the body of workflowapi.SubmitOrdersPath.
type Batch struct {
	Orders []Submission `json:"orders"`
}

// OrderDetail is an order with its data and documents.
type OrderDetail struct {
	OrderSummary
	Data jsontext.Value `json:"data"`
	// BilledData is there only if the data has changed since it was frozen.
	BilledData jsontext.Value `json:"billedData,omitzero"`
	Documents  []Document     `json:"documents"`
}

// API serves the workflow's routes and steps.
func (s *Service) API() (*api.API, error) {
	intake := Intake{s.Host}
	return s.Tasks.API(map[string]api.Handler{
		workflowapi.Billing.OpenAPIPath(): s.Tasks.Document(purpose, operations, numericParameters),
		workflowapi.SubmitOrderPath:       task.ForTenant(intake.Submit),
		workflowapi.SubmitOrdersPath: task.WithBody(func(ctx context.Context, c api.Call, batch Batch) (any, error) {
			return intake.SubmitAll(ctx, c.Tenant(), batch.Orders)
		}),
		workflowapi.SavePlanPath: task.WithBody(func(ctx context.Context, c api.Call, plan Plan) (any, error) {
			return s.SavePlan(ctx, c.Tenant(), c.Caller(), plan)
		}),
		workflowapi.DeletePlanPath: func(ctx context.Context, c api.Call) (any, error) {
			return true, s.DeletePlan(ctx, c.Tenant(), c.Query("orderType"))
		},
		workflowapi.GetPlanPath:       s.getPlan,
		workflowapi.PagePlansPath:     task.Paged(s.pagePlans),
		workflowapi.GetOrderPath:      s.getOrder,
		workflowapi.PageOrdersPath:    task.Paged(s.pageOrders),
		workflowapi.PageDocumentsPath: task.Paged(s.pageDocuments),
	})
}

func (s *Service) getPlan(ctx context.Context, c api.Call) (any, error) {
	plan, err := findPlan(ctx, s.Table, c.Tenant(), c.Query("orderType"))
	if err != nil {
		return nil, err
	}
	return plan.Plan, nil
}

func (s *Service) pagePlans(ctx context.Context, c api.Call, paging rowstore.Paging) (any, error) {
	page, err := rowstore.InPartition[storedPlan](ctx, s.Table, planKey(c.Tenant(), "").Partition, paging)
	return page.Convert(func(plan *storedPlan) Plan { return plan.Plan }), err
}

func (s *Service) getOrder(ctx context.Context, c api.Call) (any, error) {
	id := OrderID{c.Query("orderType"), c.Query("orderNo")}
	var check validate.Checker
	check.Add(inputrules.Name.Check("orderType", id.OrderType))
	check.Add(inputrules.ID.Check("orderNo", id.OrderNo))
	if err := check.First(); err != nil {
		return nil, err
	}
	row, err := rowstore.Get[storedOrder](ctx, s.Table, id.key(c.Tenant()))
	if err != nil {
		return nil, err
	}
	if !row.Exists() {
		return nil, codegen.ErrNotFound.Errorf("no order of the type %s has the orderNo %q", id.OrderType, id.OrderNo)
	}
	detail := OrderDetail{OrderSummary: row.Value.OrderSummary, Data: row.Value.Data, BilledData: row.Value.BilledData}
	for _, draft := range row.Value.Drafts {
		stored, err := rowstore.Get[storedDocument](ctx, s.Table, id.documentKey(c.Tenant(), draft.FeeType))
		if err != nil {
			return nil, err
		}
		if stored.Exists() {
			detail.Documents = append(detail.Documents, stored.Value.Document)
		}
	}
	return detail, nil
}

func (s *Service) pageOrders(ctx context.Context, c api.Call, paging rowstore.Paging) (any, error) {
	wanted, err := c.Integer("feeStatus", int(NotGenerated), int(Failed), 0)
	if err != nil {
		return nil, err
	}
	onlyChanged, ofType := c.Query("data") == "changed", rowstore.Labelled(c.Query("orderType"))
	if !onlyChanged && c.Query("data") != "" {
		return nil, validate.Errorf("data must be changed, or left out")
	}
	listing := rowstore.Listing{Keep: func(label string) bool {
		orderType, changed := strings.CutSuffix(label, changedMark)
		return ofType(orderType) && (changed || !onlyChanged)
	}}
	for status := NotGenerated; status <= Failed; status++ {
		if wanted == 0 || status == FeeStatus(wanted) {
			listing.Names = append(listing.Names, orderList(c.Tenant(), status))
		}
	}
	page, err := rowstore.Newest[storedOrder](ctx, s.Table, listing, paging)
	return page.Convert(func(o *storedOrder) OrderSummary { return o.OrderSummary }), err
}

func (s *Service) pageDocuments(ctx context.Context, c api.Call, paging rowstore.Paging) (any, error) {
	statuses := documentStatuses
	if wanted := DocumentStatus(c.Query("status")); slices.Contains(statuses, wanted) {
		statuses = []DocumentStatus{wanted}
	} else if wanted != "" {
		return nil, validate.Errorf("status is %.32q; it must be one of %v", wanted, statuses)
	}
	listing := rowstore.Listing{Keep: rowstore.Labelled(c.Query("feeType"))}
	for _, status := range statuses {
		listing.Names = append(listing.Names, documentList(c.Tenant(), status))
	}
	page, err := rowstore.Newest[storedDocument](ctx, s.Table, listing, paging)
	return page.Convert(func(d *storedDocument) Document { return d.Document }), err
}
