package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/terminal"
	"github.com/codegen/codegen/pkg/codegen"
)

func init() { register(newAuditCommand) }

type periodAudit struct {
	ResetKey string `json:"resetKey"`
	codegen.Audit
}

func newAuditCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "audit RULE [PERIOD]",
		Short: "Check that the ledger accounts for every number",
		Long: `Check that the ledger accounts for every number of a period, or of every period.
If it does not, name the ranges and exit with 2. ISSUED includes VOIDED.`,
		Example: "  codegen audit INVOICE 2026\n  codegen audit INVOICE --json",
	}
	counterID := command.Flags().String("counter", "", "audit only the counter `ID`")
	return serviceVerb(command, func(in *invocation) error {
		counters, err := in.chosenCounters(*counterID)
		if err != nil {
			return err
		}
		audits, err := in.auditPeriods(oldestFirst(counters), *counterID)
		if err != nil {
			return err
		}
		if err := in.print(audits, auditRows(audits)...); err != nil {
			return err
		}
		return auditVerdict(audits)
	})
}

func (in *invocation) auditPeriods(periods []string, counterID string) ([]periodAudit, error) {
	progress := newProgress(in.command, "Auditing", int64(len(periods)))
	defer progress.Close()
	audits := make([]periodAudit, len(periods))
	for i, period := range periods {
		audit, err := in.service.Audit(in.ctx, in.arg(0), period, counterID)
		if err != nil {
			return nil, err
		}
		audits[i] = periodAudit{period, audit}
		_ = progress.Add(1)
	}
	return audits, nil
}

func auditRows(audits []periodAudit) [][]string {
	rows := [][]string{
		row("PERIOD", "COUNTER", "FIRST", "LAST", "ISSUED", "LEASED", "VOIDED", "SKIPPED", "UNACCOUNTED"),
	}
	add := func(period, counter string, t codegen.Tally) {
		rows = append(rows, row(period, counter,
			t.First, t.Last, t.Issued, t.Leased, t.Voided, t.Skipped, t.Unaccounted))
	}
	for _, audit := range audits {
		for _, counter := range audit.Counters {
			add(audit.ResetKey, counter.CounterID, counter.Tally)
		}
		if count := len(audit.Counters) + audit.CountersOmitted; count != 1 {
			add(audit.ResetKey, fmt.Sprintf("(all %d)", count), audit.Tally)
		}
	}
	return rows
}

func auditVerdict(audits []periodAudit) error {
	var findings []string
	for _, audit := range audits {
		unnamed := audit.Unaccounted
		for _, counter := range audit.Counters {
			for _, missing := range counter.Missing {
				unnamed -= missing.Last - missing.First + 1
				findings = append(findings, fmt.Sprintf("period %s, counter %s: %s",
					audit.ResetKey, terminal.Text(cmp.Or(counter.CounterID, "-")),
					describeNumbers(missing.First, missing.Last)))
			}
		}
		if unnamed > 0 {
			findings = append(findings, fmt.Sprintf("period %s: %d more, which `codegen ledger` lists",
				audit.ResetKey, unnamed))
		}
	}
	if len(findings) == 0 {
		return nil
	}
	return answerNo("the ledger does not account for these numbers:\n  %s", strings.Join(findings, "\n  "))
}

func describeNumbers(first, last codegen.Int) string {
	if first == last {
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d to %d", first, last)
}
