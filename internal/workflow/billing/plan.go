package billing

import (
	"context"
	"crypto/rand"
	"encoding/json/jsontext"
	"fmt"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/inputrules"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/webhook"
	"github.com/codegen/codegen/pkg/codegen"
)

// Plan says which documents are made for each order of one type.
type Plan struct {
	OrderType string `json:"orderType"`
	Name      string `json:"name,omitzero"`
	Fees      []Fee  `json:"fees"`
	// Webhook is read at each attempt, so that retries use a corrected one.
	Webhook *webhook.Target `json:"webhook,omitzero"`
	// Example is an order's data, which the plan must be able to bill when it is saved.
	Example jsontext.Value `json:"example,omitzero"`

	// Version, if it is sent, must be the one that is stored.
	Version    int             `json:"version,omitzero"`
	Updater    string          `json:"updater,omitzero"`
	UpdateTime rowstore.Millis `json:"updateTime,omitzero"`
}

// Fee is one document of a plan. Its formulas read the order's data.
type Fee struct {
	FeeType string `json:"feeType"`
	// Condition is a formula. If it is empty, the fee always applies.
	Condition string `json:"condition,omitzero"`
	Amount    string `json:"amount"`
	// Places is how many decimal places the amount is rounded to, 2 by default.
	Places   *int   `json:"places,omitzero"`
	RuleCode string `json:"ruleCode"`
	// BizParams holds a formula for each of the rule's fields.
	BizParams map[string]string `json:"bizParams,omitzero"`
	// BizDate is a formula. Without it the number is dated when it is taken.
	BizDate string `json:"bizDate,omitzero"`
}

type storedPlan struct {
	Plan
	// SaveID is random, and new at each save. Version cannot serve as a cache key,
	// since it starts again when a plan is deleted and saved anew.
	SaveID string `json:"saveId"`
}

func planKey(tenant, orderType string) rowstore.Key {
	return rowstore.Key{Partition: "plan#" + tenant, Sort: orderType}
}

// findPlan gives ErrNotFound for an order type with no plan.
func findPlan(ctx context.Context, table rowstore.Table, tenant, orderType string) (*storedPlan, error) {
	if err := inputrules.Name.Check("orderType", orderType); err != nil {
		return nil, err
	}
	row, err := rowstore.Get[storedPlan](ctx, table, planKey(tenant, orderType))
	if err == nil && !row.Exists() {
		err = codegen.ErrNotFound.Errorf(
			"no plan has the orderType %q, in that letter case; save one first", orderType)
	}
	return &row.Value, err
}

// SavePlan creates a plan, or replaces it. Orders whose billing has begun keep the old fees.
func (s *Service) SavePlan(ctx context.Context, tenant, by string, plan Plan) (Plan, error) {
	if err := s.checkPlan(ctx, tenant, &plan); err != nil {
		return Plan{}, err
	}
	saveID := rand.Text()
	row, err := rowstore.Get[storedPlan](ctx, s.Table, planKey(tenant, plan.OrderType))
	if err != nil {
		return Plan{}, err
	}
	err = row.Update(ctx, func(stored *storedPlan) (bool, error) {
		version := stored.Version
		if err := inputrules.SameVersion("plan", plan.Version, version); err != nil {
			return false, err
		}
		*stored = storedPlan{plan, saveID}
		stored.Version, stored.Updater, stored.UpdateTime = version+1, by, s.Time()
		return true, nil
	})
	return row.Value.Plan, err
}

func (s *Service) checkPlan(ctx context.Context, tenant string, plan *Plan) error {
	var check validate.Checker
	check.Add(inputrules.Name.Check("orderType", plan.OrderType))
	check.Add(inputrules.Remark.Optional("name", plan.Name))
	if err := check.First(); err != nil {
		return err
	}
	pricer, err := newPricer(plan.Fees)
	if err != nil {
		return err
	}
	for i, fee := range plan.Fees {
		if err := s.generator.CheckRule(ctx, tenant, fee.RuleCode, fee.BizParams); err != nil {
			return failure.Of(err).Within(fmt.Sprintf("fees[%d].ruleCode", i))
		}
	}
	if plan.Example != nil {
		if _, err := s.validDrafts(ctx, tenant, pricer, plan.Example); err != nil {
			return failure.Of(err).Within("example")
		}
	}
	return s.sender.Check(ctx, tenant, plan.Webhook)
}

// DeletePlan stops the intake of an order type. Its orders that are not yet billed get parked.
func (s *Service) DeletePlan(ctx context.Context, tenant, orderType string) error {
	if _, err := findPlan(ctx, s.Table, tenant, orderType); err != nil {
		return err
	}
	return s.Table.Delete(ctx, planKey(tenant, orderType))
}
