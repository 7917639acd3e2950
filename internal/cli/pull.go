package cli

import (
	"cmp"
	"encoding/json/jsontext"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/rulefile"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

func init() { register(newPullCommand) }

var (
	pullWorkflow = workflow{workflowapi.OrderPull, "orderPull"}
	shopKind     = savedKind{
		rulefile.Kind{
			Noun: "shop", NameField: "shop",
			Typed: `version|updateTime|cursors|paused|callsPerSecond|connector|` +
				`streams\.[^.]+\.(pageSize|details|billing\.createdFrom)`,
		},
		workflowapi.SaveShopPath, workflowapi.GetShopPath,
	}
)

const businessTypeUsage = "the business `TYPE`: orders, refunds, returns or exchanges"

func newPullCommand() *cobra.Command {
	w, byShop := pullWorkflow, []string{"shop"}
	shopFilter := filter{flag: "shop", parameter: "group", usage: "only the tasks of the `SHOP`"}
	order := []column{
		textColumn("NUMBER", "number"),
		textColumn("TYPE", "type"),
		textColumn("ORDER", "orderId"),
		textColumn("STATUS", "status"),
		textColumn("REVISION", "revision"),
		timeColumn("MODIFIED", "modified"),
		timeColumn("PULLED", "pullTime"),
	}
	return verbGroup(&cobra.Command{
		Use:     "pull",
		Short:   "Operate the optional order pull workflow",
		Long:    w.help("Operate the order pull workflow, which numbers shops' orders and syncs shipments back."),
		Example: "  codegen pull test --file shop.yaml\n  codegen pull apply shop.yaml\n  codegen pull shops",
	}, append(w.taskVerbs("codegen pull", shopFilter),
		w.listVerb(queryVerb{
			use:     "shops",
			short:   "List shops with their cursors",
			example: "codegen pull shops",
			path:    workflowapi.PageShopsPath,
		},
			textColumn("SHOP", "shop"),
			textColumn("NAME", "name"),
			column{"CONNECTOR", connectorName},
			column{"STATUS", shopStatus},
			column{"CURSORS", cursorsOf}),
		w.showVerb(queryVerb{
			use:       "shop SHOP",
			short:     "Print a shop with its version and cursors, in a form that apply reads",
			example:   "codegen pull shop tmall > shop.yaml",
			path:      workflowapi.GetShopPath,
			arguments: byShop,
		}, showSettings),
		w.newApplyCommand(shopKind, "codegen pull apply shops.yaml"),
		newTrialCommand(),
		w.showVerb(queryVerb{
			use:       "preset NAME",
			short:     "Print a built-in connector, to read or to start your own from",
			example:   "codegen pull preset woocommerce --json",
			path:      workflowapi.GetPresetPath,
			arguments: []string{"name"},
		}, showSettings),
		w.showVerb(queryVerb{
			use:       "counts SHOP",
			short:     "Count what a shop has had pulled, has in flight, and has failed by cause",
			example:   "codegen pull counts tmall",
			path:      workflowapi.ShopCountsPath,
			arguments: byShop,
		}, showCounts),
		newBackfillCommand(),
		w.listVerb(queryVerb{
			use:       "orders SHOP",
			short:     "List a shop's pulled orders, newest first",
			example:   "codegen pull orders tmall --type refunds",
			path:      workflowapi.PagePulledOrdersPath,
			arguments: byShop,
			filters:   []filter{{flag: "type", parameter: "type", usage: businessTypeUsage + " (default: all)"}},
		}, order...),
		w.showVerb(queryVerb{
			use:       "order SHOP ORDER",
			short:     "Show a pulled order with its data, by the platform's id",
			example:   "codegen pull order tmall 2001",
			path:      workflowapi.GetPulledOrderPath,
			arguments: []string{"shop", "orderId"},
			filters:   []filter{{flag: "type", parameter: "type", usage: businessTypeUsage + " (default: orders)"}},
		}, detail{fields: append([]column{textColumn("SHOP", "shop")}, order...), raw: []string{"data"}}.print),
		newShipCommand(),
		newShipmentCommand(),
		newActionCommand(),
	)...)
}

func connectorName(shop object) string {
	return cmp.Or(decoded[string](shop["connector"]), "its own")
}

func shopStatus(shop object) string {
	if decoded[bool](shop["paused"]) {
		return "paused"
	}
	return "active"
}

func cursorsOf(shop object) string {
	var texts []string
	for _, stream := range shop.child("streams").names() {
		text := "not begun"
		if cursor := shop.child("cursors").child(stream); cursor.time("at") != "" {
			lag := max(time.Since(time.UnixMilli(decoded[int64](cursor["at"]))), 0).Round(time.Second)
			text = cursor.time("at") + " (" + cursor.text("mode") + ", " + lag.String() + " behind)"
		}
		texts = append(texts, stream+": "+text)
	}
	return strings.Join(texts, "; ")
}

func showCounts(in *invocation, value jsontext.Value) error {
	counts := decoded[object](value)
	var rows [][]string
	for _, figure := range [][2]string{{"pulled", "pulled"}, {"in flight", "inFlight"}, {"failed", "failed"}} {
		parts := counts.child(figure[1])
		for _, name := range parts.names() {
			rows = append(rows, row(figure[0], name, parts.text(name)))
		}
		if len(parts) == 0 {
			rows = append(rows, row(figure[0], "", 0))
		}
	}
	if decoded[bool](counts["partial"]) {
		in.notef("There was too much to count, so a figure is too low.")
	}
	return in.print(value, append(rows, row("held", "shipments", counts.text("heldShipments")))...)
}
