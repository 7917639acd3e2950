package cli

import (
	"encoding/json/jsontext"
	"slices"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/rulefile"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

func init() { register(newBillingCommand) }

var (
	billingWorkflow = workflow{workflowapi.Billing, "billing"}
	planKind        = savedKind{
		rulefile.Kind{Noun: "plan", NameField: "orderType", Typed: `version|updateTime|example|fees\[\d+\]\.places`},
		workflowapi.SavePlanPath, workflowapi.GetPlanPath,
	}
	// feeStatuses names the statuses 1 to 4.
	feeStatuses = []string{"not-generated", "generating", "succeeded", "failed"}
)

func feeStatus(order object) string {
	if status := decoded[int](order["feeStatus"]); status >= 1 && status <= len(feeStatuses) {
		return feeStatuses[status-1]
	}
	return order.text("feeStatus")
}

func newBillingCommand() *cobra.Command {
	w := billingWorkflow
	order := []column{
		textColumn("TYPE", "orderType"),
		textColumn("ORDER", "orderNo"),
		{"FEE STATUS", feeStatus},
		textColumn("REVISION", "revision"),
		timeColumn("CREATED", "createTime"),
		textColumn("REASON", "reason"),
	}
	document := []column{
		textColumn("NUMBER", "number"),
		textColumn("FEE", "feeType"),
		textColumn("AMOUNT", "amount"),
		textColumn("STATUS", "status"),
		textColumn("TYPE", "orderType"),
		textColumn("ORDER", "orderNo"),
		textColumn("FAILURES", "failures"),
		textColumn("REASON", "reason"),
	}
	return verbGroup(&cobra.Command{
		Use:   "billing",
		Short: "Operate the optional billing workflow",
		Long:  w.help("Operate the billing workflow, which turns orders into numbered documents."),
		Example: `  codegen billing plans apply plans.yaml
  codegen billing submit orders.jsonl
  codegen billing orders --status failed`,
	}, append(w.taskVerbs("codegen billing"),
		newPlansCommand(),
		newSubmitCommand(),
		w.listVerb(queryVerb{
			use:     "orders",
			short:   "List orders, newest first",
			example: "codegen billing orders --status failed",
			path:    workflowapi.PageOrdersPath,
			filters: []filter{
				{
					flag:      "status",
					parameter: "feeStatus",
					usage: "only orders whose fee `STATUS` is " +
						"not-generated, generating, succeeded or failed (or 1 to 4)",
					numbered: feeStatuses,
				},
				{flag: "type", parameter: "orderType", usage: "only orders of the `TYPE`"},
				{
					flag:      "data",
					parameter: "data",
					usage:     "with `changed`, only orders whose data has changed since they were billed",
				},
			},
		}, order...),
		w.showVerb(queryVerb{
			use:       "order TYPE ORDER",
			short:     "Show an order with its documents and data",
			example:   "codegen billing order product-sale SO-1001",
			path:      workflowapi.GetOrderPath,
			arguments: []string{"orderType", "orderNo"},
		}, detail{
			fields: slices.Concat(
				[]column{textColumn("TASK", "taskId")},
				order,
				[]column{textColumn("BILLED REVISION", "billedRevision")},
			),
			tables: []memberTable{{"documents", document}},
			raw:    []string{"data", "billedData"},
		}.print),
		w.listVerb(queryVerb{
			use:     "documents",
			short:   "List documents, newest first",
			example: "codegen billing documents --status parked",
			path:    workflowapi.PageDocumentsPath,
			filters: []filter{
				{
					flag:      "status",
					parameter: "status",
					usage:     "only documents in the `STATUS` issued, succeeded, failed, parked or closed",
				},
				{flag: "fee", parameter: "feeType", usage: "only documents of the fee `TYPE`"},
			},
		}, document...),
	)...)
}

func newPlansCommand() *cobra.Command {
	w, byType := billingWorkflow, []string{"orderType"}
	return verbGroup(&cobra.Command{
		Use:     "plans",
		Short:   "List, read, apply and delete plans",
		Example: "  codegen billing plans apply plans.yaml",
	},
		w.listVerb(queryVerb{
			use:     "list",
			short:   "List plans",
			example: "codegen billing plans list",
			path:    workflowapi.PagePlansPath,
		},
			textColumn("TYPE", "orderType"),
			textColumn("NAME", "name"),
			listColumn("FEES", "fees", func(fee object) string { return fee.text("feeType") }),
			textColumn("VERSION", "version"),
			timeColumn("UPDATED", "updateTime")),
		w.showVerb(queryVerb{
			use:       "get TYPE",
			short:     "Print a plan with its version, in a form that apply reads",
			example:   "codegen billing plans get product-sale > plan.yaml",
			path:      workflowapi.GetPlanPath,
			arguments: byType,
		}, showSettings),
		w.newApplyCommand(planKind, "codegen billing plans apply plans.yaml"),
		w.showVerb(queryVerb{
			use:       "delete TYPE",
			short:     "Delete a plan; its orders that are not yet billed get parked",
			example:   "codegen billing plans delete product-sale",
			path:      workflowapi.DeletePlanPath,
			arguments: byType,
		}, func(in *invocation, deleted jsontext.Value) error {
			return in.print(deleted, row("Deleted the plan for "+in.arg(0)))
		}),
	)
}
