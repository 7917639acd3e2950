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
	// Lag is how many later writes an index waits for before it shows one. A
	// read of an index that finds nothing lets it catch up.
	Lag int
	// Around, unless it is nil, wraps each call. The operation is DynamoDB's name
	// for it, and the item has only a Key but for PutItem.
	Around func(ctx context.Context, operation string, item rowstore.Item, apply func() error) error

	mu      sync.Mutex
	items   map[string]map[string]rowstore.Item
	indexes map[list]ranking
	unshown []change
}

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
			t.items, t.indexes = map[string]map[string]rowstore.Item{}, map[list]ranking{}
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
		t.unshown = append(t.unshown, change{old, item})
		t.show(len(t.unshown) - t.Lag)
		return nil
	})
}

// Delete implements [rowstore.Table].
func (t *Table) Delete(ctx context.Context, key rowstore.Key) error {
	return t.call(ctx, "DeleteItem", rowstore.Item{Key: key}, func() error {
		t.unshown = append(t.unshown, change{before: t.items[key.Partition][key.Sort]})
		delete(t.items[key.Partition], key.Sort)
		t.show(len(t.unshown) - t.Lag)
		return nil
	})
}

// Partition implements [rowstore.Table].
func (t *Table) Partition(ctx context.Context, partition, after string, limit int) (items []rowstore.Item, more bool, err error) {
	err = t.call(ctx, "Query", rowstore.Item{Key: rowstore.Key{Partition: partition}}, func() error {
		for _, sort := range slices.Sorted(maps.Keys(t.items[partition])) {
			if more = sort > after && len(items) == limit; more {
				break
			} else if sort > after {
				items = append(items, t.items[partition][sort])
			}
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
			t.show(len(t.unshown))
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

// show applies the oldest changes to the indexes.
func (t *Table) show(count int) {
	for ; count > 0; count-- {
		before, after := t.unshown[0].before, t.unshown[0].after
		t.unshown = t.unshown[1:]
		for index, spot := range before.Spots {
			in := list{index, spot.Name}
			t.indexes[in] = t.indexes[in].without(spot.Rank)
		}
		for index, spot := range after.Spots {
			in := list{index, spot.Name}
			t.indexes[in] = t.indexes[in].with(rowstore.Entry{Key: after.Key, Rank: spot.Rank, Label: after.Label})
		}
	}
}
