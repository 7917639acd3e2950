package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/pkg/codegen"
)

var errNoReason = errors.New("--reason is required; the ledger keeps it for the auditor")

func init() {
	register(newCountersCommand)
	register(newAdvanceCommand)
	register(newVoidCommand)
}

func newCountersCommand() *cobra.Command {
	return serviceVerb(&cobra.Command{
		Use:     "counters RULE [PERIOD]",
		Short:   "List a rule's counters, and the share of each range used",
		Example: "  codegen counters INVOICE\n  codegen counters ORDER_CODE 20260715",
	}, func(in *invocation) error {
		counters, err := in.service.AllCounters(in.ctx, in.arg(0), strings.ToUpper(in.arg(1)))
		if err != nil {
			return err
		}
		rows := [][]string{row("PERIOD", "COUNTER", "FIRST", "LAST", "MAX", "USED")}
		for _, c := range counters {
			used := fmt.Sprintf("%.1f%%", c.UsedPercent)
			rows = append(rows, row(c.ResetKey, c.CounterID, c.First, c.Last, c.MaxValue, used))
		}
		return in.print(counters, rows...)
	})
}

func newAdvanceCommand() *cobra.Command {
	var flags requestFlags
	command := &cobra.Command{
		Use:   "advance RULE NEXT",
		Short: "Move a counter forward, so that NEXT is its next number",
		Long: `Move a counter forward, so that NEXT is its next number. The ledger records the
numbers in between as skipped, and they can never be issued. --date and --param
choose the counter, as they do for generate.`,
		Example: `  codegen advance INVOICE 1001 --reason "1 to 1000 were printed on paper"`,
	}
	flags.addTo(command)
	reason := command.Flags().String("reason", "", "`TEXT` that says why (required)")
	return serviceVerb(command, func(in *invocation) error {
		next, err := parseNumber("NEXT", in.arg(1))
		if err != nil {
			return err
		}
		if err := refuseEmpty(command, "date"); err != nil {
			return err
		}
		if *reason == "" {
			return errNoReason
		}
		request, err := flags.request(in.arg(0))
		if err != nil {
			return err
		}
		advance := codegen.Advance{
			RuleCode:  request.RuleCode,
			Next:      next,
			Reason:    *reason,
			BizParams: request.BizParams,
			BizDate:   request.BizDate,
		}
		if err := in.service.Advance(in.ctx, advance); err != nil {
			return err
		}
		return in.print(true, row(fmt.Sprintf("Advanced %s to %d", in.arg(0), next)))
	})
}

func newVoidCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "void RULE CODE",
		Short:   "Void a strict number, which is never issued again",
		Example: `  codegen void INVOICE INV-2026-00042 --reason "order cancelled"`,
	}
	reason := command.Flags().String("reason", "", "`TEXT` that says why (required)")
	return serviceVerb(command, func(in *invocation) error {
		if *reason == "" {
			return errNoReason
		}
		if err := in.service.Void(in.ctx, in.arg(0), in.arg(1), *reason); err != nil {
			return err
		}
		return in.print(true, row("Voided "+in.arg(1)))
	})
}
