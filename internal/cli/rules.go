package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/rulefile"
	"github.com/codegen/codegen/pkg/codegen"
)

func init() { register(newRulesCommand) }

func newRulesCommand() *cobra.Command {
	return verbGroup(&cobra.Command{
		Use:     "rules",
		Short:   "List, read, export, apply and delete rules",
		Example: "  codegen rules export --output rules.yaml\n  codegen rules apply rules.yaml",
	}, newRulesListCommand(), newRulesGetCommand(), newRulesHistoryCommand(),
		newRulesDeleteCommand(), newRulesExportCommand(), newRulesApplyCommand())
}

func newRulesListCommand() *cobra.Command {
	var filter codegen.RuleFilter
	command := &cobra.Command{
		Use:     "list",
		Short:   "List rules, newest first",
		Example: "  codegen rules list --code invoice",
	}
	command.Flags().StringVar(&filter.RuleCode, "code", "", "only rules whose code holds `TEXT`")
	command.Flags().StringVar(&filter.RuleName, "name", "", "only rules whose name holds `TEXT`")
	return serviceVerb(command, func(in *invocation) error {
		rules, err := in.service.Rules(in.ctx, filter)
		if err != nil {
			return err
		}
		rows := [][]string{row("ID", "CODE", "NAME", "STRATEGY", "STATUS", "VERSION", "UPDATED")}
		for _, rule := range rules {
			status := "enabled"
			if rule.Status == codegen.Disabled {
				status = "disabled"
			}
			rows = append(rows, row(rule.ID, rule.RuleCode, rule.RuleName, rule.SeqStrategy, status,
				rule.Version, localTime(rule.UpdateTime)))
		}
		return in.print(rules, rows...)
	})
}

func newRulesGetCommand() *cobra.Command {
	return serviceVerb(&cobra.Command{
		Use:     "get RULE",
		Short:   "Print a rule with its version, in a form that apply reads",
		Example: "  codegen rules get INVOICE > invoice.yaml",
	}, func(in *invocation) error {
		rule, err := in.service.RuleByCode(in.ctx, in.arg(0))
		if err != nil {
			return err
		}
		return printSettings(in.command.OutOrStdout(), rule, in.output.json)
	})
}

func newRulesHistoryCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "history [RULE]",
		Short:   "List every version of a rule, with who changed what",
		Example: "  codegen rules history INVOICE\n  codegen rules history --id 7",
	}
	idText := command.Flags().String("id", "", "name the rule by its `ID`, which finds a deleted one too")
	return serviceVerb(command, func(in *invocation) error {
		id, err := in.ruleID(*idText)
		if err != nil {
			return err
		}
		history, err := in.service.RuleHistory(in.ctx, id)
		if err != nil {
			return err
		}
		rows := [][]string{row("VERSION", "TIME", "BY", "CHANGE")}
		for i, revision := range history {
			change, err := describeRevision(history[:i], revision)
			if err != nil {
				return err
			}
			rows = append(rows, row(revision.Version, localTime(revision.UpdateTime), revision.Updater, change))
		}
		return in.print(history, rows...)
	})
}

func (in *invocation) ruleID(idText string) (codegen.Int, error) {
	if (idText == "") == (in.arg(0) == "") {
		return 0, fmt.Errorf("give either RULE or --id; see `%s --help`", in.command.CommandPath())
	}
	if idText != "" {
		return parseNumber("--id", idText)
	}
	rule, err := in.service.RuleByCode(in.ctx, in.arg(0))
	return rule.ID, err
}

func describeRevision(earlier []codegen.Revision, revision codegen.Revision) (string, error) {
	if revision.Deleted {
		return "deleted", nil
	}
	if len(earlier) == 0 || earlier[len(earlier)-1].Deleted {
		return "created", nil
	}
	changes, err := rulefile.Diff(earlier[len(earlier)-1].Rule, revision.Rule)
	texts := make([]string, len(changes))
	for i, change := range changes {
		texts[i] = fmt.Sprintf("%s: %s -> %s", change.Field, change.From, change.To)
	}
	return strings.Join(texts, "; "), err
}

func newRulesDeleteCommand() *cobra.Command {
	return serviceVerb(&cobra.Command{
		Use:   "delete RULE",
		Short: "Delete a rule",
		Long: "Delete a rule. " +
			"Its counters, ledger and history stay, and a new rule with its code carries on from them.",
		Example: "  codegen rules delete OLD_ORDER",
	}, func(in *invocation) error {
		rule, err := in.service.RuleByCode(in.ctx, in.arg(0))
		if err != nil {
			return err
		}
		if err := in.service.DeleteRule(in.ctx, rule.ID); err != nil {
			return err
		}
		return in.print(true, row(fmt.Sprintf("Deleted %s, whose id was %d", rule.RuleCode, rule.ID)))
	})
}

func newRulesExportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "export [RULE...]",
		Short:   "Write the settings of some or all rules as YAML or JSON",
		Long:    "Write the settings of some or all rules, for apply to read here or on another service.",
		Example: "  codegen rules export --output rules.yaml\n  codegen rules export INVOICE ORDER_CODE --json",
	}
	file := command.Flags().StringP("output", "o", "", "write to `FILE`, as JSON if it ends in .json")
	versions := command.Flags().Bool("versions", false,
		"include versions, so that apply refuses a rule that was edited since")
	return serviceVerb(command, func(in *invocation) error {
		rules, err := in.namedRules()
		if err != nil {
			return err
		}
		settings := make([]rulefile.Settings, len(rules))
		for i, rule := range rules {
			settings[i].Rule = rule
			if *versions {
				settings[i].Version = rule.Version
			}
		}
		return writeOutput(*file, command.OutOrStdout(), func(out io.Writer) error {
			return printSettings(out, settings, in.output.json || rulefile.IsJSON(*file))
		})
	})
}

// namedRules returns the rules that the arguments name, or all of them. They come
// oldest first, so that apply saves them in the order in which they were created.
func (in *invocation) namedRules() (rules []codegen.Rule, err error) {
	if len(in.args) == 0 {
		rules, err = in.service.Rules(in.ctx, codegen.RuleFilter{})
	}
	for _, code := range in.args {
		rule, err := in.service.RuleByCode(in.ctx, code)
		if err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	slices.SortFunc(rules, func(a, b codegen.Rule) int { return cmp.Compare(a.ID, b.ID) })
	return rules, err
}
