package cli

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/codegen/codegen/pkg/codegen"
)

type brokenDisk struct {
	codegen.Store
	halted chan struct{}
	err    error
}

func (d *brokenDisk) Halted() <-chan struct{} { return d.halted }
func (d *brokenDisk) Err() error              { return d.err }

func TestServingEndsWithTheCauseOfAHalt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk, cause := &brokenDisk{halted: make(chan struct{})}, errors.New("sync failed")
		err := untilHalted(t.Context(), disk, func(ctx context.Context) error {
			synctest.Wait()
			if ctx.Err() != nil {
				t.Error("serving stopped before the halt")
			}
			disk.err = cause
			close(disk.halted)
			<-ctx.Done()
			return nil
		})
		if !errors.Is(err, cause) || exitStatus(err) != exitFailed {
			t.Errorf("got %v, want the cause and status 1", err)
		}
	})
}
