package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/rulefile"
)

func newRulesApplyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "apply FILE...",
		Short: "Create and update rules from JSON or YAML files",
		Long: `Create and update rules from files that hold one rule or a list. A name that ends
in .json is JSON, any other is YAML, and - is standard input.

Every rule is checked before any is saved. Rules are matched by ruleCode; a field
that is left out keeps its value, and no rule is deleted. If the file gives a
version, a rule that has changed since is refused. It is safe to repeat.`,
		Example: "  codegen rules apply rules.yaml --dry-run\n  codegen rules apply rules.yaml",
	}
	dryRun := command.Flags().Bool("dry-run", false, "check the files and show the changes, but save nothing")
	return serviceVerb(command, func(in *invocation) error {
		entries, unread := in.parseFiles(rulefile.Read, in.args...)
		steps, refused := in.planApply(entries)
		if err := errors.Join(unread, refused); err != nil {
			return fmt.Errorf("nothing was changed:\n%w", err)
		}
		var err error
		if !*dryRun {
			err = in.saveSteps(steps)
		}
		return errors.Join(in.printSteps(steps, *dryRun), err)
	})
}

func (in *invocation) saveSteps(steps []*applyStep) error {
	progress := newProgress(in.command, "Saving", int64(len(steps)))
	defer progress.Close()
	for _, step := range steps {
		var err error
		switch step.Action {
		case actionCreate:
			_, err = in.service.CreateRule(in.ctx, step.rule)
		case actionUpdate:
			err = in.service.UpdateRule(in.ctx, step.rule)
		}
		if err != nil {
			return fmt.Errorf("stopped part-way; it is safe to apply again:\n%w", step.entry.Locate(err))
		}
		step.Saved = step.Action != actionNone
		_ = progress.Add(1)
	}
	return nil
}

func (in *invocation) printSteps(steps []*applyStep, dryRun bool) error {
	if in.output.json {
		return in.print(steps)
	}
	out := in.command.OutOrStdout()
	for _, step := range steps {
		outcome := step.Action
		switch {
		case step.Action == actionNone:
		case step.Saved:
			outcome += "d"
		case dryRun:
			outcome = "would " + outcome
		default:
			outcome = "not " + outcome + "d"
		}
		sayf(out, "%s %s", outcome, step.RuleCode)
		for _, change := range step.Changes {
			sayf(out, "  - %s: %s", change.Field, change.From)
			sayf(out, "  + %s: %s", change.Field, change.To)
		}
		if step.NextCode != "" {
			sayf(out, "  next code: %s", step.NextCode)
		}
	}
	return nil
}
