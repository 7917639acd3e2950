package main

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"time"

	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// Each order has two fees, whose documents are delivered to a webhook.
var billingLoad = workload{
	name: "billing", documents: 2, budget: budget{calls: 21, writeUnits: 37, invocations: 2.1},
	deploy: func(rig *workflowtest.Rig) (*workflowtest.Function, error) {
		return rig.Deploy(billing.New(rig.Host, rig.Generator, rig.Sender, 0).API())
	},
	prepare: func(ctx context.Context, w *workflow, orders int) error {
		fees := []billing.Fee{
			{FeeType: "receivable", Amount: "sum(lines, .price * .quantity)", RuleCode: strictRule.RuleCode},
			{FeeType: "payable", Condition: "freight > 0", Amount: "freight * 1.06", RuleCode: strictRule.RuleCode},
		}
		err := w.ask(ctx, workflowapi.SavePlanPath, billing.Plan{OrderType: "sale", Webhook: w.Webhook(""), Fees: fees})
		for batch := range slices.Chunk(sales("SO", orders), billing.MaxBatch) {
			w.Pass(time.Second)
			if err == nil {
				err = w.ask(ctx, workflowapi.SubmitOrdersPath, billing.Batch{Orders: batch})
			}
		}
		return err
	},
}

func sales(prefix string, count int) []billing.Submission {
	orders := make([]billing.Submission, count)
	for i := range orders {
		orders[i].OrderID = billing.OrderID{OrderType: "sale", OrderNo: fmt.Sprintf("%s%08d", prefix, i)}
		orders[i].Data = jsontext.Value(fmt.Sprintf(`{"customer":"C%05d","freight":12.5,"lines":[`+
			`{"sku":"RICE-5KG","price":39.9,"quantity":%d},`+
			`{"sku":"OIL-1L","price":18.75,"quantity":2},`+
			`{"sku":"TEA-250G","price":66,"quantity":1}]}`, i, 1+i%9))
	}
	return orders
}

func (w *workflow) ask(ctx context.Context, target string, body any) error {
	_, err := workflowtest.Ask[jsontext.Value](ctx, w.function, "", target, body)
	return err
}

func measureBilling(ctx context.Context) ([]row, error) {
	l := billingLoad
	return l.measure(ctx,
		l.measureTime, l.measureMemory, l.measureIdleScan, l.measureCost, l.measureWithLatency, measureBillingRoutes)
}

func measureBillingRoutes(ctx context.Context) (measured []row, _ error) {
	var sizes []*workflow
	for _, orders := range []int{manyOrders, fewOrders} {
		w, err := billingLoad.finished(ctx, orders)
		if err != nil {
			return nil, err
		}
		defer w.close()
		sizes = append(sizes, w)
	}
	sent := 0
	newSales := func(count int) []billing.Submission {
		sent++
		return sales(fmt.Sprint("N", sent, "-"), count)
	}
	noBody := func() any { return nil }
	fullBatch := func() any { return billing.Batch{Orders: newSales(billing.MaxBatch)} }
	// The routes that add orders come last, so that the others see the stated sizes.
	for _, route := range []struct {
		what, target string
		body         func() any
		samples      int
	}{
		{"a page of 200 orders", workflowapi.PageOrdersPath + "?limit=200", noBody, 99},
		{"a page of 200 documents", workflowapi.PageDocumentsPath + "?limit=200", noBody, 99},
		{"a page of 200 tasks", workflowapi.Billing.PageTasksPath() + "?limit=200", noBody, 99},
		{"get an order", workflowapi.GetOrderPath + "?orderType=sale&orderNo=SO00000500", noBody, 99},
		{"submit an order", workflowapi.SubmitOrderPath, func() any { return newSales(1)[0] }, 99},
		{"submit 1,000 orders", workflowapi.SubmitOrdersPath, fullBatch, 7},
	} {
		on := func(w *workflow) sampler {
			return microsecondsEach(1, func() error { return w.ask(ctx, route.target, route.body()) })
		}
		medians, err := interleavedMedians(route.samples, on(sizes[0]), on(sizes[1]))
		if err != nil {
			return nil, err
		}
		measured = append(measured, row{
			what: route.what + manyAgainstFew,
			ours: medians[0] / 1000, baseline: medians[1] / 1000, unit: " ms", target: atMost(flat),
		})
	}
	return measured, nil
}
