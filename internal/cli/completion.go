package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/terminal"
	"github.com/codegen/codegen/pkg/codegen"
)

const completionTimeout = 3 * time.Second

// completeArguments returns the shell completion of a verb with the named arguments.
func completeArguments(names []string, connection *connectionFlags) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		name := nameOfArgument(names, len(args))
		if name == "FILE" {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return askForChoices(command.Context(), connection, name, args, typed), cobra.ShellCompDirectiveNoFileComp
	}
}

func nameOfArgument(names []string, index int) string {
	if len(names) == 0 || index >= len(names) && !strings.Contains(names[len(names)-1], "...") {
		return ""
	}
	return strings.Trim(names[min(index, len(names)-1)], "[.]")
}

// askForChoices lists the service's rules or periods. It offers nothing after an error.
func askForChoices(
	ctx context.Context, connection *connectionFlags, name string, args []string, typed string,
) (choices []string) {
	if name != "RULE" && name != "PERIOD" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	service, err := connection.connect(ctx)
	if err != nil {
		return nil
	}
	if name == "PERIOD" {
		choices, _ = periodsOf(ctx, service, args[0])
		return choices
	}
	rules, _ := service.Rules(ctx, codegen.RuleFilter{RuleCode: typed})
	for _, rule := range rules {
		choices = append(choices, cobra.CompletionWithDesc(rule.RuleCode, terminal.Text(rule.RuleName)))
	}
	return choices
}
