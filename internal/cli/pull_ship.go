package cli

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/rulefile"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

var shipmentKind = rulefile.Kind{
	Noun:  "shipment",
	Typed: `complete|parcels\[\d+\]\.lines\[\d+\]\.(quantity|gift|parentQuantity)`,
}

func newShipCommand() *cobra.Command {
	return pullWorkflow.verb(&cobra.Command{
		Use:   "ship FILE...",
		Short: "Submit shipments, for their shops to be told of",
		Long: `Submit the shipment messages in JSON or YAML files that hold one or a list, and print
the task of each. - is standard input. One that is refused does not stop the others.
It is safe to repeat. A message is like this:

  shop: tmall
  orderId: "2001"
  internalOrder: ORD202607150001
  carrier: SF
  parcels:
    - trackingNo: SF1234567890`,
		Example: "  codegen pull ship shipments.yaml",
	}, func(c workflowCall) error {
		messages, err := c.parseFiles(shipmentKind.Read, c.args...)
		if err != nil {
			return fmt.Errorf("nothing was sent:\n%w", err)
		}
		var replies []jsontext.Value
		var rows [][]string
		err = c.forEach("Submitting", messages, func(message *rulefile.Document) error {
			var queued jsontext.Value
			err := c.ask(workflowapi.SubmitShipmentPath, nil, message.JSON, &queued)
			if err == nil {
				replies = append(replies, queued)
				rows = append(rows, queuedRows(queued)...)
			}
			return locate(message, err)
		})
		return errors.Join(err, c.print(replies, rows...))
	})
}

func newShipmentCommand() *cobra.Command {
	internalOrder := textColumn("INTERNAL ORDER", "internalOrder")
	messages := []column{
		internalOrder, timeColumn("RECEIVED", "receiveTime"),
		{"HELD", func(message object) string { return fmt.Sprint(!decoded[bool](message["planned"])) }},
		listColumn("PARCELS", "parcels", func(parcel object) string { return parcel.text("trackingNo") }),
		listColumn("SUPPRESSED", "suppressed", func(left object) string {
			return strings.TrimSpace(left.text("trackingNo")+" "+left.text("sku")) + " (" + left.text("why") + ")"
		}),
		textColumn("TASK", "taskId"),
	}
	sends := []column{
		internalOrder,
		textColumn("CARRIER", "carrier"),
		textColumn("TRACKING", "trackingNo"),
		textColumn("LEVEL", "level"),
		textColumn("STATE", "state"),
		listColumn("ATTEMPTS", "attempts", func(attempt object) string { return attempt.text("outcome") }),
	}
	return pullWorkflow.showVerb(queryVerb{
		use:       "shipment SHOP ORDER",
		short:     "Show what was shipped of an order, and what its shop was told",
		example:   "codegen pull shipment tmall 2001",
		path:      workflowapi.GetShipmentPath,
		arguments: []string{"shop", "orderId"},
	}, detail{
		fields: []column{
			textColumn("SHOP", "shop"),
			textColumn("ORDER", "orderId"),
			textColumn("COMPLETE", "complete"),
			textColumn("MERGED WITH", "mergedWith"),
		},
		tables: []memberTable{{"messages", messages}, {"sends", sends}},
	}.print)
}
