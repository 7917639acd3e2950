package billing

import (
	"encoding/json/jsontext"
	"fmt"

	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/pkg/codegen"
)

// FeeStatus is how far an order's billing has come.
type FeeStatus int

// The fee statuses. Only Succeeded is final.
const (
	NotGenerated FeeStatus = iota + 1
	Generating
	Succeeded
	Failed
)

// unbilledQueue holds only the orders in NotGenerated, so a scan never reads a billed one.
const unbilledQueue = "billing#orders"

// changedMark ends the label of an order whose data has changed since it was frozen.
const changedMark = "\tchanged"

// OrderID names an order. Two types may use the same number.
type OrderID struct {
	OrderType string `json:"orderType"`
	OrderNo   string `json:"orderNo"`
}

func (id OrderID) key(tenant string) rowstore.Key {
	return rowstore.KeyOf("order", tenant, id.OrderType, id.OrderNo)
}

func (id OrderID) taskID() string { return billKind + "/" + id.OrderType + "/" + id.OrderNo }

// request asks for the number of one document. The idempotency key names the order
// and the fee, so that every attempt gets the same number.
func (id OrderID) request(draft Draft) codegen.Request {
	request := draft.request()
	request.IdempotencyKey = "billing/" + id.OrderType + "/" + draft.FeeType + "/" + id.OrderNo
	return request
}

// OrderSummary is an order without its data.
type OrderSummary struct {
	OrderID
	// Version is the sender's own.
	Version codegen.Int `json:"version,omitzero"`
	// Revision counts the changes to the data, from 1.
	Revision  int       `json:"revision"`
	FeeStatus FeeStatus `json:"feeStatus"`
	// BilledRevision is the one that was frozen. A change after it is kept, but never billed.
	BilledRevision int `json:"billedRevision,omitzero"`
	// Reason says why the status is Failed.
	Reason     string          `json:"reason,omitzero"`
	TaskID     string          `json:"taskId"`
	CreateTime rowstore.Millis `json:"createTime"`
	UpdateTime rowstore.Millis `json:"updateTime"`
}

type storedOrder struct {
	OrderSummary
	Tenant string         `json:"tenant"`
	Data   jsontext.Value `json:"data"`
	// BilledData is set when the data first changes after it was frozen.
	BilledData jsontext.Value `json:"billedData,omitzero"`
	Drafts     []Draft        `json:"drafts,omitzero"`
	// ResumedRevision is the last revision that restarted a parked task. It keeps
	// one correction from restarting the task twice.
	ResumedRevision int `json:"resumedRevision,omitzero"`
	// Epoch is the [task.Run.Epoch] of the last worker that wrote the status.
	Epoch int `json:"epoch,omitzero"`
}

// frozen reports whether the order's documents have been worked out and stored.
func (o *storedOrder) frozen() bool { return o.BilledRevision > 0 }

func (o *storedOrder) billedData() jsontext.Value {
	if o.BilledData != nil {
		return o.BilledData
	}
	return o.Data
}

func orderList(tenant string, status FeeStatus) string {
	return fmt.Sprintf("orders#%s#%d", tenant, status)
}

// Place implements [rowstore.Placed].
func (o *storedOrder) Place() rowstore.Place {
	place := rowstore.Place{List: orderList(o.Tenant, o.FeeStatus), Created: o.CreateTime, Label: o.OrderType}
	if o.BilledData != nil {
		place.Label += changedMark
	}
	if o.FeeStatus == NotGenerated {
		place.Queue, place.Due = unbilledQueue, o.CreateTime
	}
	return place
}

// setStatus reports whether it made the change. It refuses once the order has
// succeeded, or a worker with a later lease has set the status.
func (o *storedOrder) setStatus(epoch int, status FeeStatus, reason string, now rowstore.Millis) bool {
	if o.FeeStatus == Succeeded || epoch < o.Epoch {
		return false
	}
	o.Epoch, o.FeeStatus, o.Reason, o.UpdateTime = epoch, status, reason, now
	return true
}
