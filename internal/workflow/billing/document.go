package billing

import (
	"cmp"
	"context"
	"encoding/json/jsontext"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/webhook"
)

// DocumentStatus is where a document stands.
type DocumentStatus string

// The statuses of a document. Only DocumentSucceeded is final.
const (
	// DocumentIssued is numbered and stored, and waits to be delivered.
	DocumentIssued    DocumentStatus = "issued"
	DocumentSucceeded DocumentStatus = "succeeded"
	// DocumentFailed will be retried.
	DocumentFailed DocumentStatus = "failed"
	DocumentParked DocumentStatus = "parked"
	DocumentClosed DocumentStatus = "closed"
)

var documentStatuses = []DocumentStatus{DocumentIssued, DocumentSucceeded, DocumentFailed, DocumentParked, DocumentClosed}

// Document is one fee of one order.
type Document struct {
	// Number is empty if none could be taken. It never changes once it is set.
	Number string `json:"number"`
	OrderID
	Draft
	Status DocumentStatus `json:"status"`
	// Failures counts its failed attempts, and Reason is that of the last.
	Failures   int             `json:"failures"`
	Reason     string          `json:"reason,omitzero"`
	TaskID     string          `json:"taskId"`
	CreateTime rowstore.Millis `json:"createTime"`
	UpdateTime rowstore.Millis `json:"updateTime"`
}

// Delivery is the body that a webhook gets. It is the same at every attempt.
type Delivery struct {
	Tenant string `json:"tenant"`
	Number string `json:"number"`
	OrderID
	Draft
	// Order is the data that was billed.
	Order jsontext.Value `json:"order"`
}

type document struct {
	Document
	Tenant string `json:"tenant"`
	// Epoch is that of the last worker to write it.
	Epoch int `json:"epoch"`
}

func (id OrderID) documentKey(tenant, feeType string) rowstore.Key {
	return rowstore.Alone("document", tenant, id.OrderType, feeType, id.OrderNo)
}

func documentList(tenant string, status DocumentStatus) string {
	return "documents#" + tenant + "#" + string(status)
}

// Place implements [rowstore.Placed].
func (d *document) Place() rowstore.Place {
	return rowstore.Place{List: documentList(d.Tenant, d.Status), Created: d.CreateTime, Label: d.FeeType}
}

// documentRow spares the task's first holder a read, since it can find nothing.
func (a *attempt) documentRow(ctx context.Context, draft Draft) (*rowstore.Row[document], error) {
	row := rowstore.New[document](a.Table, a.order.Value.documentKey(a.run.Tenant, draft.FeeType))
	if a.run.Epoch == 1 {
		return row, nil
	}
	return row, row.Reload(ctx)
}

// write changes a document, unless it has succeeded or a later worker has written it.
func (a *attempt) write(ctx context.Context, row *rowstore.Row[document], draft Draft, change func(*Document)) error {
	return row.Update(ctx, func(d *document) (bool, error) {
		if d.Status == DocumentSucceeded || a.run.Epoch < d.Epoch {
			return false, nil
		}
		d.Tenant, d.Epoch, d.OrderID, d.Draft, d.TaskID = a.run.Tenant, a.run.Epoch, a.order.Value.OrderID, draft, a.run.ID
		d.CreateTime, d.UpdateTime = cmp.Or(d.CreateTime, a.Time()), a.Time()
		change(&d.Document)
		return true, nil
	})
}

// fail keeps the reason with the document, and returns the error.
func (a *attempt) fail(ctx context.Context, row *rowstore.Row[document], draft Draft, err error) error {
	if failed := failure.Of(err); failed.Class != failure.Throttled {
		// If this write fails too, the task still has the reason.
		_ = a.write(ctx, row, draft, func(d *Document) { d.Status, d.Reason, d.Failures = DocumentFailed, failed.Reason, d.Failures+1 })
	}
	return err
}

// number stores the document with its number. With nothing to deliver, that is its success.
func (a *attempt) number(ctx context.Context, draft Draft, deliver bool) (*rowstore.Row[document], error) {
	row, err := a.documentRow(ctx, draft)
	if err != nil || row.Value.Status == DocumentSucceeded {
		return row, err
	}
	// A retry asks again, since a person may have voided the number meanwhile.
	number, err := a.generator.Issue(ctx, a.run.Tenant, a.order.Value.request(draft))
	if err != nil {
		return row, a.fail(ctx, row, draft, err)
	}
	err = a.write(ctx, row, draft, func(d *Document) {
		if d.Number, d.Status = number, DocumentSucceeded; deliver {
			d.Status = DocumentIssued
		}
	})
	if err != nil || row.Value.Number != "" {
		return row, err
	}
	// A later worker found no number, and may have been the last to look.
	return row, row.Update(ctx, func(d *document) (bool, error) {
		missing := d.Number == ""
		d.Number = number
		return missing, nil
	})
}

func (a *attempt) deliver(ctx context.Context, row *rowstore.Row[document], target *webhook.Target) error {
	o, d := &a.order.Value, row.Value
	if d.Epoch > a.run.Epoch {
		return errTakenOver
	}
	if err := a.sender.Send(ctx, o.Tenant, target, d.Number, Delivery{o.Tenant, d.Number, o.OrderID, d.Draft, o.billedData()}); err != nil {
		return a.fail(ctx, row, d.Draft, err)
	}
	err := a.write(ctx, row, d.Draft, func(d *Document) { d.Status = DocumentSucceeded })
	if err == nil && row.Value.Status != DocumentSucceeded {
		return errTakenOver
	}
	return err
}

// giveUp marks an unfinished document. Its key may hold a number whose reply was
// lost, and no number may be left without its document.
func (a *attempt) giveUp(ctx context.Context, draft Draft) error {
	row, err := rowstore.Get[document](ctx, a.Table, a.order.Value.documentKey(a.run.Tenant, draft.FeeType))
	if err != nil {
		return err
	}
	number, lookupErr := row.Value.Number, error(nil)
	if number == "" {
		number, lookupErr = a.generator.Lookup(ctx, a.run.Tenant, a.order.Value.request(draft))
	}
	return cmp.Or(a.write(ctx, row, draft, func(d *Document) {
		d.Number, d.Reason, d.Status = cmp.Or(d.Number, number), cmp.Or(d.Reason, a.run.LastError().Reason), DocumentParked
		if a.run.State == task.Closed {
			d.Status = DocumentClosed
		}
	}), lookupErr)
}
