package rowstore

import (
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/store/storerules"
)

// Row is a value as it was last read or written. It is not safe for concurrent use.
type Row[T any] struct {
	Value T

	table Table
	key   Key
	tag   string
}

// New returns a row without reading it. If one is stored, the first Save meets a conflict.
func New[T any](table Table, key Key) *Row[T] { return &Row[T]{table: table, key: key} }

// Get reads a row, which may be absent.
func Get[T any](ctx context.Context, table Table, key Key) (*Row[T], error) {
	row := New[T](table, key)
	return row, row.Reload(ctx)
}

// Exists reports whether the row was in the table when it was last read or written.
func (r *Row[T]) Exists() bool { return r.tag != "" }

// Reload reads the row again.
func (r *Row[T]) Reload(ctx context.Context) error {
	item, err := r.table.Get(ctx, r.key)
	if err != nil {
		return err
	}
	return r.load(item)
}

func (r *Row[T]) load(item Item) error {
	r.Value, r.tag = *new(T), item.Tag
	if item.Tag == "" {
		return nil
	}
	// Leave out the decoder's error, which could quote a buyer's details.
	if json.Unmarshal(item.Value, &r.Value) != nil {
		return fmt.Errorf("row %q is not a %T", r.key, r.Value)
	}
	return nil
}

// Save writes Value. It returns [ErrConflict] if another writer has changed the row since it was read.
func (r *Row[T]) Save(ctx context.Context) error {
	value, err := json.Marshal(&r.Value, json.Deterministic(true))
	if err != nil {
		return err
	}
	if len(value) > storerules.MaxValueBytes {
		return failure.Permanent.Errorf(failure.Malformed,
			"the record would have %d bytes; the limit is %d", len(value), storerules.MaxValueBytes)
	}
	item := Item{Key: r.key, Tag: rand.Text(), Value: value}
	if placed, ok := any(&r.Value).(Placed); ok {
		place := placed.Place()
		item.Positions, item.Label, item.Expires = place.positions(r.key), place.Label, place.Expires
	}
	if err := r.table.Put(ctx, item, r.tag); err != nil {
		return err
	}
	r.tag = item.Tag
	return nil
}

// Update calls change on Value, and saves the result if change returns true. After
// a conflict it reads the row and calls change again. If the reply to a write was
// lost, that row may already hold the change, so change must be safe to repeat.
func (r *Row[T]) Update(ctx context.Context, change func(*T) (bool, error)) error {
	for conflicts := 0; ; conflicts++ {
		changed, err := change(&r.Value)
		if err != nil || !changed {
			return err
		}
		if err := r.Save(ctx); !errors.Is(err, ErrConflict) {
			return err
		}
		// Pause for a random time, so that competing writers fall out of step.
		if conflicts > 1 {
			time.Sleep(mathrand.N(time.Duration(min(conflicts, 10)) * 5 * time.Millisecond))
		}
		if err := r.Reload(ctx); err != nil {
			return err
		}
	}
}
