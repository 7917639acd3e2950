package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

func init() { register(newInitCommand) }

func newInitCommand() *cobra.Command {
	store := storeFlags{createDirectory: true}
	command := &cobra.Command{
		Use:   "init --data DIR",
		Short: "Create an empty embedded store",
		Long: `Create an empty embedded store, for "codegen serve --data DIR".

Run this once, by hand. Every series in a new store counts from its start, so it
does not belong in a script that starts the server: a volume that failed to mount
would then repeat codes. It refuses a directory that already has a store.`,
		Example: `  codegen init --data /var/lib/codegen`,
		Args:    namedArgs(),
		RunE:    func(command *cobra.Command, _ []string) error { return initStore(command, &store) },
	}
	store.addDirectoryTo(command, "the directory `DIR` for the store, created if absent")
	return command
}

func initStore(command *cobra.Command, flags *storeFlags) error {
	if flags.directory == "" {
		return errNoDirectory
	}
	if _, err := os.Lstat(filepath.Join(flags.directory, boltstore.FileName)); err == nil {
		return fmt.Errorf("%s already has a %s, and was left as it is", flags, boltstore.FileName)
	}
	log := textLog(command)
	store, err := flags.openDirectory(log)
	if err != nil {
		return err
	}
	err = checkIssues(command.Context(), store, log)
	if err := errors.Join(err, store.Close()); err != nil {
		return err
	}
	sayf(command.OutOrStdout(), "Created an empty store in %s.", flags)
	return nil
}
