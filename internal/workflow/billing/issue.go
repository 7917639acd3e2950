package billing

import (
	"cmp"
	"context"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/webhook"
)

type documentRow = rowstore.Row[storedDocument]

// loadDocument returns a draft's row. On the task's first lease the row cannot
// exist yet, so the read is skipped.
func (a *attempt) loadDocument(ctx context.Context, draft Draft) (*documentRow, error) {
	row := rowstore.New[storedDocument](a.Table, a.order.Value.documentKey(a.run.Tenant, draft.FeeType))
	if a.run.Epoch == 1 {
		return row, nil
	}
	return row, row.Reload(ctx)
}

// updateDocument changes a document, unless it has succeeded or a later worker has written it.
func (a *attempt) updateDocument(ctx context.Context, row *documentRow, draft Draft, change func(*Document)) error {
	return row.Update(ctx, func(document *storedDocument) (bool, error) {
		if document.Status == DocumentSucceeded || a.run.Epoch < document.Epoch {
			return false, nil
		}
		document.Tenant, document.Epoch, document.TaskID = a.run.Tenant, a.run.Epoch, a.run.ID
		document.OrderID, document.Draft = a.order.Value.OrderID, draft
		document.CreateTime = cmp.Or(document.CreateTime, a.Time())
		document.UpdateTime = a.Time()
		change(&document.Document)
		return true, nil
	})
}

// recordFailure stores the reason for err in the document, and returns err.
// Being throttled does not count as a failure.
func (a *attempt) recordFailure(ctx context.Context, row *documentRow, draft Draft, err error) error {
	if failed := failure.Of(err); failed.Class != failure.Throttled {
		// If this write fails too, the task still has the reason.
		_ = a.updateDocument(ctx, row, draft, func(document *Document) {
			document.Status, document.Reason = DocumentFailed, failed.Reason
			document.Failures++
		})
	}
	return err
}

// numberDocument takes a number and stores the document with it. A document
// that needs no delivery has then succeeded.
func (a *attempt) numberDocument(ctx context.Context, draft Draft, needsDelivery bool) (*documentRow, error) {
	row, err := a.loadDocument(ctx, draft)
	if err != nil || row.Value.Status == DocumentSucceeded {
		return row, err
	}
	// Ask even if the document has its number, since someone may have voided it meanwhile.
	number, err := a.generator.Issue(ctx, a.run.Tenant, a.order.Value.request(draft))
	if err != nil {
		return row, a.recordFailure(ctx, row, draft, err)
	}
	status := DocumentSucceeded
	if needsDelivery {
		status = DocumentIssued
	}
	err = a.updateDocument(ctx, row, draft, func(document *Document) {
		document.Number, document.Status = number, status
	})
	if err != nil || row.Value.Number != "" {
		return row, err
	}
	// A later worker has written the document without a number, and may never run
	// again. Store only the number, so that it is not left without a document.
	return row, row.Update(ctx, func(document *storedDocument) (bool, error) {
		missing := document.Number == ""
		document.Number = number
		return missing, nil
	})
}

func (a *attempt) deliver(ctx context.Context, row *documentRow, target *webhook.Target) error {
	if row.Value.Epoch > a.run.Epoch {
		return errTakenOver
	}
	order, number, draft := &a.order.Value, row.Value.Number, row.Value.Draft
	body := Delivery{
		Tenant: order.Tenant, Number: number, OrderID: order.OrderID, Draft: draft, Order: order.billedData(),
	}
	if err := a.sender.Send(ctx, order.Tenant, target, number, body); err != nil {
		return a.recordFailure(ctx, row, draft, err)
	}
	err := a.updateDocument(ctx, row, draft, func(document *Document) { document.Status = DocumentSucceeded })
	if err == nil && row.Value.Status != DocumentSucceeded {
		return errTakenOver
	}
	return err
}

// markDocumentStopped parks or closes an unfinished document. If it has no number,
// the generator may still have issued one whose reply was lost. That number is
// looked up and stored, so that every issued number has a document.
func (a *attempt) markDocumentStopped(ctx context.Context, draft Draft) error {
	row, err := rowstore.Get[storedDocument](ctx, a.Table, a.order.Value.documentKey(a.run.Tenant, draft.FeeType))
	if err != nil {
		return err
	}
	number := row.Value.Number
	var lookupErr error
	if number == "" {
		number, lookupErr = a.generator.Lookup(ctx, a.run.Tenant, a.order.Value.request(draft))
	}
	status := DocumentParked
	if a.run.State == task.Closed {
		status = DocumentClosed
	}
	err = a.updateDocument(ctx, row, draft, func(document *Document) {
		document.Number = cmp.Or(document.Number, number)
		document.Reason = cmp.Or(document.Reason, a.run.LastError().Reason)
		document.Status = status
	})
	return cmp.Or(err, lookupErr)
}
