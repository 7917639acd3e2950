package main

import (
	"context"
	"errors"
	"os"

	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

// withEmbedded keeps its store under TMPDIR. If that is in memory, syncs cost
// nothing and the figures look better than they should.
func withEmbedded(ctx context.Context, use func(*codegen.Generator) ([]row, error)) (rows []row, err error) {
	directory, err := os.MkdirTemp("", "codegen-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(directory)
	store, err := boltstore.Open(directory)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	generator, err := withRules(ctx, store)
	if err != nil {
		return nil, err
	}
	return use(generator)
}
