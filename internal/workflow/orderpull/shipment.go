package orderpull

import (
	"context"
	"slices"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/pkg/codegen"
)

const keptAttempts = 20

// Shipment is all that has been shipped of one platform order.
type Shipment struct {
	Shop     string     `json:"shop"`
	OrderID  string     `json:"orderId"`
	Messages []Received `json:"messages"`
	Sends    []Send     `json:"sends"`
	// Complete means that the messages cover the whole order.
	Complete bool `json:"complete"`
	// MergedWith lists the orders whose messages have named this one.
	MergedWith []string `json:"mergedWith,omitzero"`
}

// Received is a message, and what became of it.
type Received struct {
	Message
	// Planned means that the message has been turned into sends. Until then it is held.
	Planned bool `json:"planned"`
	// Withdrawn means that its task was closed while it was held.
	Withdrawn   bool            `json:"withdrawn,omitzero"`
	Suppressed  []Suppressed    `json:"suppressed,omitzero"`
	TaskID      string          `json:"taskId"`
	ReceiveTime rowstore.Millis `json:"receiveTime"`
}

// Suppressed is a parcel that is not reported to the platform. If SKU is set, it is
// only that line of the parcel.
type Suppressed struct {
	TrackingNo string `json:"trackingNo"`
	SKU        string `json:"sku,omitzero"`
	// Why is gift, bundle part, excluded carrier, repeat or not on the order.
	Why string `json:"why"`
}

// SendState is where one call to the platform stands.
type SendState string

// The states of a send.
const (
	Unsent SendState = "unsent"
	// InDoubt may have reached the platform, so the order is read back before another try.
	InDoubt SendState = "in doubt"
	Sent    SendState = "sent"
	// Abandoned was unsent when its task was closed. Its lines can be sent by another message.
	Abandoned SendState = "abandoned"
)

// Send is one call that reports a parcel to the platform.
type Send struct {
	InternalOrder string           `json:"internalOrder"`
	Level         string           `json:"level"`
	Carrier       string           `json:"carrier"`
	TrackingNo    string           `json:"trackingNo"`
	Lines         []connector.Line `json:"lines"`
	WholeOrder    bool             `json:"wholeOrder"`
	// Unfinished names the lines that have more to ship.
	Unfinished []string  `json:"unfinished,omitzero"`
	State      SendState `json:"state"`
	Attempts   []Attempt `json:"attempts"`
	// TaskID is the only task that sends it.
	TaskID string `json:"taskId"`
	// MessageTaskID identifies the send's message. Parcel is its index in that message.
	MessageTaskID string `json:"messageTaskId"`
	Parcel        int    `json:"parcel"`
}

func (s *Send) addAttempt(at rowstore.Millis, outcome string) {
	s.Attempts = append(s.Attempts, Attempt{at, outcome})
	s.Attempts = s.Attempts[max(len(s.Attempts)-keptAttempts, 0):]
}

// Attempt is one call to the platform, or one check of whether a call took effect.
type Attempt struct {
	Time    rowstore.Millis `json:"time"`
	Outcome string          `json:"outcome"`
}

type storedShipment struct {
	Shipment
	Tenant string `json:"tenant"`
	Lock   lock   `json:"lock,omitzero"`
	// Unmerged lists the orders that a corrected message no longer names. They may be
	// waiting for this order, so each stays listed until it has been given a task.
	Unmerged []string `json:"parted,omitzero"`
}

func shipmentKey(tenant, shop, orderID string) rowstore.Key {
	return rowstore.KeyOf("shipment", tenant, shop, orderID)
}

func heldList(tenant, shop string) string { return "held#" + tenant + "#" + shop }

// Place implements [rowstore.Placed].
func (s *storedShipment) Place() rowstore.Place {
	if !s.hasHeldMessage() {
		return rowstore.Place{}
	}
	return rowstore.Place{List: heldList(s.Tenant, s.Shop), Created: s.Messages[0].ReceiveTime}
}

func (m *Received) held() bool { return !m.Planned && !m.Withdrawn }

func (s *Shipment) hasHeldMessage() bool {
	return slices.ContainsFunc(s.Messages, func(m Received) bool { return m.held() })
}

// SubmitShipment stores a message and queues its task. It is safe to repeat. A
// message can be corrected while it is held, or once its sends are abandoned.
func (s *Service) SubmitShipment(ctx context.Context, tenant string, message Message) (Queued, error) {
	if err := message.check(); err != nil {
		return Queued{}, err
	}
	job, shop, err := s.currentSettings(ctx, tenant, message.Shop)
	if err != nil {
		return Queued{}, err
	}
	if shop.Shipping == nil {
		return Queued{}, validate.Errorf("shop %s has no shipping settings; add them to it first", message.Shop)
	}
	if err := s.linkMerged(ctx, tenant, message); err != nil {
		return Queued{}, err
	}

	job.OrderID = message.OrderID
	spec := job.spec(tenant, shipKind)
	row := rowstore.New[storedShipment](s.Table, shipmentKey(tenant, message.Shop, message.OrderID))
	err = row.Update(ctx, func(stored *storedShipment) (bool, error) {
		var replacedTaskID string
		at := slices.IndexFunc(stored.Messages, func(known Received) bool {
			return known.InternalOrder == message.InternalOrder
		})
		if at >= 0 {
			known := stored.Messages[at]
			if digest(known.Message) == digest(message) {
				// This is a repeat, but the first request may have died before it added the task.
				spec.ID = known.TaskID
				return false, nil
			}
			if err := stored.removeCorrected(at, message); err != nil {
				return false, err
			}
			replacedTaskID = known.TaskID
		}
		spec = job.spec(tenant, shipKind, digest(message, replacedTaskID), message.OrderID)
		stored.Tenant, stored.Shop, stored.OrderID = tenant, message.Shop, message.OrderID
		stored.Messages = append(stored.Messages, Received{Message: message, TaskID: spec.ID, ReceiveTime: s.Time()})
		return true, nil
	})
	if err == nil {
		_, err = s.Tasks.Add(ctx, spec)
	}
	return Queued{[]string{spec.ID}}, err
}

// removeCorrected removes the message at an index, to make way for its correction.
// It refuses if the message has sends that were not abandoned.
func (s *storedShipment) removeCorrected(at int, correction Message) error {
	old := &s.Messages[at]
	if old.Planned && !s.abandoned(old) {
		return codegen.ErrKeyReused.Errorf("internal order %q has told of this order before, with other contents; "+
			"to change a tracking number, use the action %s", correction.InternalOrder, changeTracking)
	}
	for _, id := range old.MergedWith {
		if !slices.Contains(correction.MergedWith, id) {
			s.Unmerged = append(s.Unmerged, id)
		}
	}
	s.Messages = slices.Delete(s.Messages, at, at+1)
	return nil
}
