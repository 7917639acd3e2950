package orderpull

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/pkg/codegen"
)

// OrderSummary is an order, refund, return or exchange, without its data.
type OrderSummary struct {
	Shop string `json:"shop"`
	Type string `json:"type"`
	// OrderID is the platform's.
	OrderID string `json:"orderId"`
	// Number is the one that codegen issued. It is empty at first, and never changes once set.
	Number string `json:"number"`
	Status string `json:"status"`
	// Revision counts the versions that were stored, from 1.
	Revision int `json:"revision"`
	// Created and Modified are the platform's times, and PullTime is when it first came.
	Created  rowstore.Millis `json:"created"`
	Modified rowstore.Millis `json:"modified"`
	PullTime rowstore.Millis `json:"pullTime"`
}

// Order is a pulled record with its data. It is also the body that a webhook gets.
type Order struct {
	Tenant string `json:"tenant"`
	OrderSummary
	// Data is what the connector mapped.
	Data jsontext.Value `json:"data"`
}

type storedOrder struct {
	Order
	// ReadAt is when the data was requested. It decides between versions that have
	// the same modified time.
	ReadAt rowstore.Millis `json:"readAt"`
	// Request is fixed before it is first sent, so that an edit to the shop
	// cannot get the order a second number from another rule.
	Request codegen.Request `json:"request"`
}

func orderKey(tenant, shop, businessType, id string) rowstore.Key {
	return rowstore.KeyOf("pulled", tenant, shop, businessType, id)
}

func orderList(tenant, shop string) string { return "pulled#" + tenant + "#" + shop }

// Place implements [rowstore.Placed].
func (o *storedOrder) Place() rowstore.Place {
	return rowstore.Place{List: orderList(o.Tenant, o.Shop), Created: o.PullTime, Label: o.Type}
}

func (o *storedOrder) newerThan(modified, readAt rowstore.Millis) bool {
	return o.Modified > modified || o.Modified == modified && o.ReadAt > readAt
}

func (w *worker) numberRequest(id string) codegen.Request {
	return codegen.Request{
		RuleCode:       w.stream().RuleCode,
		BizParams:      w.stream().BizParams,
		IdempotencyKey: taskID("pull", w.job.Shop, w.job.Type, id),
	}
}

// store keeps the record, unless a newer version is there.
func (w *worker) store(
	ctx context.Context, record connector.Record, readAt rowstore.Millis,
) (*rowstore.Row[storedOrder], error) {
	row := rowstore.New[storedOrder](w.Table, orderKey(w.run.Tenant, w.job.Shop, w.job.Type, record.ID))
	if w.job.likelyKnown() {
		if err := row.Reload(ctx); err != nil {
			return nil, err
		}
	}
	modified := rowstore.At(record.Modified)
	return row, row.Update(ctx, func(o *storedOrder) (bool, error) {
		if !row.Exists() {
			o.Tenant, o.Shop, o.Type, o.OrderID = w.run.Tenant, w.job.Shop, w.job.Type, record.ID
			o.PullTime, o.Request = w.Time(), w.numberRequest(record.ID)
		} else if bytes.Equal(o.Data, record.Data) || o.newerThan(modified, readAt) {
			return false, nil
		}
		o.Status, o.Data = record.Status, record.Data
		o.Created, o.Modified, o.ReadAt = rowstore.At(record.Created), modified, readAt
		o.Revision++
		return true, nil
	})
}

// detail is the work of a detail task.
func (w *worker) detail(ctx context.Context) error {
	readAt := w.Time()
	record, err := w.session.Detail(ctx, w.job.Type, w.job.OrderID)
	if err != nil {
		return w.backOffIfThrottled(ctx, err)
	}
	row, err := w.store(ctx, record, readAt)
	if err != nil {
		return err
	}
	if err := w.numberAndDeliver(ctx, row); err != nil || row.Value.Modified >= w.job.Listed {
		return err
	}
	// Retry, since no other task will fetch the version that was listed.
	return failure.Transient.Errorf(failure.Service,
		"the platform gave an older version of the record than its list showed")
}

// order is the work of an order task.
func (w *worker) order(ctx context.Context) error {
	row, err := rowstore.Get[storedOrder](ctx, w.Table, orderKey(w.run.Tenant, w.job.Shop, w.job.Type, w.job.OrderID))
	if err != nil {
		return err
	}
	return w.numberAndDeliver(ctx, row)
}

// numberAndDeliver numbers an order, and hands its latest version to billing and the webhook.
func (w *worker) numberAndDeliver(ctx context.Context, row *rowstore.Row[storedOrder]) error {
	if err := w.number(ctx, row); err != nil {
		return err
	}
	o := &row.Value.Order
	feedErr := w.feedBilling(ctx, o)
	if w.shop.Webhook == nil {
		return feedErr
	}
	// Give each revision its own key, or a receiver would drop an update as a repeat.
	key := o.Number
	if o.Revision > 1 {
		key = fmt.Sprint(key, ":", o.Revision)
	}
	return cmp.Or(w.sender.Send(ctx, o.Tenant, w.shop.Webhook, key, o), feedErr)
}

func (w *worker) number(ctx context.Context, row *rowstore.Row[storedOrder]) error {
	o := &row.Value
	if o.Number != "" {
		return nil
	}
	number, err := w.generator.Issue(ctx, o.Tenant, o.Request)
	// If the rule refuses and the shop's settings have changed since, switch to the new
	// request. That cannot give a second number: a key that had one would have replayed it.
	if fixed := w.numberRequest(o.OrderID); refusedByRule(err) && !reflect.DeepEqual(fixed, o.Request) {
		if err := replaceRequest(ctx, row, fixed); err != nil {
			return err
		}
		number, err = w.generator.Issue(ctx, o.Tenant, o.Request)
	}
	if err != nil {
		return err
	}
	return row.Update(ctx, func(o *storedOrder) (bool, error) {
		unnumbered := o.Number == ""
		o.Number = cmp.Or(o.Number, number)
		return unnumbered, nil
	})
}

// replaceRequest changes the order's request, unless another worker has numbered the
// order or changed the request since the row was read.
func replaceRequest(ctx context.Context, row *rowstore.Row[storedOrder], fixed codegen.Request) error {
	refused := row.Value.Request
	return row.Update(ctx, func(o *storedOrder) (bool, error) {
		if o.Number != "" || !reflect.DeepEqual(o.Request, refused) {
			return false, nil
		}
		o.Request = fixed
		return true, nil
	})
}

func refusedByRule(err error) bool {
	failed, known := errors.AsType[*failure.Error](err)
	return known && failed.Class == failure.Permanent && failed.Cause == failure.Numbering
}

func (w *worker) feedBilling(ctx context.Context, o *Order) error {
	feed := w.stream().Billing
	if feed == nil || !slices.Contains(feed.Statuses, o.Status) || o.Created < feed.CreatedFrom {
		return nil
	}
	if w.billing == nil {
		return failure.Permanent.Errorf(failure.Settings, "the stream feeds billing, which is off")
	}
	_, err := w.billing.Submit(ctx, o.Tenant, billing.Submission{
		OrderType: feed.OrderType, OrderNo: o.Number, Version: codegen.Int(o.Revision), Data: o.Data,
	})
	if _, refused := errors.AsType[*validate.Error](err); refused {
		return failure.Permanent.Errorf(failure.Refused, "billing refused the order: %v", err)
	}
	return err
}
