package main

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// pullLoad is the first pull of one shop, with the default settings and no webhook.
type pullLoad struct {
	workload
	// platformCalls is the most that one order may cost.
	platformCalls float64
}

func newPullLoad(name string, open func(shoptest.Options) *shoptest.Shop, platformCalls float64, b budget) pullLoad {
	load := workload{name: name, documents: 1, budget: b, deploy: deployPull, prepare: fillShop(open)}
	return pullLoad{load, platformCalls}
}

func deployPull(rig *workflowtest.Rig) (*workflowtest.Function, error) {
	// The rate limit needs a clock that runs.
	began := time.Now()
	rig.Host.Now = func() time.Time { return rig.Now().Add(time.Since(began)) }
	return rig.Deploy(orderpull.New(rig.Host, rig.Generator, rig.Sender, false).API())
}

// fillShop places three orders to a second, so that ties span pages. They fall in four
// windows, so that a lane's four workers each hold a page at any size.
func fillShop(open func(shoptest.Options) *shoptest.Shop) func(context.Context, *workflow, int) error {
	return func(ctx context.Context, w *workflow, orders int) error {
		shop := open(shoptest.Options{Now: w.Now, ShuffleTies: true})
		w.cleanup = shop.Close
		for i := range orders {
			yesterday, week := w.Now().AddDate(0, 0, -1), i%4
			shop.Place(shoptest.Order{
				Created:  yesterday.AddDate(0, 0, -7*week).Add(time.Duration(i/12) * time.Second),
				Modified: yesterday.Add(time.Duration(i/3) * time.Second),
				Type:     "fixed", Lines: make([]shoptest.Line, 3),
			})
		}
		secret, err := json.Marshal(shop.Credentials())
		w.SetSecret("", "shop", string(secret))
		return cmp.Or(err, w.ask(ctx, workflowapi.SaveShopPath, orderpull.Settings{
			Shop: "main", Connector: []byte(strconv.Quote(shop.Preset)), BaseURL: shop.URL, Params: shop.Params(),
			Credentials: "shop", CallsPerSecond: 10_000,
			Streams: map[string]orderpull.Stream{"orders": {RuleCode: strictRule.RuleCode}},
		}))
	}
}

func measurePull(ctx context.Context) ([]row, error) {
	perOrder := budget{calls: 12, writeUnits: 20, invocations: 1.05}
	lists := newPullLoad("pull from lists", shoptest.NewWooCommerce, 0.05, perOrder)
	details := newPullLoad("pull with details", shoptest.NewTaobao, 1.05, perOrder)
	first, err := lists.measure(ctx,
		lists.measureTime, lists.measureMemory, lists.measurePlatformCalls, lists.measureCost,
		lists.measureIdleScan, lists.measureEmptyWindow, lists.measureSweep)
	if err != nil {
		return nil, err
	}
	second, err := details.measure(ctx,
		details.measureTime, details.measureMemory, details.measurePlatformCalls, details.measureCost,
		details.measureSweep)
	return append(first, second...), err
}

func isSend(call workflowtest.Call) bool { return call.Operation == workflowtest.Send }

func (l pullLoad) measurePlatformCalls(ctx context.Context) ([]row, error) {
	w, err := l.start(ctx, manyOrders, nil, nil)
	if err != nil {
		return nil, err
	}
	defer w.close()
	calls := countCalls(w, isSend)
	_, err = w.finish(ctx)
	return []row{
		{what: "platform calls per order", ours: float64(calls.Load()) / manyOrders, target: atMost(l.platformCalls)},
	}, cmp.Or(err, w.check(ctx))
}

func (l pullLoad) measureEmptyWindow(ctx context.Context) ([]row, error) {
	w, err := l.finished(ctx, fewOrders)
	if err != nil {
		return nil, err
	}
	defer w.close()
	w.Pass(5 * time.Minute)
	calls := countCalls(w, func(call workflowtest.Call) bool { return !isSend(call) })
	err = w.function.Tick(ctx, task.New)
	return []row{
		{what: "a tick with one empty window: table calls", ours: float64(calls.Load()), target: atMost(20)},
	}, err
}

// measureSweep counts what it costs to list an unchanged order again, as sweeps
// and overlapping windows do. It counts refused writes, since DynamoDB bills them.
func (l pullLoad) measureSweep(ctx context.Context) ([]row, error) {
	w, err := l.finished(ctx, fewOrders)
	if err != nil {
		return nil, err
	}
	defer w.close()
	shop, err := workflowtest.Ask[orderpull.Shop](ctx, w.function, "", workflowapi.GetShopPath+"?shop=main", nil)
	if err != nil {
		return nil, err
	}
	shop.Streams["orders"] = orderpull.Stream{
		RuleCode: strictRule.RuleCode,
		Sweep:    &orderpull.Sweep{Every: strictjson.Duration(time.Minute), LookBack: 3 * strictjson.Day},
	}
	if err := w.ask(ctx, workflowapi.SaveShopPath, shop); err != nil {
		return nil, err
	}
	w.Pass(time.Minute)
	var writes atomic.Int64
	calls := countCalls(w, func(call workflowtest.Call) bool {
		if call.Operation == "PutItem" {
			writes.Add(1)
		}
		return !isSend(call)
	})
	_, err = w.finish(ctx)
	return []row{
		{what: "an unchanged order, listed again: table calls", ours: float64(calls.Load()) / fewOrders},
		{what: "  of which writes", ours: float64(writes.Load()) / fewOrders, target: atMost(0.2)},
	}, cmp.Or(err, w.check(ctx))
}
