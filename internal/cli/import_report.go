package cli

import (
	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/javaimport"
	"github.com/codegen/codegen/pkg/codegen"
)

// importReport is what --json prints. Rules is empty unless the command succeeded.
type importReport struct {
	javaimport.Report
	DryRun       bool           `json:"dryRun"`
	RuleRows     int            `json:"ruleRows"`
	SequenceRows int            `json:"sequenceRows"`
	Created      int            `json:"created"`
	Raised       int            `json:"raised"`
	Rules        []importedRule `json:"rules"`
}

type importedRule struct {
	codegen.ImportResult
	ID       codegen.Int `json:"id"`
	RuleCode string      `json:"ruleCode"`
	RuleName string      `json:"ruleName"`
	Deleted  bool        `json:"deleted"`
	Counters int         `json:"counters"`
	NextCode string      `json:"nextCode"`
}

func (r *importReport) add(rule *javaimport.Rule) {
	if rule.Result.Created {
		r.Created++
	}
	r.Raised += rule.Result.Raised
	r.Rules = append(r.Rules, importedRule{
		ImportResult: rule.Result,
		ID:           rule.Rule.ID,
		RuleCode:     rule.Rule.RuleCode,
		RuleName:     rule.Rule.RuleName,
		Deleted:      rule.Deleted,
		Counters:     len(rule.Counters),
		NextCode:     rule.NextCode,
	})
}

func (r *importReport) table() [][]string {
	rows := [][]string{row("ID", "RULE", "NAME", "STATE", "COUNTERS", "RAISED", "CODE AFTER THE EXPORT")}
	for _, rule := range r.Rules {
		state := "present"
		if rule.Created {
			state = "new"
		}
		if rule.Deleted {
			state += ", deleted"
		}
		rows = append(rows, row(rule.ID, rule.RuleCode, rule.RuleName, state,
			rule.Counters, rule.Raised, rule.NextCode))
	}
	return rows
}

func (f *importFlags) report(command *cobra.Command, plan *javaimport.Plan, succeeded bool) error {
	report := importReport{
		Report:       plan.Report,
		DryRun:       f.dryRun,
		RuleRows:     plan.RuleRows,
		SequenceRows: plan.SequenceRows,
	}
	if succeeded {
		for _, rule := range plan.Rules {
			report.add(rule)
		}
	}
	out := command.OutOrStdout()
	if f.output.json {
		return printJSON(out, report)
	}
	for _, note := range plan.Notes {
		sayf(command.ErrOrStderr(), "%s: note: %s", note.Place, note.Message)
	}
	for _, problem := range plan.Problems {
		sayf(command.ErrOrStderr(), "%s", problem)
	}
	if !succeeded {
		return nil
	}
	if err := f.output.print(command, nil, report.table()...); err != nil {
		return err
	}
	sayf(out, "Rows read: %d of base_code_rule, %d of base_code_sequence.", report.RuleRows, report.SequenceRows)
	if f.dryRun {
		sayf(out, "Rules to create: %d. Counters to raise: %d. This was a dry run.", report.Created, report.Raised)
	} else {
		sayf(out, "Rules created: %d. Counters raised: %d.", report.Created, report.Raised)
	}
	return nil
}
