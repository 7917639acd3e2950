package cli

import (
	"context"
	"errors"

	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

// haltingStore can stop for good, and only a restart brings it back.
type haltingStore interface {
	Halted() <-chan struct{}
	Err() error
}

var _ haltingStore = (*boltstore.Store)(nil)

// untilHalted stops serve if the store halts, and then returns the cause, so
// that a supervisor sees a failed process rather than a healthy one.
func untilHalted(ctx context.Context, store codegen.Store, serve func(context.Context) error) error {
	halting, canHalt := store.(haltingStore)
	if !canHalt {
		return serve(ctx)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-halting.Halted():
			stop()
		case <-ctx.Done():
		}
	}()
	err := serve(ctx)
	return errors.Join(halting.Err(), err)
}
