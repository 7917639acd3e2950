// Package memrows is a [rowstore.Table] in memory, for tests and benchmarks.
package memrows

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// Table is ready to use as its zero value.
type Table struct {
	// Lag keeps so many of the latest writes out of the indexes, as DynamoDB may.
	// A read of an index that finds nothing lets the indexes catch up.
	Lag int
	// Around, unless it is nil, wraps each call. The operation is DynamoDB's name
	// for it. Except for PutItem, the item has only a Key.
	Around func(ctx context.Context, operation string, item rowstore.Item, apply func() error) error

	mu      sync.Mutex
	items   map[string]map[string]rowstore.Item
	indexes map[list]sortedEntries
	// unindexed holds the writes that the indexes do not show yet, oldest first.
	unindexed []change
}

// list identifies one queue or list within an index.
type list struct {
	index rowstore.Index
	name  string
}

type change struct{ before, after rowstore.Item }

func (t *Table) call(ctx context.Context, operation string, item rowstore.Item, apply func() error) error {
	locked := func() error {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.items == nil {
			t.items, t.indexes = map[string]map[string]rowstore.Item{}, map[list]sortedEntries{}
		}
		return apply()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if t.Around == nil {
		return locked()
	}
	return t.Around(ctx, operation, item, locked)
}

// Get implements [rowstore.Table].
func (t *Table) Get(ctx context.Context, key rowstore.Key) (item rowstore.Item, err error) {
	err = t.call(ctx, "GetItem", rowstore.Item{Key: key}, func() error {
		item = t.items[key.Partition][key.Sort]
		return nil
	})
	return item, err
}

// Put implements [rowstore.Table].
func (t *Table) Put(ctx context.Context, item rowstore.Item, oldTag string) error {
	return t.call(ctx, "PutItem", item, func() error {
		old := t.items[item.Key.Partition][item.Key.Sort]
		if old.Tag != oldTag && old.Tag != item.Tag {
			return rowstore.ErrConflict
		}
		if t.items[item.Key.Partition] == nil {
			t.items[item.Key.Partition] = map[string]rowstore.Item{}
		}
		t.items[item.Key.Partition][item.Key.Sort] = item
		t.unindexed = append(t.unindexed, change{old, item})
		t.updateIndexes(len(t.unindexed) - t.Lag)
		return nil
	})
}

// Delete implements [rowstore.Table].
func (t *Table) Delete(ctx context.Context, key rowstore.Key) error {
	return t.call(ctx, "DeleteItem", rowstore.Item{Key: key}, func() error {
		t.unindexed = append(t.unindexed, change{before: t.items[key.Partition][key.Sort]})
		delete(t.items[key.Partition], key.Sort)
		t.updateIndexes(len(t.unindexed) - t.Lag)
		return nil
	})
}

// Partition implements [rowstore.Table].
func (t *Table) Partition(
	ctx context.Context, partition, after string, limit int,
) (items []rowstore.Item, more bool, err error) {
	err = t.call(ctx, "Query", rowstore.Item{Key: rowstore.Key{Partition: partition}}, func() error {
		for _, sort := range slices.Sorted(maps.Keys(t.items[partition])) {
			if sort <= after {
				continue
			}
			if len(items) == limit {
				more = true
				break
			}
			items = append(items, t.items[partition][sort])
		}
		return nil
	})
	return items, more, err
}

// Entries implements [rowstore.Table].
func (t *Table) Entries(ctx context.Context, within rowstore.Range) (entries []rowstore.Entry, more bool, err error) {
	err = t.call(ctx, "Query", rowstore.Item{Key: rowstore.Key{Partition: within.Name}}, func() error {
		entries, more = t.indexes[list{within.Index, within.Name}].read(within)
		if len(entries) == 0 {
			t.updateIndexes(len(t.unindexed))
		}
		return nil
	})
	return entries, more, err
}

// All returns every item, in no order.
func (t *Table) All() (all []rowstore.Item) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, partition := range t.items {
		all = slices.AppendSeq(all, maps.Values(partition))
	}
	return all
}

// updateIndexes applies the oldest changes to the indexes.
func (t *Table) updateIndexes(count int) {
	for ; count > 0; count-- {
		before, after := t.unindexed[0].before, t.unindexed[0].after
		t.unindexed = t.unindexed[1:]
		for index, position := range before.Positions {
			in := list{index, position.Name}
			t.indexes[in] = t.indexes[in].without(position.Rank)
		}
		for index, position := range after.Positions {
			in := list{index, position.Name}
			t.indexes[in] = t.indexes[in].with(rowstore.Entry{Key: after.Key, Rank: position.Rank, Label: after.Label})
		}
	}
}
