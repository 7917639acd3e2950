package orderpull

import (
	"slices"
	"strings"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
)

// plan turns the messages that are held into sends of one task. What earlier
// sends cover is never sent again, even if the level has changed since.
func (s *Shipment) plan(p *packing, shipping *Shipping, taskID string) error {
	if len(p.lines) == 0 && shipping.Level != OrderLevel {
		return failure.Permanent.Errorf(failure.Settings, "the connector maps no lines for the order, so it can be shipped only at the order level")
	}
	for _, parcel := range p.parcels {
		message := parcel.message
		if message.Planned {
			continue
		}
		excluded := slices.ContainsFunc(shipping.ExcludedCarriers, func(name string) bool { return strings.EqualFold(name, message.Carrier) })
		switch send, needed := s.sendFor(parcel, p.lines, shipping.Level); {
		case excluded:
			parcel.suppress("", whyExcluded)
		case needed:
			send.TaskID = taskID
			s.Sends = append(s.Sends, send)
		case len(parcel.suppressed) == 0 || !none(parcel.holds):
			parcel.suppress("", whyRepeat)
		}
		message.Suppressed = append(message.Suppressed, parcel.suppressed...)
	}
	for _, parcel := range p.parcels {
		parcel.message.Planned = true
	}
	return nil
}

func (s *Shipment) sendFor(parcel packed, lines []connector.Line, level string) (send Send, needed bool) {
	told, first := map[string]int64{}, true
	for _, earlier := range s.Sends {
		if earlier.State == Abandoned {
			continue
		}
		first = false
		for _, line := range earlier.Lines {
			told[line.ID+"\x00"+line.SKU] += line.Quantity
		}
	}
	send = Send{
		InternalOrder: parcel.message.InternalOrder, Level: level, Carrier: parcel.message.Carrier,
		TrackingNo: parcel.trackingNo, WholeOrder: first, State: Unsent,
		MessageTaskID: parcel.message.TaskID, Parcel: parcel.index,
	}
	for i, line := range lines {
		untold := line.Quantity - told[line.ID+"\x00"+line.SKU]
		switch line.Quantity = untold; {
		case level == QuantityLevel:
			line.Quantity = min(untold, parcel.holds[i])
		case level == ItemLevel && parcel.holds[i] == 0:
			line.Quantity = 0
		}
		send.WholeOrder = send.WholeOrder && line.Quantity == untold
		if line.Quantity <= 0 {
			continue
		}
		if send.Lines = append(send.Lines, line); line.Quantity < untold {
			send.Unfinished = append(send.Unfinished, line.ID)
		}
	}
	if len(lines) == 0 {
		return send, first
	}
	return send, len(send.Lines) > 0 && !none(parcel.holds) && (first || level != OrderLevel)
}
