package tables

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cockroachdb/pebble/v2"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Cursor reads one snapshot of the tables. The slices that it gives are valid
// until its next call.
type Cursor struct {
	tables *Tables
	iter   *pebble.Iterator
}

// Read runs look on a snapshot.
func (t *Tables) Read(look func(*Cursor) error) error { return t.read(t.db, look) }

// ReadWithReplay is [Tables.Read] as if some payloads had been replayed. It works
// on tables that are read-only.
func (t *Tables) ReadWithReplay(payloads [][]byte, look func(*Cursor) error) error {
	overlay := t.db.NewIndexedBatch()
	defer overlay.Close()
	for _, payload := range payloads {
		var batch pebble.Batch
		if err := cmp.Or(batch.SetRepr(payload), overlay.Apply(&batch, nil)); err != nil {
			return err
		}
	}
	return t.read(overlay, look)
}

func (t *Tables) read(from pebble.Reader, look func(*Cursor) error) error {
	// Most keys that are looked up are new, so the largest level's filters matter most.
	iter, err := from.NewIter(&pebble.IterOptions{UseL6Filters: true})
	if err != nil {
		return t.explain(err)
	}
	err = look(&Cursor{t, iter})
	if t.isWedged() {
		// Closing the iterator may need a lock that Pebble will never release.
		return fmt.Errorf("%w: %w", driver.ErrTransient, context.Cause(t.failed))
	}
	return cmp.Or(t.explain(iter.Close()), err)
}

// Get returns nil only if the key is surely absent.
func (c *Cursor) Get(key []byte) ([]byte, error) {
	if !c.iter.SeekPrefixGE(key) {
		return nil, c.tables.explain(c.iter.Error())
	}
	value, err := c.iter.ValueAndErr()
	return value, c.tables.explain(err)
}

// Visit takes one item, and reports whether to go on.
type Visit func(key, value []byte) (more bool, err error)

// Ascend visits the items whose keys are from low up to, but without, high. A nil
// high sets no limit.
func (c *Cursor) Ascend(low, high []byte, visit Visit) error {
	c.iter.SetBounds(low, high)
	return c.walk(c.iter.First(), c.iter.Next, visit)
}

// Descend is [Cursor.Ascend] in reverse.
func (c *Cursor) Descend(low, high []byte, visit Visit) error {
	c.iter.SetBounds(low, high)
	return c.walk(c.iter.Last(), c.iter.Prev, visit)
}

// All visits every item in order.
func (c *Cursor) All(visit func(key, value []byte) error) error {
	return c.Ascend(FirstItemKey(), nil, func(key, value []byte) (bool, error) { return true, visit(key, value) })
}

func (c *Cursor) walk(found bool, next func() bool, visit Visit) error {
	for ; found; found = next() {
		value, err := c.iter.ValueAndErr()
		if err != nil {
			return c.tables.explain(err)
		}
		if more, err := visit(c.iter.Key(), value); !more || err != nil {
			return err
		}
	}
	return c.tables.explain(c.iter.Error())
}
