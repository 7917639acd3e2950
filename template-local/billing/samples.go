// Package billingsamples embeds sample plans, with their number rules and orders.
package billingsamples

import (
	"context"
	_ "embed"
	"errors"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/webhook"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/template-local/internal/caller"
)

var (
	//go:embed rules.json
	rulesJSON []byte
	//go:embed plans.json
	plansJSON []byte
	//go:embed orders.json
	ordersJSON []byte
)

// Samples are the contents of the files.
type Samples struct {
	Rules  []codegen.Rule
	Plans  []billing.Plan
	Orders billing.Batch
}

// Read decodes the files.
func Read() (s Samples, _ error) {
	err := errors.Join(
		strictjson.Decode(rulesJSON, &s.Rules),
		strictjson.Decode(plansJSON, &s.Plans),
		strictjson.Decode(ordersJSON, &s.Orders),
	)
	return s, err
}

// Create adds the rules and plans that are absent. The webhook may be nil.
func (s Samples) Create(ctx context.Context, service *client.Client, target *webhook.Target) error {
	if err := caller.CreateRules(ctx, service, s.Rules...); err != nil {
		return err
	}
	for _, plan := range s.Plans {
		_, err := caller.Ask[billing.Plan](ctx, service, workflowapi.GetPlanPath, "orderType", plan.OrderType)
		if errors.Is(err, codegen.ErrNotFound) {
			plan.Webhook = target
			_, err = caller.Send[billing.Plan](ctx, service, workflowapi.SavePlanPath, plan)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
