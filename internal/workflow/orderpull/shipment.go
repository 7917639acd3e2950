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
	// Planned is false while the message is held.
	Planned bool `json:"planned"`
	// Withdrawn means that its task was closed while it was held.
	Withdrawn   bool            `json:"withdrawn,omitzero"`
	Suppressed  []Suppressed    `json:"suppressed,omitzero"`
	TaskID      string          `json:"taskId"`
	ReceiveTime rowstore.Millis `json:"receiveTime"`
}

// Suppressed is a parcel, or with a SKU one of its lines, that the platform is not told of.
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

// Send is one parcel as the platform is told of it.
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
	// MessageTaskID names its message, and Parcel is its place there, from 0.
	MessageTaskID string `json:"messageTaskId"`
	Parcel        int    `json:"parcel"`
}

func (s *Send) note(at rowstore.Millis, outcome string) {
	s.Attempts = append(s.Attempts[max(len(s.Attempts)-keptAttempts+1, 0):], Attempt{at, outcome})
}

// Attempt is one call, or one reading back.
type Attempt struct {
	Time    rowstore.Millis `json:"time"`
	Outcome string          `json:"outcome"`
}

type storedShipment struct {
	Shipment
	Tenant string `json:"tenant"`
	Lock   lock   `json:"lock,omitzero"`
	// Parted lists the orders that a corrected message no longer names, until they are woken.
	Parted []string `json:"parted,omitzero"`
}

func shipmentKey(tenant, shop, orderID string) rowstore.Key {
	return rowstore.Alone("shipment", tenant, shop, orderID)
}

func heldList(tenant, shop string) string { return "held#" + tenant + "#" + shop }

// Place implements [rowstore.Placed].
func (s *storedShipment) Place() rowstore.Place {
	if !s.holds() {
		return rowstore.Place{}
	}
	return rowstore.Place{List: heldList(s.Tenant, s.Shop), Created: s.Messages[0].ReceiveTime}
}

func (m *Received) held() bool { return !m.Planned && !m.Withdrawn }

func (s *Shipment) holds() bool {
	return slices.ContainsFunc(s.Messages, func(m Received) bool { return m.held() })
}

// SubmitShipment stores a message and queues its task. It is safe to repeat. A
// message can be corrected while it is held, or once its sends are abandoned.
func (s *Service) SubmitShipment(ctx context.Context, tenant string, m Message) (Queued, error) {
	if err := m.check(); err != nil {
		return Queued{}, err
	}
	j, shop, err := s.current(ctx, tenant, m.Shop)
	if err != nil {
		return Queued{}, err
	} else if shop.Shipping == nil {
		return Queued{}, validate.Errorf("shop %s has no shipping settings; add them to it first", m.Shop)
	}
	j.OrderID = m.OrderID
	spec := j.spec(tenant, shipKind)
	if err := s.link(ctx, tenant, m); err != nil {
		return Queued{}, err
	}

	row := rowstore.New[storedShipment](s.Table, shipmentKey(tenant, m.Shop, m.OrderID))
	err = row.Update(ctx, func(stored *storedShipment) (bool, error) {
		at := slices.IndexFunc(stored.Messages, func(known Received) bool { return known.InternalOrder == m.InternalOrder })
		var replaces string
		if at >= 0 {
			known := &stored.Messages[at]
			if spec.ID = known.TaskID; digest(known.Message) == digest(m) {
				return false, nil
			} else if known.Planned && !stored.abandoned(known) {
				return false, codegen.ErrKeyReused.Errorf(
					"internal order %q has told of this order before, with other contents; to change a tracking number, use the action %s", m.InternalOrder, changeTracking)
			}
			replaces = known.TaskID
			stored.Parted = append(stored.Parted, slices.DeleteFunc(known.MergedWith, func(id string) bool { return slices.Contains(m.MergedWith, id) })...)
			stored.Messages = slices.Delete(stored.Messages, at, at+1)
		}
		spec = j.spec(tenant, shipKind, digest(m, replaces), m.OrderID)
		stored.Tenant, stored.Shop, stored.OrderID = tenant, m.Shop, m.OrderID
		stored.Messages = append(stored.Messages, Received{Message: m, TaskID: spec.ID, ReceiveTime: s.Time()})
		return true, nil
	})
	if err == nil {
		_, err = s.Tasks.Add(ctx, spec)
	}
	return Queued{[]string{spec.ID}}, err
}
