package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/pkg/codegen"
)

func init() {
	register(newGenerateCommand)
	register(newLookupCommand)
	register(newPreviewCommand)
	register(newParseCommand)
}

func newGenerateCommand() *cobra.Command {
	var flags requestFlags
	command := &cobra.Command{
		Use:   "generate RULE",
		Short: "Issue codes",
		Long:  "Issue codes, and print one a line. With --key, repeating the command prints the same codes.",
		Example: `  codegen generate ORDER_CODE
  codegen generate INVOICE --key order-17 --date 2026-12-31
  codegen generate LABEL --count 500 --param warehouse=SH01`,
	}
	flags.addTo(command)
	countText := command.Flags().StringP("count", "n", "1", "issue `N` codes, up to 10,000: all of them or none")
	key := command.Flags().StringP("key", "k", "", "the idempotency `KEY`: a name for the document, such as its id")
	return serviceVerb(command, func(in *invocation) error {
		if err := refuseEmpty(command, "key", "date"); err != nil {
			return err
		}
		request, err := flags.request(in.arg(0))
		if err != nil {
			return err
		}
		count, err := parseNumber("--count", *countText)
		if err != nil {
			return err
		}
		request.IdempotencyKey = *key
		batch, err := in.service.GenerateBatch(in.ctx, request, int(count))
		if err != nil {
			return err
		}
		return in.printBatch(batch)
	})
}

func newLookupCommand() *cobra.Command {
	return serviceVerb(&cobra.Command{
		Use:     "lookup RULE KEY",
		Short:   "Show the codes of an idempotency key, taking no number",
		Long:    "Show the codes of an idempotency key, taking no number. Exits with 2 if it has none.",
		Example: "  codegen lookup INVOICE order-17",
	}, func(in *invocation) error {
		batch, err := in.service.Lookup(in.ctx, in.arg(0), in.arg(1))
		if err != nil {
			return err
		}
		if batch != nil {
			return in.printBatch(*batch)
		}
		if err := in.print(nil); err != nil {
			return err
		}
		return answerNo("no code of %s was issued under the key %q", in.arg(0), in.arg(1))
	})
}

func (in *invocation) printBatch(batch codegen.Batch) error {
	for _, code := range batch.Voided {
		in.notef("%s has been voided", code)
	}
	if in.output.json {
		return in.print(batch)
	}
	return in.printCodes(batch.Codes...)
}

// printCodes prints one code a line. It uses no table, which would trim a code's trailing space.
func (in *invocation) printCodes(codes ...string) error {
	var lines strings.Builder
	for _, code := range codes {
		sayf(&lines, "%s", code)
	}
	_, err := in.command.OutOrStdout().Write([]byte(lines.String()))
	return err
}

func newPreviewCommand() *cobra.Command {
	var flags requestFlags
	command := &cobra.Command{
		Use:     "preview RULE",
		Short:   "Show the next code, taking no number",
		Example: "  codegen preview INVOICE --date 2027-01-01",
	}
	flags.addTo(command)
	return serviceVerb(command, func(in *invocation) error {
		request, err := flags.request(in.arg(0))
		if err != nil {
			return err
		}
		preview, err := in.service.Preview(in.ctx, request)
		if err != nil {
			return err
		}
		if in.output.json {
			return in.print(preview)
		}
		return in.printCodes(preview.Code)
	})
}

func newParseCommand() *cobra.Command {
	return serviceVerb(&cobra.Command{
		Use:   "parse RULE CODE",
		Short: "Check a code, and take it apart",
		Long: `Check that the rule can print a code, and take it apart. Exits with 2 if it cannot.
Whether the code was issued is for "codegen ledger RULE --code CODE" to say.`,
		Example: "  codegen parse INVOICE INV-2026-00042",
	}, func(in *invocation) error {
		parsed, err := in.service.Parse(in.ctx, in.arg(0), in.arg(1))
		if err != nil {
			return err
		}
		if !parsed.Valid {
			if err := in.print(parsed); err != nil {
				return err
			}
			return invalidCode(in.arg(0), in.arg(1), parsed)
		}
		rows := [][]string{
			row("number", *parsed.Sequence),
			row("period", parsed.ResetKey),
			row("counter", parsed.CounterID),
			row("rule version", parsed.Version),
		}
		for _, name := range slices.Sorted(maps.Keys(parsed.BizParams)) {
			rows = append(rows, row("field "+name, parsed.BizParams[name]))
		}
		return in.print(parsed, rows...)
	})
}

func invalidCode(ruleCode, code string, parsed codegen.Parsed) error {
	return answerNo("%q is not a code of %s: %s", code, ruleCode, parsed.Reason)
}
