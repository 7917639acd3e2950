package orderpull

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/workflow/inputrules"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/pkg/codegen"
)

// changeTracking is the only action that also updates the shipment's record.
const changeTracking = "changeTracking"

// ActionRequest asks for one of a connector's actions.
type ActionRequest struct {
	Shop   string `json:"shop"`
	Action string `json:"action"`
	// Key names the request within its shop, so that it is safe to repeat.
	Key string `json:"key"`
	// Input is an object. If it has an orderId, the action runs under that order's lock.
	Input jsontext.Value `json:"input,omitzero"`
}

// Action is a request and its result. Both may hold a buyer's details, so the task holds neither.
type Action struct {
	ActionRequest
	// Result is absent until the action has succeeded.
	Result     jsontext.Value  `json:"result,omitzero"`
	TaskID     string          `json:"taskId"`
	CreateTime rowstore.Millis `json:"createTime"`
}

// Place implements [rowstore.Placed].
func (a *Action) Place() rowstore.Place {
	if a.Result == nil {
		return rowstore.Place{}
	}
	return rowstore.Place{Expires: a.CreateTime.Time().AddDate(0, 0, keepDays)}
}

// ActionStatus is an action with its task.
type ActionStatus struct {
	Action
	Task task.Task `json:"task"`
}

func actionKey(tenant, shop, key string) rowstore.Key {
	return rowstore.KeyOf("action", tenant, shop, key)
}

func (r *ActionRequest) input(name string) string { return gjson.GetBytes(r.Input, name).String() }

// SubmitAction stores a request and queues its task.
func (s *Service) SubmitAction(ctx context.Context, tenant string, request ActionRequest) (ActionStatus, error) {
	job, shop, err := s.currentSettings(ctx, tenant, request.Shop)
	if err != nil {
		return ActionStatus{}, err
	}
	var check validate.Checker
	check.Add(inputrules.ID.Check("key", request.Key))
	check.Add(inputrules.ID.Optional("input.orderId", request.input("orderId")))
	if err := check.First(); err != nil {
		return ActionStatus{}, err
	}
	if err := shop.connector.CheckAction(request.Action, request.Input); err != nil {
		return ActionStatus{}, validate.Errorf("%v", err)
	}
	if request.Input != nil {
		// Normalize it, so that a repeat compares equal. It was checked when the body was decoded.
		_ = request.Input.Format(jsontext.ReorderRawObjects(true))
	}
	job.ActionKey, job.OrderID = request.Key, request.input("orderId")

	row := rowstore.New[Action](s.Table, actionKey(tenant, request.Shop, request.Key))
	err = row.Update(ctx, func(a *Action) (bool, error) {
		if !row.Exists() {
			// The id includes the time, so that a key which is reused after its row has
			// expired gets a new task.
			now := s.Time()
			spec := job.spec(tenant, actionKind, now, request.Key)
			*a = Action{ActionRequest: request, TaskID: spec.ID, CreateTime: now}
			return true, nil
		}
		if digest(a.ActionRequest) != digest(request) {
			return false, codegen.ErrKeyReused.Errorf(
				"the key %q was used for another request; choose a new one", request.Key)
		}
		return false, nil
	})
	if err == nil {
		_, err = s.Tasks.Add(ctx, job.spec(tenant, actionKind, row.Value.CreateTime, request.Key))
	}
	if err != nil {
		return ActionStatus{}, err
	}
	return s.actionStatus(ctx, tenant, row.Value)
}

func (s *Service) actionStatus(ctx context.Context, tenant string, action Action) (ActionStatus, error) {
	running, err := s.Tasks.Get(ctx, tenant, action.TaskID)
	return ActionStatus{action, running}, err
}

// act is the work of an action task.
func (w *worker) act(ctx context.Context) error {
	row, err := rowstore.Get[Action](ctx, w.Table, actionKey(w.run.Tenant, w.job.Shop, w.job.ActionKey))
	if err != nil || row.Value.Result != nil {
		return err
	}
	action, result := row.Value, jsontext.Value("{}")
	call := func() (err error) {
		result, err = w.session.Act(ctx, action.Action, action.Input, action.Key)
		return w.backOffIfThrottled(ctx, err)
	}
	switch {
	case w.job.OrderID == "":
		err = call()
	case action.Action == changeTracking:
		err = w.withOrderLock(ctx, func(o lockedOrder) error {
			return o.changeTracking(ctx, &action.ActionRequest, call)
		})
	default:
		err = w.withOrderLock(ctx, func(lockedOrder) error { return call() })
	}
	if err != nil {
		return err
	}
	return row.Update(ctx, func(a *Action) (bool, error) {
		a.Result = result
		return true, nil
	})
}

// changeTracking makes the call, and updates the order's sends. If an earlier attempt
// may have made the change, it checks with the platform first.
func (o lockedOrder) changeTracking(ctx context.Context, request *ActionRequest, call func() error) error {
	old, changed := request.input("trackingNo"), request.input("newTrackingNo")
	alreadyChanged := false
	if o.run.Epoch > 1 && o.shop.connector.CanShip(OrderLevel) {
		numbers, err := o.session.TrackingNumbers(ctx, o.job.OrderID)
		if err != nil {
			return o.backOffIfThrottled(ctx, err)
		}
		alreadyChanged = slices.Contains(numbers, changed) && !slices.Contains(numbers, old)
	}
	if !alreadyChanged {
		if err := call(); err != nil {
			return err
		}
	}
	return o.update(ctx, func(shipment *storedShipment) error {
		for i := range shipment.Sends {
			if send := &shipment.Sends[i]; send.State == Sent && send.TrackingNo == old {
				send.TrackingNo, send.Carrier = changed, cmp.Or(request.input("carrier"), send.Carrier)
				send.addAttempt(o.Time(), "tracking number changed from "+old)
			}
		}
		return nil
	})
}
