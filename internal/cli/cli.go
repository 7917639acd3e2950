// Package cli is the codegen command line.
package cli

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/terminal"
)

// version is stamped by `make dist`.
var version string

var verbs = []func() *cobra.Command{newServeCommand}

// register adds a verb to the root command. The verb's file calls it from init.
func register(newCommand func() *cobra.Command) { verbs = append(verbs, newCommand) }

// New returns the root command. It leaves printing errors to its caller.
func New() *cobra.Command {
	root := &cobra.Command{
		Use:   "codegen",
		Short: "Issue business numbers such as ORD202607150001",
		Long:  "Issue business numbers such as ORD202607150001, and account for them.\n\n" + exitHelp,
		Example: `  codegen serve --data data --samples
  codegen generate ORDER_CODE
  codegen rules apply rules.yaml --dry-run
  codegen ledger INVOICE --code INV-2026-00042`,
		Version:       builtVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	for _, newCommand := range verbs {
		root.AddCommand(newCommand())
	}
	return root
}

// Run executes a command line, prints its error, and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := New()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err != nil {
		fmt.Fprintln(stderr, "codegen:", terminal.Lines(describeError(err)))
	}
	return exitStatus(err)
}

func builtVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
