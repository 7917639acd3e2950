package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

func init() { register(newCheckCommand) }

type checkFlags struct {
	store  storeFlags
	output outputFlags
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	command := &cobra.Command{
		Use:   "check --data DIR",
		Short: "Check every checksum of an embedded store",
		Long: `Read the whole of an embedded store, and check every checksum. It changes nothing.
If the store is damaged, name the file and exit with 2.

Stop the server first. To check a store while it serves, take a backup, which runs
the same check. To check a backup, save it as codegen.db in a directory.`,
		Example: `  codegen check --data /var/lib/codegen`,
		Args:    namedArgs(),
		RunE:    func(command *cobra.Command, _ []string) error { return flags.run(command) },
	}
	flags.store.addDirectoryTo(command, "the directory `DIR` of a stopped server")
	flags.output.addTo(command)
	return command
}

func (f *checkFlags) run(command *cobra.Command) error {
	if f.store.directory == "" {
		return errNoDirectory
	}
	report, err := f.store.checkDirectory(command.Context(), textLog(command))
	switch {
	case errors.Is(err, boltstore.ErrDamaged):
		return answerNoError{err}
	case errors.Is(err, boltstore.ErrInUse):
		return fmt.Errorf("%s is in use; stop its server, or run `codegen backup`, which checks it too", &f.store)
	case err != nil:
		return err
	case f.output.json:
		return printJSON(command.OutOrStdout(), report)
	}
	out := command.OutOrStdout()
	sayf(out, "No damage in %s: %s and %s.", &f.store,
		counted(report.Counters, "counter"), counted(report.Records, "record"))
	if report.Format == 2 {
		sayf(out, "It is in format version 2, which has no checksums, so only its structure was checked.")
	}
	if advice := originAdvice(report.Origin); advice != "" {
		sayf(out, "It issues no codes yet: %s.", advice)
	}
	return nil
}
