package cli

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/rulefile"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	// batchOrders is well below the route's limit, so that a slow table still stores a batch in time.
	batchOrders = 200
	// batchBytes leaves room for what surrounds the orders.
	batchBytes = workflowapi.MaxOrderBody - batchOrders - len(`{"orders":[]}`)
)

func newSubmitCommand() *cobra.Command {
	return billingWorkflow.verb(&cobra.Command{
		Use:   "submit FILE",
		Short: "Submit any number of orders to be billed",
		Long: `Submit the orders in a JSON file: an array, one order a line, one order, or
{"orders": [...]}. - is standard input. An order is
{"orderType": "...", "orderNo": "...", "data": {...}}, with an optional "version".

They are sent in batches, and the first bad order stops the command. It is safe to
run again: an order that is already stored is left as it is.`,
		Example: "  codegen billing submit orders.jsonl\n  export-orders | codegen billing submit -",
	}, submitOrders)
}

// submitted counts orders by what their submission did.
type submitted map[string]int

func submitOrders(c workflowCall) error {
	file, content, err := c.readFile(c.arg(0))
	if err != nil {
		return err
	}
	orders, err := rulefile.ReadRecords(file, content, "orders")
	if err != nil {
		return fmt.Errorf("nothing was sent: %w", err)
	}
	results := submitted{"created": 0, "updated": 0, "unchanged": 0, "outdated": 0}
	stored, err := results.send(c, file, orders)
	if errors.Is(err, errWorkflowOff) {
		return err
	} else if err != nil {
		return fmt.Errorf("stopped after %d of %d orders; it is safe to run again:\n%w", stored, len(orders), err)
	}
	return c.print(results, row(fmt.Sprintf("%d created, %d updated, %d unchanged, %d outdated",
		results["created"], results["updated"], results["unchanged"], results["outdated"])))
}

func (s submitted) send(c workflowCall, file string, orders []rulefile.Record) (stored int, _ error) {
	progress := newProgress(c.command, "Submitting", int64(len(orders)))
	defer progress.Close()
	for stored < len(orders) {
		batch := nextBatch(orders[stored:])
		var receipts []object
		err := c.ask(workflowapi.SubmitOrdersPath, nil, map[string]any{"orders": batch}, &receipts)
		if index, refusal := refusedOrder(err, len(batch)); refusal != nil {
			return stored, fmt.Errorf("%s:%d: order %d: %w", file, orders[stored+index].Line, stored+index+1, refusal)
		} else if err != nil {
			return stored, err
		}
		for _, receipt := range receipts {
			s[receipt.text("result")]++
		}
		stored += len(batch)
		_ = progress.Add(len(batch))
	}
	return stored, nil
}

// nextBatch returns as many of the first orders as fit in one request. An order that
// is too large gets a batch of its own, so that the service's refusal is about it alone.
func nextBatch(orders []rulefile.Record) (batch []jsontext.Value) {
	size := 0
	for _, order := range orders[:min(len(orders), batchOrders)] {
		size += len(order.JSON)
		if size > batchBytes && batch != nil {
			break
		}
		batch = append(batch, order.JSON)
	}
	return batch
}

// orderInMessage splits a refusal such as "orders[3].orderNo is required" into the index and the rest.
var orderInMessage = regexp.MustCompile(`(?s)^orders\[(\d+)\][.:]? ?(.*)`)

// refusedOrder finds which order of a batch an error is about. The refusal is nil if it is about none.
func refusedOrder(err error, batchSize int) (index int, refusal error) {
	if !refusesItem(err) {
		return 0, nil
	}
	failure := codegen.AsError(err)
	if named := orderInMessage.FindStringSubmatch(failure.Message); named != nil {
		index, _ = strconv.Atoi(named[1])
		if index < batchSize {
			return index, failure.Code.Errorf("%s", named[2])
		}
	} else if batchSize == 1 {
		return 0, err
	}
	return 0, nil
}
