// Package rowstore keeps the workflows' data: JSON rows that change only by
// single-item conditional writes, and two sparse indexes that find them.
package rowstore

import (
	"context"
	"errors"
	"strings"
	"time"
)

// ErrConflict means that the row is not as the writer last saw it.
var ErrConflict = errors.New("the row has changed")

// Table is where the rows are stored. It is safe for concurrent use. Any error
// but ErrConflict leaves it unknown whether a write applied.
type Table interface {
	// Get reads consistently. An absent item has no Tag.
	Get(ctx context.Context, key Key) (Item, error)
	// Put stores the item if the stored one has oldTag; the empty oldTag means that
	// there must be none. It also succeeds if the stored one has the new item's
	// tag, so that a write is safe to send twice. Otherwise it returns ErrConflict.
	Put(ctx context.Context, item Item, oldTag string) error
	// Delete removes the item, if there is one.
	Delete(ctx context.Context, key Key) error
	// Partition reads consistently the items whose sort key is above after, in that order.
	Partition(ctx context.Context, partition, after string, limit int) (items []Item, more bool, err error)
	// Entries reads an index, which may lag behind the items.
	Entries(ctx context.Context, within Range) (entries []Entry, more bool, err error)
}

// Key locates a row.
type Key struct{ Partition, Sort string }

// KeyOf returns the key of a row that shares its partition with no other. The
// parts are joined by #, so only the last may hold one.
func KeyOf(kind string, parts ...string) Key {
	partition := strings.Join(append([]string{kind}, parts...), "#")
	return Key{Partition: partition, Sort: "-"}
}

// Item is a row as a Table holds it.
type Item struct {
	Key Key
	// Tag is random text that is new at every write, like an HTTP entity tag.
	Tag   string
	Value []byte
	// Positions has the item's position in each index that holds it.
	Positions map[Index]Position
	// Label is copied to those indexes.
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

// Indexes lists every index.
var Indexes = []Index{Queues, Lists}

// Position is where an item stands in an index. Name is that of a queue or a list, and Rank
// orders the items within it. No two items have the same Rank.
type Position struct{ Name, Rank string }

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
