package billing

import (
	"encoding/json/jsontext"

	"github.com/codegen/codegen/internal/workflow/rowstore"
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

var documentStatuses = []DocumentStatus{
	DocumentIssued, DocumentSucceeded, DocumentFailed, DocumentParked, DocumentClosed,
}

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

type storedDocument struct {
	Document
	Tenant string `json:"tenant"`
	// Epoch is the [task.Run.Epoch] of the last worker that wrote the row.
	Epoch int `json:"epoch"`
}

func (id OrderID) documentKey(tenant, feeType string) rowstore.Key {
	return rowstore.KeyOf("document", tenant, id.OrderType, feeType, id.OrderNo)
}

func documentList(tenant string, status DocumentStatus) string {
	return "documents#" + tenant + "#" + string(status)
}

// Place implements [rowstore.Placed].
func (d *storedDocument) Place() rowstore.Place {
	return rowstore.Place{List: documentList(d.Tenant, d.Status), Created: d.CreateTime, Label: d.FeeType}
}
