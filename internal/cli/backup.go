package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/atomicfile"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

func init() { register(newBackupCommand) }

type backupFlags struct {
	store    storeFlags
	endpoint string
	token    tokenFlags
	output   outputFlags
}

func newBackupCommand() *cobra.Command {
	var flags backupFlags
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the embedded store to a new file",
		Long: `Copy the embedded store, with every tenant's data, to a new file: from a running
server, or with --data from the directory of a stopped one. The whole store is
checked first, and a damaged one gives no backup.

To restore it, save the file as codegen.db in a new directory, and run
"codegen recover". Until then it issues nothing, since its counters are behind.

On DynamoDB, use point-in-time recovery instead.`,
		Example: `  codegen backup 2026-07-15.db
  codegen backup 2026-07-15.db --data /var/lib/codegen`,
		Args: namedArgs("FILE"),
		RunE: func(command *cobra.Command, args []string) error { return flags.run(command, args[0]) },
	}
	set := command.Flags()
	set.StringVar(&flags.store.directory, "data", "", "the directory `DIR` of a stopped server")
	set.StringVar(&flags.endpoint, "endpoint", "",
		"`URL` of the running server (default: $"+envname.Endpoint+", or "+defaultEndpoint+")")
	// The hidden --table exists only so that its error can point to DynamoDB's own backups.
	set.StringVar(&flags.store.table, "table", "", "")
	set.Lookup("table").Hidden = true
	flags.token.addTo(command)
	flags.output.addTo(command)
	return command
}

func (f *backupFlags) run(command *cobra.Command, path string) error {
	fill := f.download
	switch {
	case f.store.table != "":
		return errors.New("DynamoDB keeps its own backups; use point-in-time recovery, " +
			"and `codegen recover` after a restore")
	case f.store.directory != "" && f.endpoint != "":
		return errors.New("--data and --endpoint exclude each other; give one")
	case f.store.directory != "":
		fill = f.copyStopped
	}
	var size int64
	err := atomicfile.Create(path, func(file *os.File) (err error) {
		progress := newProgress(command, "Bytes copied", -1)
		err = fill(command.Context(), io.MultiWriter(file, progress))
		_ = progress.Finish()
		if err != nil {
			return err
		}
		if err := boltstore.CheckBackup(file.Name()); err != nil {
			return fmt.Errorf("the copy was discarded, as it is not a backup that can be restored: %w", err)
		}
		size, err = file.Seek(0, io.SeekCurrent)
		return err
	})
	if err != nil {
		return err
	}
	if f.output.json {
		return printJSON(command.OutOrStdout(), struct {
			File  string `json:"file"`
			Bytes int64  `json:"bytes"`
		}{path, size})
	}
	sayf(command.OutOrStdout(), "Wrote %s, %d bytes.", path, size)
	return nil
}

func (f *backupFlags) download(ctx context.Context, w io.Writer) error {
	token, err := f.token.read()
	if err != nil {
		return err
	}
	return downloadBackup(ctx, w, cmp.Or(f.endpoint, os.Getenv(envname.Endpoint), defaultEndpoint), token)
}

func (f *backupFlags) copyStopped(ctx context.Context, w io.Writer) error {
	err := boltstore.BackUpStopped(ctx, f.store.directory, w)
	if errors.Is(err, boltstore.ErrInUse) {
		return fmt.Errorf("%s is in use; run this without --data, to ask the running server", &f.store)
	}
	return f.store.explain(err)
}
