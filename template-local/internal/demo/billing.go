package demo

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/webhook"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	billingsamples "github.com/codegen/codegen/template-local/billing"
	"github.com/codegen/codegen/template-local/internal/caller"
)

// sampleAmounts is what the sample orders come to, by order and fee type.
var sampleAmounts = map[string]string{
	"SO-1001 receivable":        "2600.00",
	"SO-1001 payable":           "85.50",
	"SO-1002 receivable":        "147.75",
	"PO-2001 farmer-payable":    "6993.50",
	"MS-3001 farmer-receivable": "2520.00",
	"MP-4001 payable":           "15260.00",
	"RT-5001 farmer-payable":    "157.50",
}

// failsOnce is the document whose first delivery fails.
const failsOnce = "SO-1001 payable"

// Billing bills the sample orders, and lets one delivery fail.
func Billing(ctx context.Context, env Environment) error {
	receiver := workflowtest.NewReceiver()
	defer receiver.Close()
	receiver.Answer(func(delivery workflowtest.Delivery) int {
		if name, _ := delivered(delivery); name == failsOnce && delivery.Attempt == 1 {
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	})
	orders, err := env.submitSamples(ctx, receiver.URL())
	if err != nil {
		return err
	}
	type orderPage = rowstore.Page[billing.OrderSummary]
	billed := func() (orderPage, error) {
		status := fmt.Sprint(billing.Succeeded)
		return caller.Ask[orderPage](ctx, env.Service, workflowapi.PageOrdersPath, "feeStatus", status)
	}
	hasAll := func(page orderPage) bool { return len(page.List) == orders }
	if _, err := Await(ctx, "the orders to be billed", billed, hasAll); err != nil {
		return err
	}
	documents, err := env.showDocuments(ctx)
	if err != nil {
		return err
	}
	return env.showDeliveries(ctx, documents, receiver.Deliveries())
}

// delivered names the document in a delivery, and gives its amount.
func delivered(delivery workflowtest.Delivery) (name, amount string) {
	var body billing.Delivery
	// A body that cannot be read matches no document.
	_ = json.Unmarshal([]byte(delivery.Body), &body)
	return body.OrderNo + " " + body.FeeType, body.Amount
}

func (e Environment) submitSamples(ctx context.Context, receiverURL string) (orders int, _ error) {
	target := &webhook.Target{URL: receiverURL, Secret: "erp"}
	samples, err := billingsamples.Read()
	if err := cmp.Or(err, e.SetSecret(target.Secret, workflowtest.SigningSecret)); err != nil {
		return 0, err
	}
	if err := samples.Create(ctx, e.Service, target); err != nil {
		return 0, err
	}
	for _, wanted := range []string{"created", "unchanged"} {
		receipts, err := caller.Send[[]billing.Receipt](
			ctx, e.Service, workflowapi.SubmitOrdersPath, samples.Orders)
		if err != nil {
			return 0, err
		}
		if slices.ContainsFunc(receipts, func(receipt billing.Receipt) bool { return receipt.Result != wanted }) {
			return 0, fmt.Errorf("every order should be %s, but the receipts are %+v", wanted, receipts)
		}
	}
	orders = len(samples.Orders.Orders)
	e.say("Saved %d number rules and %d plans. Submitted %d orders, twice.",
		len(samples.Rules), len(samples.Plans), orders)
	return orders, nil
}

// showDocuments prints and checks the documents, and returns them by the names in sampleAmounts.
func (e Environment) showDocuments(ctx context.Context) (map[string]billing.Document, error) {
	page, err := caller.Ask[rowstore.Page[billing.Document]](ctx, e.Service, workflowapi.PageDocumentsPath)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(page.List, func(a, b billing.Document) int { return strings.Compare(a.Number, b.Number) })
	documents, amounts, perRule := map[string]billing.Document{}, map[string]string{}, map[string]int{}
	lines := []string{"NUMBER\tORDER\tORDER TYPE\tFEE TYPE\tAMOUNT\tSTATUS\tFAILURES"}
	for _, d := range page.List {
		if name := d.OrderNo + " " + d.FeeType; d.Status == billing.DocumentSucceeded {
			documents[name], amounts[name] = d, d.Amount
		}
		perRule[d.RuleCode]++
		lines = append(lines, fmt.Sprintf("%s\t%s\t%s\t%s\t%8s\t%s\t%d",
			d.Number, d.OrderNo, d.OrderType, d.FeeType, d.Amount, d.Status, d.Failures))
	}
	e.say("\nDocuments:")
	err = e.table(lines)
	if len(page.List) != len(sampleAmounts) || !maps.Equal(amounts, sampleAmounts) {
		return nil, fmt.Errorf("the documents should be %v", sampleAmounts)
	}
	for ruleCode, count := range perRule {
		err = cmp.Or(err, e.checkLedger(ctx, ruleCode, count))
	}
	return documents, err
}

func (e Environment) showDeliveries(
	ctx context.Context, documents map[string]billing.Document, deliveries []workflowtest.Delivery,
) error {
	statuses := map[string][]int{}
	for _, delivery := range deliveries {
		name, amount := delivered(delivery)
		if document := documents[name]; delivery.Key != document.Number || amount != document.Amount {
			return fmt.Errorf("the delivery %s matches no document: %s", delivery.Key, delivery.Body)
		}
		statuses[name] = append(statuses[name], delivery.Status)
	}
	for name := range documents {
		wanted := []int{http.StatusOK}
		if name == failsOnce {
			wanted = []int{http.StatusServiceUnavailable, http.StatusOK}
		}
		if !slices.Equal(statuses[name], wanted) {
			return fmt.Errorf("the receiver answered %v for %s, and should have answered %v",
				statuses[name], name, wanted)
		}
	}
	retried := documents[failsOnce]
	done, err := Await(ctx, "the retried task", func() (task.Task, error) {
		return caller.Ask[task.Task](ctx, e.Service, workflowapi.Billing.GetTaskPath(), "id", retried.TaskID)
	}, func(t task.Task) bool { return t.State == task.Done && len(t.Errors) == 1 })
	if err != nil {
		return err
	}
	failed := done.LastError()
	e.say("\nThe retry, in the task %s:", done.ID)
	e.say("  failed: %s", failed.Reason)
	seconds := float64(retried.UpdateTime-failed.Time) / 1000
	e.say("  %.1f s later: delivered with the same number, %s", seconds, retried.Number)
	e.say("\nThe receiver verified %d signatures and accepted each of the %d documents once. The ledgers have no gap.",
		len(deliveries), len(documents))
	return nil
}
