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

// Millis is a time in epoch milliseconds.
type Millis int64

// At converts a time.
func At(t time.Time) Millis { return Millis(t.UnixMilli()) }

// Time converts back.
func (m Millis) Time() time.Time { return time.UnixMilli(int64(m)) }

// Add returns a later or an earlier time.
func (m Millis) Add(d time.Duration) Millis { return m + Millis(d.Milliseconds()) }

// Alone is the key of a row that shares its partition with no other. Only the
// last part may hold a #.
func Alone(kind string, parts ...string) Key {
	for _, part := range parts {
		kind += "#" + part
	}
	return Key{kind, "-"}
}

// Place says where a row is found. The zero Place is in no index.
type Place struct {
	Queue string
	Due   Millis

	List    string
	Created Millis

	// Label is shown by the indexes, so that rows can be told apart unread.
	Label   string
	Expires time.Time
}

// Placed is a value that the indexes hold. Its Place is written with it, so the
// two never disagree.
type Placed interface{ Place() Place }

// Row is a value as it was last read or written.
type Row[T any] struct {
	Value T

	table Table
	key   Key
	tag   string
}

// New returns a row that is taken to be absent.
func New[T any](table Table, key Key) *Row[T] { return &Row[T]{table: table, key: key} }

// Get reads a row, which may be absent.
func Get[T any](ctx context.Context, table Table, key Key) (*Row[T], error) {
	row := New[T](table, key)
	return row, row.Reload(ctx)
}

// Exists reports whether the row was there.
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
	// The decoder's error could quote the row.
	if json.Unmarshal(item.Value, &r.Value) != nil {
		return fmt.Errorf("row %q is not a %T", r.key, r.Value)
	}
	return nil
}

// Save writes Value, or returns [ErrConflict].
func (r *Row[T]) Save(ctx context.Context) error {
	value, err := json.Marshal(&r.Value, json.Deterministic(true))
	if err != nil {
		return err
	}
	if len(value) > storerules.MaxValueBytes {
		return failure.Permanent.Errorf(failure.Malformed, "the record would have %d bytes; the limit is %d", len(value), storerules.MaxValueBytes)
	}
	item := Item{Key: r.key, Tag: rand.Text(), Value: value}
	if placed, ok := any(&r.Value).(Placed); ok {
		place := placed.Place()
		item.Spots, item.Label, item.Expires = place.spots(r.key), place.Label, place.Expires
	}
	if err := r.table.Put(ctx, item, r.tag); err != nil {
		return err
	}
	r.tag = item.Tag
	return nil
}

// Update saves what change makes of the row, unless change returns false. After
// a conflict it reads the row and calls change again, possibly on its own result.
func (r *Row[T]) Update(ctx context.Context, change func(*T) (bool, error)) error {
	for conflicts := 0; ; conflicts++ {
		if changed, err := change(&r.Value); err != nil || !changed {
			return err
		}
		if err := r.Save(ctx); !errors.Is(err, ErrConflict) {
			return err
		}
		if conflicts > 1 {
			time.Sleep(mathrand.N(time.Duration(min(conflicts, 10)) * 5 * time.Millisecond))
		}
		if err := r.Reload(ctx); err != nil {
			return err
		}
	}
}
