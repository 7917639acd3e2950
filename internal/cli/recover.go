package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/user"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

func init() { register(newRecoverCommand) }

type recoverFlags struct {
	store, from storeFlags
	// margin is text, since an integer flag would read 0100 as octal.
	margin   string
	through  string
	heirLost bool
	output   outputFlags
}

func newRecoverCommand() *cobra.Command {
	// The old store may be a copy, as of one on a read-only disk. It is refused if it is known to be older.
	flags := recoverFlags{from: storeFlags{moved: true}}
	command := &cobra.Command{
		Use:   "recover (--data DIR | --table NAME) (--from-data DIR | --from-table NAME | --margin N)",
		Short: "Let a restored store issue codes again",
		Long: `Let a restored store issue codes again. Its counters are behind, so until this
has run it issues nothing. It covers every tenant, and is safe to repeat.

If the old store can still be read, name it. It is retired, so that it issues
nothing more, and its rules, counters and keys are merged into the restored one.

If it is lost, give a margin above the most numbers that any one counter can have
given or leased since the backup. Every counter skips that many.

This opens the stores itself, so stop the server on an embedded store first. It
checks an embedded store for damage before it changes anything.`,
		Example: `  codegen recover --data restored --from-data old
  codegen recover --table codegen-restored --from-table codegen
  codegen recover --data restored --margin 5000`,
		Args: namedArgs(),
		RunE: func(command *cobra.Command, _ []string) error { return flags.run(command) },
	}
	set := command.Flags()
	set.StringVar(&flags.store.directory, "data", "", "the directory `DIR` that holds the restored store")
	set.StringVar(&flags.store.table, "table", "", "the restored DynamoDB table `NAME`")
	set.StringVar(&flags.store.endpoint, "dynamodb-endpoint", "", "`URL` of a local DynamoDB, for both tables")
	set.StringVar(&flags.from.directory, "from-data", "", "the directory `DIR` that holds the old store")
	set.StringVar(&flags.from.table, "from-table", "", "the old DynamoDB table `NAME`")
	set.StringVar(&flags.margin, "margin", "", "skip `N` numbers on every counter, if the old store is lost")
	set.StringVar(&flags.through, "through", "",
		"the latest `DAY` that a lost code can be dated, as 2026-07-15 (default: tomorrow in UTC)")
	set.BoolVar(&flags.heirLost, "heir-lost", false,
		"with --margin, use a retired store's data, as the store that took over from it is lost")
	flags.store.addMarkDirTo(command)
	flags.output.addTo(command)
	return command
}

func (f *recoverFlags) hasOldStore() bool { return f.from.directory != "" || f.from.table != "" }

// recovery checks the flags before any store is opened.
func (f *recoverFlags) recovery() (recovery codegen.Recovery, err error) {
	switch {
	case f.store.directory == "" && f.store.table == "":
		return recovery, errors.New("name the restored store: --data DIR, or --table NAME for DynamoDB")
	case f.from.directory != "" && f.from.table != "":
		return recovery, errors.New("--from-data and --from-table exclude each other; give one")
	case f.from.table != "" && f.from.table == f.store.table, sameDirectory(f.from.directory, f.store.directory):
		return recovery, errors.New("the old store and the restored one are the same; " +
			"name the one that was in use when the backup was taken")
	case f.through != "" && f.margin == "":
		return recovery, errors.New("--through needs --margin")
	}
	if f.margin != "" {
		recovery.Margin, err = strconv.ParseInt(f.margin, 10, 64)
		if err != nil || recovery.Margin < 1 {
			return recovery, fmt.Errorf("--margin is %q; it must be a whole number above 0, such as 5000", f.margin)
		}
	}
	if _, err := time.Parse(time.DateOnly, f.through); f.through != "" && err != nil {
		return recovery, fmt.Errorf("--through is %q; it must be a day such as 2026-07-15", f.through)
	}
	recovery.Through, recovery.HeirLost = f.through, f.heirLost
	// An embedded store is locked while we have it open, so no server can be using it.
	recovery.FromIdle = f.from.directory != ""
	return recovery, nil
}

func sameDirectory(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (f *recoverFlags) run(command *cobra.Command) (err error) {
	recovery, err := f.recovery()
	if err != nil {
		return err
	}
	ctx, log := command.Context(), textLog(command)
	f.from.markDir = f.store.markDir
	if err := f.checkStores(ctx, log); err != nil {
		return err
	}
	store, closeStore, err := f.store.open(ctx, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closeStore()) }()
	if f.hasOldStore() {
		var closeOld func() error
		if recovery.From, closeOld, err = f.openOldStore(ctx, log); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, closeOld()) }()
	}
	generator, err := codegen.New(store, codegen.Options{Logger: log})
	if err != nil {
		return err
	}

	progress := newProgress(command, "Recovering", -1)
	recovery.Progress = func(items int) { _ = progress.Set(items) }
	report, err := generator.As(operator()).Recover(ctx, recovery)
	_ = progress.Finish()
	if err != nil {
		return err
	}
	if f.output.json {
		return printJSON(command.OutOrStdout(), report)
	}
	f.describe(command.OutOrStdout(), recovery.Margin, report)
	return nil
}

// checkStores reads both embedded stores whole, before either is changed.
func (f *recoverFlags) checkStores(ctx context.Context, log *slog.Logger) (err error) {
	var restored boltstore.Report
	if f.store.directory != "" {
		if restored, err = f.store.checkDirectory(ctx, log); err != nil {
			return err
		}
	}
	if f.from.directory == "" {
		return nil
	}
	report, err := f.from.checkDirectory(ctx, log)
	switch {
	case errors.Is(err, boltstore.ErrDamaged):
		return fmt.Errorf("the old store cannot be merged, so use --margin: %w", errors.Unwrap(err))
	case err != nil:
		return fmt.Errorf("the old store: %w", err)
	case report.Origin == boltstore.RolledBack:
		return fmt.Errorf("the old store: %s is %w; name the one that served last, or use --margin",
			&f.from, boltstore.ErrRolledBack)
	case restored.Origin == boltstore.Original && report.Origin == boltstore.Copied:
		// The two have probably been swapped.
		return fmt.Errorf("%s needs no recovery, and %s is a copy. "+
			"Give the restored store as --data, and the one that served last as --from-data", &f.store, &f.from)
	}
	return nil
}

func (f *recoverFlags) openOldStore(ctx context.Context, log *slog.Logger) (codegen.Store, func() error, error) {
	if f.from.table != "" {
		f.from.endpoint = f.store.endpoint
	}
	store, closeStore, err := f.from.open(ctx, log)
	if err != nil {
		return nil, nil, fmt.Errorf("the old store: %w", err)
	}
	return store, closeStore, nil
}

// operator is the author that the ledger records for a recovery. It is the local
// user's name, which nothing verifies.
func operator() string {
	if current, err := user.Current(); err == nil {
		return "recover:" + current.Username
	}
	return "recover"
}

func (f *recoverFlags) describe(out io.Writer, margin int64, report codegen.RecoveryReport) {
	if !report.Recovered {
		sayf(out, "The store in %s needs no recovery. Nothing was changed.", &f.store)
		return
	}
	sayf(out, "Recovered %s, with %s. It issues codes again; take a new backup now.",
		&f.store, counted(report.Rules, "rule"))
	// A run that only finished an interrupted one has merged and skipped nothing.
	if report.FromStopped || report.MergedRecords+report.MergedCounters > 0 {
		sayf(out, "Merged from %s: %s, and %s of rules, keys and the ledger.",
			&f.from, counted(report.MergedCounters, "counter"), counted(report.MergedRecords, "record"))
		if report.FromStopped {
			sayf(out, "The old store is retired, and issues nothing more.")
		} else {
			sayf(out, "Warning: the old store could not be retired. "+
				"Any code that it issues from now on will be repeated, so stop all that uses it.")
		}
	}
	if report.Through == "" {
		return
	}
	sayf(out, "Skipped up to %d numbers on %s.", margin, counted(report.SkippedCounters, "counter"))
	sayf(out, "A counter that the backup never saw skips as many, if its period began on or before %s.", report.Through)
	sayf(out, "That includes every new counter that never resets.")
	if !f.hasOldStore() {
		describeLoss(out, margin, report)
	}
}

func describeLoss(out io.Writer, margin int64, report codegen.RecoveryReport) {
	since := "the backup"
	if !report.LastActivity.IsZero() {
		since += ", whose latest activity is at " + localTime(codegen.Int(report.LastActivity.UnixMilli()))
	}
	fmt.Fprintf(out, `
Lost since %s:
  - Keys and ledger entries. A retry with such a key gets a new code.
  - Voids, advances and closings. Make them again.
  - New rules, edits and imports. Make them again; the margin covers their counters too.
The margin assumes that since then:
  - No counter moved by more than %d, counting leases, advances and the margin
    of any earlier recovery of this backup.
  - No code was dated after %s.
  - The old store has stopped for good.
`, since, margin, report.Through)
}
