package connector

import (
	"context"
	"encoding/json/jsontext"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

// shipLevels go from coarse to fine.
var shipLevels = []string{"order", "item", "quantity"}

// Parcel is one shipment of one order.
type Parcel struct {
	OrderID, Level, Carrier, TrackingNo string
	// Lines are needed at every level, since some platforms ship only by line.
	Lines []Line
	// WholeOrder means that the parcel holds all of the order's lines in full.
	WholeOrder bool
	// Unfinished holds the IDs of the Lines that a later parcel has more of.
	Unfinished     []string
	IdempotencyKey string
}

func (p Parcel) lineValues() []values {
	lines := make([]values, len(p.Lines))
	for i, line := range p.Lines {
		lines[i] = values{
			"id":         line.ID,
			"sku":        line.SKU,
			"quantity":   line.Quantity,
			"unfinished": slices.Contains(p.Unfinished, line.ID),
		}
	}
	return lines
}

// shipCall returns the call for a level, or else for the next finer one.
func (c *Connector) shipCall(level string) *call {
	if start := slices.Index(shipLevels, level); start >= 0 {
		for _, finer := range shipLevels[start:] {
			if ship := c.definition.Ship[finer]; ship != nil {
				return ship
			}
		}
	}
	return nil
}

// Ship tells the platform of a parcel. A parcel that holds the whole order is sent
// at the coarsest level that the connector has, whatever its own Level, because
// platforms refuse a split shipment with only one part.
func (s *Session) Ship(ctx context.Context, p Parcel) error {
	ship := s.Connector.shipCall(p.Level)
	if ship == nil {
		return settingsError("the connector cannot ship at the level %.40q", p.Level)
	}
	if p.WholeOrder {
		ship = s.Connector.shipCall(shipLevels[0])
	}
	if len(p.Lines) == 0 && ship != s.Connector.definition.Ship[shipLevels[0]] {
		return settingsError("the platform ships by line, and the parcel has none")
	}
	_, err := s.write(ctx, ship, values{
		"orderId": p.OrderID, "carrier": p.Carrier, "trackingNo": p.TrackingNo,
		"lines": p.lineValues(), "wholeOrder": p.WholeOrder, "idempotencyKey": p.IdempotencyKey,
	})
	return err
}

// TrackingNumbers reads an order back, and returns an entry for each shipment.
func (s *Session) TrackingNumbers(ctx context.Context, orderID string) ([]string, error) {
	if s.Connector.definition.Tracking == nil {
		return nil, settingsError("the connector cannot read tracking numbers")
	}
	o, err := s.begin()
	if err != nil {
		return nil, err
	}
	result, err := o.run(ctx, s.Connector.definition.Tracking, values{"orderId": orderID})
	if err != nil {
		return nil, err
	}
	var numbers []string
	for _, number := range result.Array() {
		if number.Type != gjson.String && number.Type != gjson.Number && number.Type != gjson.Null {
			return nil, withDoubt(badReply("has something other than text where a tracking number belongs"), false)
		}
		if text := jsontemplate.Text(number); text != "" && number.Type != gjson.Null {
			numbers = append(numbers, text)
		}
	}
	return numbers, nil
}

// Act runs a configured action. The result is {} if the action maps none.
func (s *Session) Act(
	ctx context.Context, action string, input jsontext.Value, idempotencyKey string,
) (jsontext.Value, error) {
	if err := s.Connector.CheckAction(action, input); err != nil {
		return nil, settingsError("%v", err)
	}
	own := values{"input": orEmpty(input), "idempotencyKey": idempotencyKey}
	result, err := s.write(ctx, s.Connector.definition.Actions[action], own)
	if err != nil {
		return nil, err
	}
	if !result.Exists() {
		return orEmpty(nil), nil
	}
	data, failed := canonical(result)
	if failed != nil {
		return nil, withDoubt(failed, true)
	}
	return data, nil
}

// write makes a call that changes something on the platform.
func (s *Session) write(ctx context.Context, write *call, own values) (gjson.Result, error) {
	o, err := s.begin()
	if err != nil {
		return gjson.Result{}, err
	}
	o.writes = true
	return o.run(ctx, write, own)
}
