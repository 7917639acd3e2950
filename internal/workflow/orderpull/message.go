package orderpull

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/inputrules"
)

// The levels of detail at which parcels are reported to a shop.
const (
	// OrderLevel sends one tracking number for the whole order.
	OrderLevel = "order"
	// ItemLevel sends one for each line.
	ItemLevel = "item"
	// QuantityLevel sends each parcel with its quantities.
	QuantityLevel = "quantity"
)

// The choices of when parcels are reported.
const (
	Immediately = "immediately"
	// WhenComplete waits until all of the order has been shipped.
	WhenComplete = "complete"
	// WhenMergedComplete waits for the orders that it was merged with too.
	WhenMergedComplete = "merged"
)

// The limits of a message.
const (
	maxParcels  = 100
	maxLines    = 1000
	maxQuantity = 1_000_000_000
	maxMerged   = 50
)

// Shipping says how shipments are reported to a shop.
type Shipping struct {
	Level  string `json:"level,omitzero"`
	Notify string `json:"notify,omitzero"`
	// ExcludedCarriers are never sent, in any letter case. What they carry counts as shipped.
	ExcludedCarriers []string `json:"excludedCarriers,omitzero"`
}

// withDefaults returns the settings with their defaults filled in, and checks them
// against what the connector can do.
func (s Shipping) withDefaults(c *connector.Connector) (*Shipping, error) {
	s.Level, s.Notify = cmp.Or(s.Level, OrderLevel), cmp.Or(s.Notify, Immediately)
	levels := []string{OrderLevel, ItemLevel, QuantityLevel}
	modes := []string{Immediately, WhenComplete, WhenMergedComplete}
	offered, _ := c.Stream(ordersType)

	var check validate.Checker
	check.That(slices.Contains(levels, s.Level), "level must be one of %v", levels)
	check.That(slices.Contains(modes, s.Notify), "notify must be one of %v", modes)
	check.That(c.CanShip(s.Level) && offered.Detail,
		"level is %s, at which the connector cannot ship an order and read it back", s.Level)
	return &s, check.First()
}

// Message reports what one internal order has shipped of one platform order.
type Message struct {
	Shop string `json:"shop"`
	// OrderID is the platform's.
	OrderID       string   `json:"orderId"`
	InternalOrder string   `json:"internalOrder"`
	Carrier       string   `json:"carrier"`
	Parcels       []Parcel `json:"parcels"`
	// Complete says that nothing more will ship, as when the rest was refunded.
	Complete bool `json:"complete,omitzero"`
	// MergedWith lists the shop's other orders that the internal order holds.
	MergedWith []string `json:"mergedWith,omitzero"`
}

// Parcel is one tracking number. With no lines it holds all that is left of the order.
type Parcel struct {
	TrackingNo string       `json:"trackingNo"`
	Lines      []ParcelLine `json:"lines,omitzero"`
}

// ParcelLine is matched to the order by LineID, or else by SKU.
type ParcelLine struct {
	LineID   string `json:"lineId,omitzero"`
	SKU      string `json:"sku,omitzero"`
	Quantity int64  `json:"quantity"`
	Gift     bool   `json:"gift,omitzero"`
	// ParentSKU marks a part of a bundle, which stands for the bundle's line.
	ParentSKU string `json:"parentSku,omitzero"`
	// ParentQuantity is how many bundles the parcel completes: by default, all that are left.
	ParentQuantity *int64 `json:"parentQuantity,omitzero"`
}

func (m *Message) check() error {
	var check validate.Checker
	check.Add(inputrules.ID.Check("orderId", m.OrderID))
	check.Add(inputrules.ID.Check("internalOrder", m.InternalOrder))
	check.Add(inputrules.ID.Check("carrier", m.Carrier))
	check.That(len(m.Parcels) >= 1 && len(m.Parcels) <= maxParcels, "parcels must have 1 to %d entries", maxParcels)
	check.That(len(m.MergedWith) <= maxMerged, "mergedWith may have at most %d entries", maxMerged)
	for i, id := range m.MergedWith {
		check.Add(inputrules.ID.Check(fmt.Sprintf("mergedWith[%d]", i), id))
	}
	lines := 0
	for i, parcel := range m.Parcels {
		lines += len(parcel.Lines)
		check.Add(validate.Within(fmt.Sprintf("parcels[%d]", i), parcel.check()))
	}
	check.That(lines <= maxLines, "parcels hold %d lines; the limit is %d", lines, maxLines)
	return check.First()
}

func (p Parcel) check() error {
	for i, line := range p.Lines {
		if err := line.check(); err != nil {
			return validate.Within(fmt.Sprintf("lines[%d]", i), err)
		}
	}
	return inputrules.ID.Check("trackingNo", p.TrackingNo)
}

func (l ParcelLine) check() error {
	var check validate.Checker
	check.That(l.LineID != "" || l.SKU != "", "sku or lineId is required")
	check.Add(inputrules.ID.Optional("lineId", l.LineID))
	check.Add(inputrules.ID.Optional("sku", l.SKU))
	check.Add(inputrules.ID.Optional("parentSku", l.ParentSKU))
	check.That(l.Quantity >= 1 && l.Quantity <= maxQuantity, "quantity must be from 1 to %d", maxQuantity)
	if bundles := l.ParentQuantity; bundles != nil {
		check.That(*bundles >= 0 && *bundles <= maxQuantity, "parentQuantity must be from 0 to %d", maxQuantity)
	}
	return check.First()
}
