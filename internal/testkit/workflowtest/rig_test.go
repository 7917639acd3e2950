package workflowtest_test

import (
	"context"
	"testing"

	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestAKilledWorkerHasNoFurtherEffect(t *testing.T) {
	for _, test := range []struct {
		operation string
		applied   bool
		// effects counts those that took place of a number, a delivery and a write.
		effects int
	}{
		{workflowtest.Invoke, false, 0},
		{workflowtest.Invoke, true, 1},
		{workflowtest.Send, false, 1},
		{workflowtest.Send, true, 2},
		{"PutItem", false, 2},
		{"PutItem", true, 3},
	} {
		rig, ctx, key := workflowtest.Start(t), t.Context(), rowstore.KeyOf("effect")
		engine := &task.Engine{Host: rig.Host, Workflow: "billing", Kinds: map[string]task.Kind{"ignores errors": {
			Run: func(ctx context.Context, _ *task.Run) error {
				_, _ = rig.Generator.Issue(ctx, "", codegen.Request{RuleCode: "A", IdempotencyKey: "k"})
				_ = rig.Sender.Send(ctx, "", rig.Webhook(""), "k", "message")
				_ = rowstore.New[int](rig.Table, key).Save(ctx)
				return nil
			},
		}}}
		function, err := rig.DeployTasks(engine)
		must(t, err)
		must(t, rig.CreateRules(ctx, "", ruletest.Daily("A", codegen.Strict)))
		_, err = engine.Add(ctx, task.Spec{ID: "t", Kind: "ignores errors"})
		must(t, err)

		rig.Intercept(func(_ context.Context, call workflowtest.Call) error {
			madeByTask := call.Operation != "PutItem" || call.Item.Key == key
			if call.Operation == test.operation && call.Applied == test.applied && madeByTask {
				return workflowtest.ErrKilled
			}
			return nil
		})
		must(t, function.RunDue(ctx))
		rig.Intercept(nil)
		effects := len(rig.Receiver.Deliveries())
		if batch, _ := rig.Codes.Lookup(ctx, "A", "k"); batch != nil {
			effects++
		}
		if item, _ := rig.Table.Get(ctx, key); item.Tag != "" {
			effects++
		}
		wantState := func(want task.State) {
			got, err := workflowtest.Ask[task.Task](ctx, function, "", workflowapi.Billing.GetTaskPath()+"?id=t", nil)
			if err != nil || got.State != want || effects != test.effects {
				t.Errorf("%+v: %d effects, and the task is %s (%v), want %s", test, effects, got.State, err, want)
			}
		}
		wantState(task.Running)
		must(t, function.Settle(ctx))
		wantState(task.Done)
		_, err = workflowtest.Ask[task.Task](ctx, function, "other", workflowapi.Billing.GetTaskPath()+"?id=t", nil)
		ruletest.WantError(t, err, codegen.ErrNotFound, "no task")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
