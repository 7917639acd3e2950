package memrows_test

import (
	"testing"

	"github.com/codegen/codegen/internal/testkit/memrows"
	"github.com/codegen/codegen/internal/testkit/rowstest"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

func TestConformance(t *testing.T) {
	rowstest.Run(t, func(*testing.T) rowstore.Table { return &memrows.Table{} })
}

func TestALaggingIndexCatchesUpWhenItIsFoundEmpty(t *testing.T) {
	table := &memrows.Table{Lag: 1}
	item := rowstore.Item{
		Key:       rowstore.KeyOf("a"),
		Tag:       "a",
		Positions: map[rowstore.Index]rowstore.Position{rowstore.Queues: {Name: "q", Rank: "00000000000001~"}},
	}
	if err := table.Put(t.Context(), item, ""); err != nil {
		t.Fatal(err)
	}
	for _, want := range []bool{false, true} {
		if due, err := rowstore.AnyDue(t.Context(), table, "q", 1); due != want || err != nil {
			t.Errorf("got %v, %v; want %v", due, err, want)
		}
	}
}
