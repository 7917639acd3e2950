package orderpull

import (
	"cmp"
	"math"
	"slices"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
)

// The values of Suppressed.Why.
const (
	whyGift     = "gift"
	whyPart     = "bundle part"
	whyExcluded = "excluded carrier"
	whyRepeat   = "repeat"
	whyUnknown  = "not on the order"
)

// packing is the result of matching the parcels in an order's messages to its lines.
type packing struct {
	lines []connector.Line
	// unpacked holds, for each line, the quantity that is in no parcel yet.
	unpacked []int64
	parcels  []packedParcel
	// declaredComplete means that a message says the order is complete.
	declaredComplete bool
}

// packedParcel is a parcel whose contents have been matched to the order's lines.
type packedParcel struct {
	message    *Received
	index      int
	trackingNo string
	// quantities holds how much of each of the order's lines is in the parcel.
	quantities []int64
	suppressed []Suppressed
}

func quantities(lines []connector.Line) []int64 {
	all := make([]int64, len(lines))
	for i, line := range lines {
		all[i] = line.Quantity
	}
	return all
}

func allZero(quantities []int64) bool {
	return !slices.ContainsFunc(quantities, func(quantity int64) bool { return quantity > 0 })
}

// pack matches a shipment's messages to the order's lines.
//
// A held message may have a line that is not on the order, and is neither a gift nor part
// of a bundle. If it is the message of the task taskID, pack fails, so that a mistyped SKU
// cannot silently leave an order unshipped. Any other such message is left out, and stays held.
func pack(shipment *Shipment, lines []connector.Line, taskID string) (*packing, error) {
	p, seen := &packing{lines: lines, unpacked: quantities(lines)}, map[string]bool{}
	for i := range shipment.Messages {
		message := &shipment.Messages[i]
		if shipment.abandoned(message) {
			continue
		}
		if n := slices.IndexFunc(message.Parcels, p.hasUnknownLine); n >= 0 && message.held() {
			if message.TaskID != taskID {
				continue
			}
			return nil, failure.Permanent.Errorf(failure.Malformed,
				"internal order %q: parcels[%d] has a line that is not on the order; "+
					"mark it as a gift or a bundle's part, or correct it, and send the message again",
				message.InternalOrder, n)
		}
		p.declaredComplete = p.declaredComplete || message.Complete
		for n, parcel := range message.Parcels {
			if shipment.parcelAbandoned(message, n) {
				continue
			}
			packed := packedParcel{
				message: message, index: n, trackingNo: parcel.TrackingNo, quantities: make([]int64, len(lines)),
			}
			contents := digest(parcel)
			if seen[contents] {
				packed.suppress("", whyRepeat)
			} else {
				p.fill(&packed, parcel)
			}
			seen[contents] = true
			p.parcels = append(p.parcels, packed)
		}
	}
	return p, nil
}

func (p *packing) hasUnknownLine(parcel Parcel) bool {
	return len(p.lines) > 0 && slices.ContainsFunc(parcel.Lines, func(line ParcelLine) bool {
		return !line.Gift && line.ParentSKU == "" && p.countLines(line.matches) == 0
	})
}

func (l ParcelLine) matches(ordered connector.Line) bool {
	return ordered.ID == l.LineID || l.LineID == "" && ordered.SKU == l.SKU
}

func (l ParcelLine) isPartOf(ordered connector.Line) bool {
	return l.ParentSKU != "" && ordered.SKU == l.ParentSKU
}

func (p *packing) countLines(matches func(connector.Line) bool) (lines int) {
	for _, line := range p.lines {
		if matches(line) {
			lines++
		}
	}
	return lines
}

// complete reports whether the whole order is packed. If the connector maps no lines,
// only a message can say so.
func (p *packing) complete() bool {
	return p.declaredComplete || len(p.lines) > 0 && allZero(p.unpacked)
}

func (p *packedParcel) suppress(sku, why string) {
	p.suppressed = append(p.suppressed, Suppressed{p.trackingNo, sku, why})
}

// fill allocates a parcel's lines to the order's, and notes those that are suppressed.
func (p *packing) fill(into *packedParcel, parcel Parcel) {
	if len(parcel.Lines) == 0 || len(p.lines) == 0 {
		p.allocate(into, math.MaxInt64, func(connector.Line) bool { return true })
		return
	}
	bundles := map[string]bool{}
	for _, line := range parcel.Lines {
		name, matching := cmp.Or(line.SKU, line.LineID), p.countLines(line.matches)
		switch {
		// A gift has no line of its own if nothing matches it, or if the only line with its
		// SKU belongs to the same article that was paid for.
		case line.Gift && (matching == 0 || matching == 1 && line.LineID == "" && into.message.bought(line.SKU)):
			into.suppress(name, whyGift)
		case p.countLines(line.isPartOf) > 0:
			into.suppress(name, whyPart)
			// Every part names its bundle, so allocate the bundle only for the first.
			if !bundles[line.ParentSKU] {
				p.allocate(into, *cmp.Or(line.ParentQuantity, new(int64(math.MaxInt64))), line.isPartOf)
			}
			bundles[line.ParentSKU] = true
		case matching > 0:
			excess := p.allocate(into, line.Quantity, line.matches)
			if excess > 0 {
				into.suppress(name, whyRepeat)
			}
		case line.ParentSKU != "":
			into.suppress(name, whyPart)
		default:
			into.suppress(name, whyUnknown)
		}
	}
}

// allocate spreads a quantity over the matching lines, and returns what does not fit.
func (p *packing) allocate(into *packedParcel, quantity int64, matches func(connector.Line) bool) int64 {
	for i, line := range p.lines {
		if share := min(quantity, p.unpacked[i]); share > 0 && matches(line) {
			into.quantities[i] += share
			p.unpacked[i] -= share
			quantity -= share
		}
	}
	return quantity
}

// bought reports whether the message has the SKU in a line that is not a gift.
func (m *Message) bought(sku string) bool {
	return slices.ContainsFunc(m.Parcels, func(parcel Parcel) bool {
		return slices.ContainsFunc(parcel.Lines, func(line ParcelLine) bool { return line.SKU == sku && !line.Gift })
	})
}
