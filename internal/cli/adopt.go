package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

func init() { register(newAdoptCommand) }

func newAdoptCommand() *cobra.Command {
	store := storeFlags{moved: true}
	command := &cobra.Command{
		Use:   "adopt --data DIR",
		Short: "Accept an embedded store that you have moved to another disk",
		Long: `Accept an embedded store that you have moved to another disk or machine.

A copy of a data directory issues nothing, since it may be an old one. To move a
store, stop its server, copy the whole directory, and run this on the copy. With
it you vouch that the original has not served since the copy was made, and never
will again. Delete the original afterwards.

It refuses a copy that is known to be older than the store. For that, and for a
backup, use "codegen recover".`,
		Example: `  codegen adopt --data /mnt/new-disk/codegen`,
		Args:    namedArgs(),
		RunE:    func(command *cobra.Command, _ []string) error { return adoptStore(command, &store) },
	}
	store.addDirectoryTo(command, "the directory `DIR` that holds the moved store")
	return command
}

func adoptStore(command *cobra.Command, flags *storeFlags) error {
	if flags.directory == "" {
		return errNoDirectory
	}
	ctx, log := command.Context(), textLog(command)
	report, err := flags.checkDirectory(ctx, log)
	if err != nil {
		return err
	}
	if report.Origin == boltstore.RolledBack || report.Origin == boltstore.Restored {
		return fmt.Errorf("%s was not adopted, as it would repeat codes: %s", flags, originAdvice(report.Origin))
	}
	store, err := flags.openDirectory(log)
	if err != nil {
		return err
	}
	err = checkIssues(ctx, store, log)
	if err == nil && report.Origin == boltstore.Copied {
		err = store.ConfirmMove(ctx)
	}
	if err := errors.Join(err, store.Close()); err != nil {
		return err
	}
	if report.Origin == boltstore.Original {
		sayf(command.OutOrStdout(), "The store in %s needs no adopting.", flags)
	} else {
		sayf(command.OutOrStdout(), "Adopted the store in %s. Never serve the original again.", flags)
	}
	return nil
}
