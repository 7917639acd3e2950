package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

func (f *storeFlags) addMarkDirTo(command *cobra.Command) {
	command.Flags().StringVar(&f.markDir, "mark-dir", "",
		"`DIR` outside --data for the mark that shows a rollback (default: $"+envname.MarkDir+
			", or codegen in the user's state directory)")
}

// addDirectoryTo is for the verbs that work on an embedded store alone.
func (f *storeFlags) addDirectoryTo(command *cobra.Command, usage string) {
	command.Flags().StringVar(&f.directory, "data", "", usage)
	f.addMarkDirTo(command)
}

var errNoDirectory = errors.New("name the store's directory with --data DIR")

// chosenMarkDir is empty unless the user has named one.
func (f *storeFlags) chosenMarkDir() string { return cmp.Or(f.markDir, os.Getenv(envname.MarkDir)) }

func defaultMarkDir() (string, error) {
	state, err := userStateDir()
	if err != nil {
		return "", fmt.Errorf("%w: %w", boltstore.ErrMarkDir, err)
	}
	return filepath.Join(state, "codegen"), nil
}

// userStateDir is the XDG state directory, or its nearest match on other systems.
func userStateDir() (string, error) {
	switch dir := os.Getenv("XDG_STATE_HOME"); {
	case filepath.IsAbs(dir):
		return dir, nil
	case runtime.GOOS == "windows":
		return os.UserCacheDir() // %LocalAppData%
	case runtime.GOOS == "darwin":
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

// withOptions calls use with the store's options. If the default directory for
// marks cannot be used, as under an account with no home, it warns and goes
// without. One that the user has named must work.
func (f *storeFlags) withOptions[T any](
	log *slog.Logger, use func(boltstore.Options) (T, error),
) (result T, err error) {
	options := boltstore.Options{MustExist: !f.createDirectory, MarkDir: f.chosenMarkDir(), Moved: f.moved, Logger: log}
	if isFile(options.MarkDir) {
		// A check would only find no mark there, and init would fail after creating the store.
		return result, fmt.Errorf("%w: %s is not a directory", boltstore.ErrMarkDir, options.MarkDir)
	} else if options.MarkDir != "" {
		return use(options)
	}
	if options.MarkDir, err = defaultMarkDir(); err == nil {
		result, err = use(options)
	}
	if !errors.Is(err, boltstore.ErrMarkDir) {
		return result, err
	}
	log.Warn("the store's high-water mark is missing, so an older copy that is written over its files "+
		"in place will not be noticed; name a directory for the mark with --mark-dir", "error", err)
	options.MarkDir = ""
	return use(options)
}

func (f *storeFlags) openDirectory(log *slog.Logger) (*boltstore.Store, error) {
	store, err := f.withOptions(log, func(options boltstore.Options) (*boltstore.Store, error) {
		return boltstore.OpenWith(f.directory, options)
	})
	return store, f.explain(err)
}

// checkDirectory reads the whole store, and changes nothing.
func (f *storeFlags) checkDirectory(ctx context.Context, log *slog.Logger) (boltstore.Report, error) {
	report, err := f.withOptions(log, func(options boltstore.Options) (boltstore.Report, error) {
		return boltstore.Check(ctx, f.directory, options)
	})
	if errors.Is(err, boltstore.ErrInUse) {
		return report, fmt.Errorf("%s is %w; stop its server first", f, boltstore.ErrInUse)
	}
	return report, f.explain(err)
}

// explain adds what to do about an error of the embedded store.
func (f *storeFlags) explain(err error) error {
	const onlyIfNew = "Only for a new service, whose numbers start at 1, "
	switch {
	case err == nil:
		return nil
	case isFile(f.directory):
		return fmt.Errorf("%q is a file, and a store is a directory. To use a backup, save it as %s in a new one",
			f.directory, boltstore.FileName)
	case errors.Is(err, boltstore.ErrNoStore):
		return fmt.Errorf("%w. Check the path, and that its volume is mounted. "+
			onlyIfNew+"run `codegen init --data DIR`", err)
	case errors.Is(err, boltstore.ErrDamaged) && holdsOnlyAnEmptyFile(f.directory):
		return fmt.Errorf("%w. If a store or a backup was meant to be here, copy it again. "+
			onlyIfNew+"delete the file and run `codegen init --data DIR`", err)
	case errors.Is(err, boltstore.ErrDamaged):
		return fmt.Errorf("%w. If this is a copy, make it again. Otherwise keep the directory as it is, "+
			"put your newest good backup in a new one, and run `codegen recover --margin N` on that", err)
	}
	return fmt.Errorf("cannot use %s: %w", f, err)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func holdsOnlyAnEmptyFile(dir string) bool {
	entries, _ := os.ReadDir(dir)
	info, err := os.Stat(filepath.Join(dir, boltstore.FileName))
	return len(entries) == 1 && err == nil && info.Size() == 0
}

// originAdvice says what a directory that is not the original needs before it issues codes.
func originAdvice(origin boltstore.Origin) string {
	switch origin {
	case boltstore.Copied:
		return "these files are a copy of a store. If you moved it here, and the original has not served since, " +
			"run `codegen adopt`. If the copy may be an old one, run `codegen recover`"
	case boltstore.RolledBack:
		return "these files are an older copy of a store that has been used since; run `codegen recover`"
	case boltstore.Restored:
		return "these files come from a backup; run `codegen recover`"
	}
	return ""
}

// textLog is for the verbs that open a store, whose reader is a person.
func textLog(command *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil))
}

// checkIssues fails unless a Generator would issue codes from the store. In a new
// store it also records the identity by which any later copy is noticed.
func checkIssues(ctx context.Context, store codegen.Store, log *slog.Logger) error {
	generator, err := codegen.New(store, codegen.Options{Logger: log})
	if err != nil {
		return err
	}
	return generator.CheckStore(ctx)
}
