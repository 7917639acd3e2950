package cli

import (
	"encoding/json/jsontext"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/rulefile"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

type trialRequest struct {
	Shop     string         `json:"shop,omitzero"`
	Settings jsontext.Value `json:"settings,omitzero"`
	Type     string         `json:"type,omitzero"`
	OrderID  string         `json:"orderId,omitzero"`
}

func newTrialCommand() *cobra.Command {
	var trial trialRequest
	command := &cobra.Command{
		Use:   "test [SHOP]",
		Short: "Call a shop once, and show the request beside the mapped result",
		Long: `Have the service call a shop once, storing and numbering nothing. Shows each request
with its secrets hidden, the start of the reply, and the records as they were mapped.
If the stream has details, the first record's is fetched too.
The reply may hold buyers' details. Exits with 2 if the call or a record has a problem.`,
		Example: "  codegen pull test tmall\n  codegen pull test --file shop.yaml --order 2001",
	}
	file := command.Flags().StringP("file", "f", "",
		"test the unsaved shop in `FILE`; if that holds several, SHOP chooses")
	command.Flags().StringVar(&trial.Type, "type", "", businessTypeUsage+" (default: orders)")
	command.Flags().StringVar(&trial.OrderID, "order", "", "fetch the record with this `ID`, in place of a list")
	return pullWorkflow.verb(command, func(c workflowCall) error {
		if err := refuseEmpty(command, "file", "type", "order"); err != nil {
			return err
		}
		result, err := trial.run(c, *file)
		if err == nil {
			err = showTrial(c.invocation, result)
		}
		if problems := decoded[[]string](decoded[object](result)["problems"]); err == nil && len(problems) > 0 {
			return answerNo("the test found problems:\n%s", strings.Join(problems, "\n"))
		}
		return err
	})
}

func (t trialRequest) run(c workflowCall, file string) (result jsontext.Value, err error) {
	if file == "" {
		t.Shop = c.arg(0)
		if t.Shop == "" {
			return nil, fmt.Errorf("give SHOP or --file; see `%s --help`", c.command.CommandPath())
		}
		err = c.ask(workflowapi.TestShopPath, nil, t, &result)
		return result, err
	}
	shops, err := c.parseFiles(shopKind.Read, file)
	if err != nil {
		return nil, err
	}
	shops = slices.DeleteFunc(shops, func(shop *rulefile.Document) bool {
		return c.arg(0) != "" && shop.Name != c.arg(0)
	})
	if len(shops) != 1 {
		return nil, fmt.Errorf("%s has %d shops that fit; name one of its shops as SHOP", file, len(shops))
	}
	t.Settings = shops[0].JSON
	err = c.ask(workflowapi.TestShopPath, nil, t, &result)
	trimMessage(err, "settings.")
	return result, locate(shops[0], err)
}

func showTrial(in *invocation, value jsontext.Value) error {
	if in.output.json {
		return in.print(value)
	}
	result, out := decoded[object](value), in.command.OutOrStdout()
	for _, exchange := range result.list("exchanges") {
		showExchange(out, exchange)
	}
	records, total := decoded[[]jsontext.Value](result["records"]), ""
	if decoded[int](result["total"]) >= 0 {
		total = " of the " + result.text("total") + " that the platform counts"
	}
	sayf(out, "Mapped %d%s", len(records), total)
	for _, record := range records {
		if err := printJSON(out, record); err != nil {
			return err
		}
	}
	return nil
}

func showExchange(out io.Writer, exchange object) {
	sayf(out, "> %s %s", exchange.text("method"), exchange.text("url"))
	header := exchange.child("header")
	for _, name := range header.names() {
		sayf(out, "> %s: %s", name, header.text(name))
	}
	quote := func(mark, text string) {
		for line := range strings.Lines(text) {
			sayf(out, "%s %s", mark, strings.TrimRight(line, "\r\n"))
		}
	}
	quote(">", exchange.text("body"))
	if status := exchange.text("status"); status == "0" {
		quote("<", "no reply")
	} else {
		quote("<", status+"\n"+exchange.text("reply"))
	}
	sayf(out, "")
}
