package boltstore

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
)

// Report describes a store or a backup that has passed [Check].
type Report struct {
	// Format is the version that the files are in.
	Format int    `json:"format"`
	Origin Origin `json:"origin"`
	// Records are rules, keys, voids and pages of the ledger.
	Records  int `json:"records"`
	Counters int `json:"counters"`
}

// Check reads the whole of a store that is not open, and fails with [ErrDamaged]
// unless every checksum is right and no commit is missing. It changes no file. Of
// the options it uses MarkDir and Logger.
//
// A file of format version 2 has no checksums, so only its structure is checked.
func Check(ctx context.Context, dir string, options Options) (report Report, err error) {
	err = readStopped(ctx, dir, options, &report, func(items itemSource) error { return items(report.count) })
	return report, err
}

// CheckBackup is [Check] for a backup file. It also fails if the file is not a backup.
func CheckBackup(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	main, err := readMainFile(path, file)
	if err != nil {
		return err
	}
	notBackup := fmt.Errorf("%s is not a backup, but the file of a store", path)
	if main.isStore() {
		return notBackup
	}
	source, err := main.contents(context.Background())
	if err != nil {
		return err
	} else if source.identity != "" {
		return notBackup
	}
	return source.items(new(Report).count)
}

// count is a [visitItem], and never fails.
func (r *Report) count(_, value []byte) error {
	if value[0] == counterKind {
		r.Counters++
	} else {
		r.Records++
	}
	return nil
}

// readStopped locks a directory, and gives its items to use without changing any
// file. It fills in the report's Format and Origin.
func readStopped(ctx context.Context, dir string, options Options, report *Report, use func(itemSource) error) error {
	dir, err := options.resolve(dir)
	if err != nil {
		return err
	}
	main, err := lockMainFile(dir, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer main.file.Close()
	if !main.isStore() {
		source, err := main.contents(ctx)
		if err != nil {
			return err
		}
		report.Format, report.Origin = source.format, source.origin(dir)
		if report.Origin == Original && readOuterMark(options.MarkDir, source.identity) > 1 {
			report.Origin = RolledBack // It has been converted, and used, before.
		}
		return use(source.items)
	}

	tablesDir := main.tablesDir()
	if _, err := os.Stat(main.buildingDir()); err == nil {
		tablesDir = main.buildingDir() // A conversion was killed before its last step.
	}
	found, err := examine(main, tablesDir, options.Logger)
	if err != nil {
		return err
	}
	defer found.tables.Close()
	judged, err := judge(main, found, options.MarkDir)
	if err := cmp.Or(err, found.tables.Verify(ctx)); err != nil {
		return err
	}
	report.Format, report.Origin = formatVersion, judged.Copy.originAt(found.position)
	return found.tables.ReadWithReplay(found.unapplied, func(c *tables.Cursor) error {
		return use(checked(ctx, tablesDir, c.All))
	})
}
