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
	// Number is ours. It is empty until it is taken, and never changes.
	Number string `json:"number"`
	Status string `json:"status"`
	// Revision counts the versions that were stored, from 1.
	Revision int `json:"revision"`
	// Created and Modified are the platform's times, and PullTime is when it first came.
	Created  rowstore.Millis `json:"created"`
	Modified rowstore.Millis `json:"modified"`
	PullTime rowstore.Millis `json:"pullTime"`
}

// Order is also the body that a webhook gets.
type Order struct {
	Tenant string `json:"tenant"`
	OrderSummary
	// Data is what the connector mapped.
	Data jsontext.Value `json:"data"`
}

type storedOrder struct {
	Order
	// ReadAt is when the data was asked for. It orders versions with one timestamp.
	ReadAt rowstore.Millis `json:"readAt"`
	// Request is fixed before it is first sent, so that an edit to the shop
	// cannot get the order a second number from another rule.
	Request codegen.Request `json:"request"`
}

func orderKey(tenant, shop, businessType, id string) rowstore.Key {
	return rowstore.Alone("pulled", tenant, shop, businessType, id)
}

func orderList(tenant, shop string) string { return "pulled#" + tenant + "#" + shop }

// Place implements [rowstore.Placed].
func (o *storedOrder) Place() rowstore.Place {
	return rowstore.Place{List: orderList(o.Tenant, o.Shop), Created: o.PullTime, Label: o.Type}
}

func (w *worker) request(id string) codegen.Request {
	return codegen.Request{RuleCode: w.stream().RuleCode, BizParams: w.stream().BizParams, IdempotencyKey: taskID("pull", w.job.Shop, w.job.Type, id)}
}

// store keeps the record, unless a newer version is there.
func (w *worker) store(ctx context.Context, record connector.Record, readAt rowstore.Millis) (*rowstore.Row[storedOrder], error) {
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
			o.PullTime, o.Request = w.Time(), w.request(record.ID)
		} else if bytes.Equal(o.Data, record.Data) || cmp.Or(cmp.Compare(modified, o.Modified), cmp.Compare(readAt, o.ReadAt)) < 0 {
			return false, nil
		}
		o.Status, o.Created, o.Modified, o.Data = record.Status, rowstore.At(record.Created), modified, record.Data
		o.Revision, o.ReadAt = o.Revision+1, readAt
		return true, nil
	})
}

func (w *worker) detail(ctx context.Context) error {
	readAt := w.Time()
	record, err := w.session.Detail(ctx, w.job.Type, w.job.OrderID)
	if err != nil {
		return w.heed(ctx, err)
	}
	row, err := w.store(ctx, record, readAt)
	if err != nil {
		return err
	}
	if err := w.passOn(ctx, row); err != nil || row.Value.Modified >= w.job.Listed {
		return err
	}
	// No other task will fetch the version that was listed.
	return failure.Transient.Errorf(failure.Service, "the platform gave an older version of the record than its list showed")
}

func (w *worker) order(ctx context.Context) error {
	row, err := rowstore.Get[storedOrder](ctx, w.Table, orderKey(w.run.Tenant, w.job.Shop, w.job.Type, w.job.OrderID))
	if err != nil {
		return err
	}
	return w.passOn(ctx, row)
}

// passOn numbers an order, and hands its latest version to billing and the webhook.
func (w *worker) passOn(ctx context.Context, row *rowstore.Row[storedOrder]) error {
	if err := w.number(ctx, row); err != nil {
		return err
	}
	o := &row.Value.Order
	feedErr := w.feed(ctx, o)
	if w.shop.Webhook == nil {
		return feedErr
	}
	// A receiver that drops repeats must not drop an update.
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
	// A key that had a number would have replayed it, so a rule that refuses has given none.
	if mended := w.request(o.OrderID); refusedByRule(err) && !reflect.DeepEqual(mended, o.Request) {
		refused := o.Request
		if err = row.Update(ctx, func(o *storedOrder) (bool, error) {
			stuck := o.Number == "" && reflect.DeepEqual(o.Request, refused)
			if stuck {
				o.Request = mended
			}
			return stuck, nil
		}); err == nil {
			number, err = w.generator.Issue(ctx, o.Tenant, o.Request)
		}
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

func refusedByRule(err error) bool {
	failed, known := errors.AsType[*failure.Error](err)
	return known && failed.Class == failure.Permanent && failed.Cause == failure.Numbering
}

func (w *worker) feed(ctx context.Context, o *Order) error {
	feed := w.stream().Billing
	if feed == nil || !slices.Contains(feed.Statuses, o.Status) || o.Created < feed.CreatedFrom {
		return nil
	} else if w.billing == nil {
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
