package orderpull

import (
	"cmp"
	"math"
	"slices"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
)

// Why something is suppressed.
const (
	whyGift     = "gift"
	whyPart     = "bundle part"
	whyExcluded = "excluded carrier"
	whyRepeat   = "repeat"
	whyUnknown  = "not on the order"
)

// packing is an order's messages, matched to its lines.
type packing struct {
	lines []connector.Line
	// left holds what no parcel has, for each line.
	left    []int64
	parcels []packed
	// declared means that a message says the order is complete.
	declared bool
}

// packed is a parcel in the order's terms.
type packed struct {
	message    *Received
	index      int
	trackingNo string
	// holds has a quantity for each of the order's lines.
	holds      []int64
	suppressed []Suppressed
}

func quantities(lines []connector.Line) []int64 {
	all := make([]int64, len(lines))
	for i, line := range lines {
		all[i] = line.Quantity
	}
	return all
}

func none(quantities []int64) bool {
	return !slices.ContainsFunc(quantities, func(quantity int64) bool { return quantity > 0 })
}

// pack fails if the task's own message has a line that matches nothing and is neither a
// gift nor a part: a mistyped SKU must not leave an order unshipped in silence. Another
// task's message of that sort stays held, and holds up no other.
func pack(shipment *Shipment, lines []connector.Line, taskID string) (*packing, error) {
	p, seen := &packing{lines: lines, left: quantities(lines)}, map[string]bool{}
	for i := range shipment.Messages {
		message := &shipment.Messages[i]
		if shipment.abandoned(message) {
			continue
		}
		if n := slices.IndexFunc(message.Parcels, p.hasStrayLine); n >= 0 && message.held() {
			if message.TaskID != taskID {
				continue
			}
			return nil, failure.Permanent.Errorf(failure.Malformed,
				"internal order %q: parcels[%d] has a line that is not on the order; mark it as a gift or a bundle's part, or correct it, and send the message again",
				message.InternalOrder, n)
		}
		p.declared = p.declared || message.Complete
		for n, parcel := range message.Parcels {
			if shipment.parcelAbandoned(message, n) {
				continue
			}
			next, name := packed{message: message, index: n, trackingNo: parcel.TrackingNo, holds: make([]int64, len(lines))}, digest(parcel)
			if seen[name] {
				next.suppress("", whyRepeat)
			} else {
				p.fill(&next, parcel)
			}
			p.parcels, seen[name] = append(p.parcels, next), true
		}
	}
	return p, nil
}

func (p *packing) hasStrayLine(parcel Parcel) bool {
	return len(p.lines) > 0 && slices.ContainsFunc(parcel.Lines, func(line ParcelLine) bool {
		return !line.Gift && line.ParentSKU == "" && p.count(line.is) == 0
	})
}

func (l ParcelLine) is(ordered connector.Line) bool {
	return ordered.ID == l.LineID || l.LineID == "" && ordered.SKU == l.SKU
}

func (l ParcelLine) isPartOf(ordered connector.Line) bool {
	return l.ParentSKU != "" && ordered.SKU == l.ParentSKU
}

func (p *packing) count(matches func(connector.Line) bool) (lines int) {
	for _, line := range p.lines {
		if matches(line) {
			lines++
		}
	}
	return lines
}

// complete needs a message's word if the connector maps no lines.
func (p *packing) complete() bool { return p.declared || len(p.lines) > 0 && none(p.left) }

func (p *packed) suppress(sku, why string) {
	p.suppressed = append(p.suppressed, Suppressed{p.trackingNo, sku, why})
}

func (p *packing) fill(into *packed, parcel Parcel) {
	if len(parcel.Lines) == 0 || len(p.lines) == 0 {
		p.take(into, math.MaxInt64, func(connector.Line) bool { return true })
		return
	}
	bundles := map[string]bool{}
	for _, line := range parcel.Lines {
		switch name, matching := cmp.Or(line.SKU, line.LineID), p.count(line.is); {
		// An article that is on the order once, and was paid for, has no line as a gift.
		case line.Gift && (matching == 0 || matching == 1 && line.LineID == "" && into.message.bought(line.SKU)):
			into.suppress(name, whyGift)
		case p.count(line.isPartOf) > 0:
			// Each of a bundle's parts names it, and it is shipped once.
			if into.suppress(name, whyPart); !bundles[line.ParentSKU] {
				p.take(into, *cmp.Or(line.ParentQuantity, new(int64(math.MaxInt64))), line.isPartOf)
			}
			bundles[line.ParentSKU] = true
		case matching > 0:
			if p.take(into, line.Quantity, line.is) > 0 {
				into.suppress(name, whyRepeat)
			}
		case line.ParentSKU != "":
			into.suppress(name, whyPart)
		default:
			into.suppress(name, whyUnknown)
		}
	}
}

// take spreads a quantity over the matching lines, and returns what is over.
func (p *packing) take(into *packed, quantity int64, matches func(connector.Line) bool) int64 {
	for i, line := range p.lines {
		if share := min(quantity, p.left[i]); share > 0 && matches(line) {
			into.holds[i], p.left[i], quantity = into.holds[i]+share, p.left[i]-share, quantity-share
		}
	}
	return quantity
}

// bought tells a gift from the same article, paid for.
func (m *Message) bought(sku string) bool {
	return slices.ContainsFunc(m.Parcels, func(parcel Parcel) bool {
		return slices.ContainsFunc(parcel.Lines, func(line ParcelLine) bool { return line.SKU == sku && !line.Gift })
	})
}
