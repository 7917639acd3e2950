package orderpull

import (
	"slices"
	"strings"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
)

// plan turns the held messages into sends, which the task taskID will make. What earlier
// sends cover is never sent again, even if the level has changed since.
func (s *Shipment) plan(packed *packing, shipping *Shipping, taskID string) error {
	if len(packed.lines) == 0 && shipping.Level != OrderLevel {
		return failure.Permanent.Errorf(failure.Settings,
			"the connector maps no lines for the order, so it can be shipped only at the order level")
	}
	for _, parcel := range packed.parcels {
		message := parcel.message
		if message.Planned {
			continue
		}
		excluded := slices.ContainsFunc(shipping.ExcludedCarriers, func(name string) bool {
			return strings.EqualFold(name, message.Carrier)
		})
		send, needed := s.sendFor(parcel, packed.lines, shipping.Level)
		switch {
		case excluded:
			parcel.suppress("", whyExcluded)
		case needed:
			send.TaskID = taskID
			s.Sends = append(s.Sends, send)
		case len(parcel.suppressed) == 0 || !allZero(parcel.quantities):
			parcel.suppress("", whyRepeat)
		}
		message.Suppressed = append(message.Suppressed, parcel.suppressed...)
	}
	for _, parcel := range packed.parcels {
		parcel.message.Planned = true
	}
	return nil
}

// sendFor builds the send for a parcel, from what earlier sends do not cover. It is not
// needed if that leaves nothing to report.
func (s *Shipment) sendFor(parcel packedParcel, lines []connector.Line, level string) (send Send, needed bool) {
	type lineKey struct{ id, sku string }
	covered, first := map[lineKey]int64{}, true
	for _, earlier := range s.Sends {
		if earlier.State == Abandoned {
			continue
		}
		first = false
		for _, line := range earlier.Lines {
			covered[lineKey{line.ID, line.SKU}] += line.Quantity
		}
	}
	send = Send{
		InternalOrder: parcel.message.InternalOrder, Level: level, Carrier: parcel.message.Carrier,
		TrackingNo: parcel.trackingNo, WholeOrder: first, State: Unsent,
		MessageTaskID: parcel.message.TaskID, Parcel: parcel.index,
	}
	for i, line := range lines {
		uncovered := line.Quantity - covered[lineKey{line.ID, line.SKU}]
		line.Quantity = uncovered
		switch {
		case level == QuantityLevel:
			line.Quantity = min(uncovered, parcel.quantities[i])
		case level == ItemLevel && parcel.quantities[i] == 0:
			line.Quantity = 0
		}
		send.WholeOrder = send.WholeOrder && line.Quantity == uncovered
		if line.Quantity <= 0 {
			continue
		}
		send.Lines = append(send.Lines, line)
		if line.Quantity < uncovered {
			send.Unfinished = append(send.Unfinished, line.ID)
		}
	}
	if len(lines) == 0 {
		return send, first
	}
	return send, len(send.Lines) > 0 && !allZero(parcel.quantities) && (first || level != OrderLevel)
}
