package stress

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

const keyCount = 40

// counterOp takes count numbers, or with a count of 0 looks up a key. Key 0 is none.
type counterOp struct{ key, count int64 }

// counterResult is the first of the numbers, or 0 for a key that has none.
type counterResult struct {
	first int64
	// unknown marks a failure, which may take its numbers at any later time.
	unknown bool
}

type counterState struct {
	last    int64
	firstOf [keyCount + 1]int64
}

// gaplessCounter is what a strict rule promises to be.
var gaplessCounter = porcupine.Model{
	Init: func() any { return counterState{} },
	Step: func(before, input, output any) (bool, any) {
		state, op, got := before.(counterState), input.(counterOp), output.(counterResult)
		first := state.firstOf[op.key]
		if first == 0 && op.count > 0 {
			first, state.last = state.last+1, state.last+op.count
			if op.key != 0 {
				state.firstOf[op.key] = first
			}
		}
		return got.unknown || got.first == first, state
	},
}

func TestStrictHistoriesAreLinearizable(t *testing.T) {
	t.Parallel()
	operations, unknown := 0, 0
	for run := range 50 / shrink {
		h := recordHistory(t, memstore.New(), run)
		if len(h.wrong) > 0 {
			t.Fatalf("run %d: %v", run, h.wrong)
		}
		result := porcupine.CheckOperationsTimeout(gaplessCounter, h.operations, hangTimeout)
		if result != porcupine.Ok {
			t.Fatalf("run %d is %s: %+v", run, result, h.operations)
		}
		operations, unknown = operations+len(h.operations), unknown+h.unknown
	}
	t.Logf("%d operations, of which %d had no known outcome", operations, unknown)
	if unknown == 0 {
		t.Error("no request without a key met an outage")
	}
}

// lossyStore acknowledges some additions that it does not keep.
type lossyStore struct {
	codegen.Store
	additions atomic.Int64
}

func (s *lossyStore) Add(ctx context.Context, key driver.Key, addition driver.Addition) (driver.Counter, error) {
	if s.additions.Add(1)%10 != 0 {
		return s.Store.Add(ctx, key, addition)
	}
	counter, err := s.Counter(ctx, key)
	if err == nil {
		err = storerules.Add(&counter, addition)
	}
	return counter, err
}

func TestTheCheckNoticesAStoreThatLosesWrites(t *testing.T) {
	t.Parallel()
	h := recordHistory(t, &lossyStore{Store: memstore.New()}, 0)
	result := porcupine.CheckOperationsTimeout(gaplessCounter, h.operations, hangTimeout)
	if result != porcupine.Illegal {
		t.Errorf("the history is %s", result)
	}
}
