// Package rowstore keeps the workflows' data: JSON rows that change only by
// single-item conditional writes, and two sparse indexes that find them.
package rowstore

import (
	"context"
	"errors"
	"time"
)

// ErrConflict means that the row is not as the writer last saw it.
var ErrConflict = errors.New("the row has changed")

// Table is the driver below the rows. It is safe for concurrent use. Any error
// but ErrConflict leaves it unknown whether a write applied.
type Table interface {
	// Get reads consistently. An absent item has no Tag.
	Get(ctx context.Context, key Key) (Item, error)
	// Put stores the item if the one there has oldTag or the item's own, so
	// that it is safe to send twice. The empty oldTag stands for no item.
	Put(ctx context.Context, item Item, oldTag string) error
	// Delete removes the item, if there is one.
	Delete(ctx context.Context, key Key) error
	// Partition reads consistently, in the order of the sort keys above after.
	Partition(ctx context.Context, partition, after string, limit int) (items []Item, more bool, err error)
	// Entries reads an index, which may lag behind the items.
	Entries(ctx context.Context, within Range) (entries []Entry, more bool, err error)
}

// Key locates a row.
type Key struct{ Partition, Sort string }

// Item is a row as a Table holds it.
type Item struct {
	Key Key
	// Tag is new at every write.
	Tag   string
	Value []byte
	// Spots has the item's place in each index that holds it.
	Spots map[Index]Spot
	Label string
	// Expires, unless it is zero, lets the Table delete the item after that time.
	Expires time.Time
}

// Index names one of the table's indexes.
type Index string

// The indexes.
const (
	// Queues holds rows that wait for a worker, by the time they are due.
	Queues Index = "queue"
	// Lists holds rows for people to page through, by the time they were made.
	Lists Index = "listing"
)

// Indexes lists them all.
var Indexes = []Index{Queues, Lists}

// Spot is a place in an index. No two items have the same Rank.
type Spot struct{ Name, Rank string }

// Entry is what an index knows of an item.
type Entry struct {
	Key   Key
	Rank  string
	Label string
}

// Range selects the entries of one name with From <= Rank <= To.
type Range struct {
	Index    Index
	Name     string
	From, To string
	Backward bool
	Limit    int
}
