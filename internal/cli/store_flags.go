package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/dynamostore"
	"github.com/codegen/codegen/pkg/codegen/dynamostore/dynamoconfig"
)

// storeFlags choose a store. There is no default directory: a server started
// from the wrong place would find it empty and count from 1 again.
type storeFlags struct {
	directory string
	table     string
	endpoint  string
	markDir   string

	// createDirectory lets an embedded store be created, and createTable a table on a local DynamoDB.
	createDirectory, createTable bool
	// moved is as in [boltstore.Options].
	moved bool
}

func (f *storeFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.directory, "data", "",
		"keep rules and counters in the directory `DIR`, which \"codegen init\" has prepared")
	f.addMarkDirTo(command)
	command.Flags().StringVar(&f.table, "table", "", "keep rules and counters in the DynamoDB table `NAME`")
	command.Flags().StringVar(&f.endpoint, "dynamodb-endpoint", "",
		"`URL` of a local DynamoDB; the table is created there if absent")
}

func (f *storeFlags) String() string {
	if f.table != "" {
		return fmt.Sprintf("DynamoDB table %q", f.table)
	}
	return fmt.Sprintf("directory %q", f.directory)
}

func (f *storeFlags) open(ctx context.Context, log *slog.Logger) (_ codegen.Store, closeStore func() error, _ error) {
	switch {
	case f.directory != "" && f.table != "":
		return nil, nil, errors.New("--data and --table exclude each other; give one")
	case f.endpoint != "" && f.table == "":
		return nil, nil, errors.New("--dynamodb-endpoint needs --table")
	case f.table != "":
		table, err := f.openTable(ctx)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot use %s: %w", f, err)
		}
		return table, func() error { return nil }, nil
	case f.directory != "":
		file, err := f.openDirectory(log)
		if err != nil {
			return nil, nil, err
		}
		return file, file.Close, nil
	default:
		return nil, nil, errors.New("say where to keep rules and counters: --data DIR, or --table NAME for DynamoDB")
	}
}

func (f *storeFlags) openTable(ctx context.Context) (*dynamostore.Store, error) {
	store, err := dynamoconfig.Open(ctx, f.table, f.endpoint)
	if err != nil {
		return nil, err
	}
	if f.endpoint != "" && f.createTable {
		if err := store.CreateTable(ctx); err != nil {
			return nil, err
		}
	}
	// One read shows a missing table, region or permission now, rather than
	// to the first caller.
	_, err = store.Get(ctx, driver.Key{Partition: "ready", Sort: "ready"})
	if err != nil && !errors.Is(err, driver.ErrNoItem) {
		return nil, err
	}
	return store, nil
}
