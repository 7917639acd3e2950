package codegen_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// weakStore lacks one of the guards that the protocol relies on.
type weakStore struct {
	codegen.Store
	missing string
}

func (s weakStore) Add(ctx context.Context, key driver.Key, addition driver.Addition) (driver.Counter, error) {
	switch state, _ := s.Counter(ctx, key); s.missing {
	case "the floor condition":
		addition.MaxFloor = math.MaxInt64
	case "the test for the entry":
		if slices.ContainsFunc(state.Recent, func(entry []byte) bool { return bytes.Equal(entry, addition.Entry) }) {
			addition.Entry = bytes.Clone(addition.Entry)
			addition.Entry[7]++
		}
	}
	return s.Store.Add(ctx, key, addition)
}

func (s weakStore) Trim(ctx context.Context, key driver.Key, trimming driver.Trimming) error {
	state, _ := s.Counter(ctx, key)
	if s.missing == "the condition of a trim" && len(state.Recent) >= trimming.Entries {
		trimming.OldFloor = state.Floor
	}
	return s.Store.Trim(ctx, key, trimming)
}

func (s weakStore) Put(ctx context.Context, record driver.Record) error {
	err := s.Store.Put(ctx, record)
	isRequest := record.Key.Partition[:2] == keyspace.Requests
	if s.missing == "the condition of a request record" && isRequest && errors.Is(err, driver.ErrConditionFailed) {
		old, _ := s.Get(ctx, record.Key)
		return errors.Join(s.Delete(ctx, record.Key, old), s.Store.Put(ctx, record))
	}
	return err
}

func TestSimulationNoticesAMissingGuard(t *testing.T) {
	t.Parallel()
	for _, guard := range []string{
		"the floor condition", "the test for the entry", "the condition of a trim", "the condition of a request record",
	} {
		var broken error
		for seed := uint64(1); seed <= 300 && broken == nil; seed++ {
			synctest.Test(t, func(*testing.T) { broken = simulate(seed, weakStore{memstore.New(), guard}, false) })
		}
		if broken == nil {
			t.Errorf("300 schedules passed without %s", guard)
		}
		t.Logf("without %s: %v", guard, broken)
	}
}
