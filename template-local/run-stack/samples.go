package main

import (
	"context"
	"errors"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/client"
	samples "github.com/codegen/codegen/template-local"
	billingsamples "github.com/codegen/codegen/template-local/billing"
	"github.com/codegen/codegen/template-local/internal/caller"
	"github.com/codegen/codegen/template-local/internal/stack"
)

// createSamples adds the sample rules and plans that are absent, and returns curl's arguments for
// some requests to try.
func createSamples(ctx context.Context, running *stack.Stack, url string) (requests []string, _ error) {
	service, clientErr := client.New(url, client.Options{})
	rules, rulesErr := samples.Rules()
	billing, billingErr := billingsamples.Read()
	if err := errors.Join(clientErr, rulesErr, billingErr); err != nil {
		return nil, err
	}
	if err := caller.CreateRules(ctx, service, rules...); err != nil {
		return nil, err
	}
	for _, path := range []string{wire.GeneratePath, stack.InvokePath("generate")} {
		requests = append(requests, url+path+` -d '{"ruleCode":"ORDER_CODE"}'`)
	}
	if _, on := running.Function("billing"); on {
		if err := billing.Create(ctx, service, nil); err != nil {
			return nil, err
		}
		requests = append(requests,
			url+workflowapi.SubmitOrdersPath+" -d @template-local/billing/orders.json",
			url+workflowapi.PageDocumentsPath)
	}
	if _, on := running.Function("orderpull"); on {
		requests = append(requests, url+workflowapi.PageShopsPath)
	}
	return requests, nil
}
