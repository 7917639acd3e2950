// Package driver is the contract between the library and a place to keep its
// data. A program that issues codes has no need of it: it passes a boltstore or a
// dynamostore to codegen.New. It is for writing another store, which package
// storetest then checks.
package driver

import (
	"bytes"
	"context"
	"errors"
	"slices"
)

// FormatVersion numbers the layout of stored data, which
// docs/internals/storage.md describes. A Store records it with what it writes,
// and refuses data that carries another.
const FormatVersion = 2

// The outcomes that a Store reports, wrapped or not. Any other error is taken
// as permanent and is not retried.
var (
	// ErrNoItem means that no record or counter has the key.
	ErrNoItem = errors.New("no such item")
	// ErrConditionFailed means that this very call changed nothing.
	ErrConditionFailed = errors.New("condition failed")
	// ErrTransient means that another try may succeed. If the call was a
	// write, it may have been applied, or may still be at any later time.
	ErrTransient = errors.New("store unavailable")
)

// Store is the driver below a Generator: records and counters with
// single-item conditional writes. Package storetest holds the suite that every
// Store must pass.
//
// Every method is safe for concurrent use and makes one attempt, since only the
// Generator knows which calls may be repeated. Reads are strongly consistent,
// and no method reports a state that a power cut could undo. Records and
// counters never share a partition. A Store neither keeps nor changes the
// slices it is given, and the caller owns those it returns.
type Store interface {
	// Get returns the value of a record, or ErrNoItem.
	Get(ctx context.Context, key Key) ([]byte, error)
	// Put stores the record, unless one with its key has the same or a higher
	// revision.
	Put(ctx context.Context, record Record) error
	// Delete removes a record if it holds exactly this value. An absent record
	// fails the condition too.
	Delete(ctx context.Context, key Key, value []byte) error
	// Query returns records of one partition in byte order of their sort keys.
	// It may stop early, and then reports more.
	Query(ctx context.Context, query Query) (records []Record, more bool, err error)

	// Counter returns a counter, or ErrNoItem.
	Counter(ctx context.Context, key Key) (Counter, error)
	// Counters is Query for a partition of counters.
	Counters(ctx context.Context, query Query) (counters []KeyedCounter, more bool, err error)
	// CreateCounter stores the whole counter, unless it exists.
	CreateCounter(ctx context.Context, key Key, counter Counter) error
	// RaiseCounter stores the whole counter, unless it exists with the same or a
	// higher N.
	RaiseCounter(ctx context.Context, key Key, counter Counter) error
	// Add applies an Addition and returns the counter as it left it.
	Add(ctx context.Context, key Key, addition Addition) (Counter, error)
	// Trim applies a Trimming.
	Trim(ctx context.Context, key Key, trimming Trimming) error

	// Scan returns about 1 MB of all items, in any order. The zero Key starts a
	// scan, and Scanned.Next continues it. An item that exists throughout is
	// returned exactly once, whatever is written between the calls.
	Scan(ctx context.Context, after Key) (Scanned, error)
	// Identity returns short text that stays the same for the life of a table or
	// file, and differs in any restore of it.
	Identity(ctx context.Context) (string, error)
}

// LargeCounterStore is a Store in which a write does not cost by the kilobyte. Its
// counters keep more entries, so that many concurrent writes pass at once.
type LargeCounterStore interface {
	Store
	HoldsLargeCounters()
}

// JointStore is a Store that can write a record and a counter for the price of
// one write. A keyed request, or a compaction, then waits for one commit and not two.
type JointStore interface {
	Store
	// PutAndAdd is Put and Add in one atomic step. If the condition of either
	// fails, neither is applied. The entries that it returns are only to be read.
	//
	// Unlike other writes, it must not arrive late: after ErrTransient, it has
	// either been applied for every later call to see, or never will be. If not, a
	// retry that found no record could be refused, and its number taken afterwards.
	PutAndAdd(ctx context.Context, record Record, key Key, addition Addition) (Counter, error)
	// PutAndTrim is Put and Trim in one atomic step, for 1 or more entries.
	// Only the Trimming's condition can fail it: a refused record is left out.
	PutAndTrim(ctx context.Context, record Record, key Key, trimming Trimming) error
}

// Key locates a record or a counter. Both parts are UTF-8 text of 1 to 1,024
// bytes with no NUL.
type Key struct {
	Partition string
	Sort      string
}

// Record is a value that the Store does not interpret.
type Record struct {
	Key Key
	// Revision orders writes to one key. Records that are written once leave it 0.
	Revision int64
	// Value is UTF-8 text of 1 byte to 350 KB.
	Value []byte
}

// Query selects the items of Partition whose sort key is above After.
type Query struct {
	Partition string
	After     string
	// Descending reverses the order, and selects sort keys below After, or all if it is empty.
	Descending bool
	// Limit is the most items to return; 0 leaves that to the Store, which
	// stops near 1 MB.
	Limit int
}

// Counter is the state of one sequence.
type Counter struct {
	// Start is the value that N had at creation. Add and Trim never change it.
	Start int64
	// N is the last number given.
	N int64
	// Floor is the last number whose entry has moved to the ledger.
	Floor int64
	// Recent holds the entries for the numbers above Floor, oldest first.
	Recent [][]byte
}

// Clone returns a counter that shares no memory with c.
func (c Counter) Clone() Counter {
	joined := bytes.Join(c.Recent, nil)
	c.Recent = slices.Clone(c.Recent)
	for i, entry := range c.Recent {
		c.Recent[i], joined = joined[:len(entry):len(entry)], joined[len(entry):]
	}
	return c
}

// KeyedCounter is a counter with its key.
type KeyedCounter struct {
	Key Key
	Counter
}

// Scanned is one part of a scan. It may be empty although more follows.
type Scanned struct {
	Records  []Record
	Counters []KeyedCounter
	// Next is the zero Key when the scan is complete.
	Next Key
}

// Addition raises N by Count and appends Entry to Recent, in one atomic step.
// Its conditions make it safe to send any number of times: the counter exists,
// Recent does not hold Entry, Floor <= MaxFloor, N <= MaxN, and Recent is
// shorter than Capacity.
type Addition struct {
	Entry    []byte
	Count    int64
	MaxFloor int64
	MaxN     int64
	Capacity int
}

// Trimming drops the oldest Entries of Recent, 1 to 64 of them, and sets Floor
// to NewFloor, in one atomic step, if the counter exists and Floor is still
// OldFloor.
type Trimming struct {
	Entries  int
	OldFloor int64
	NewFloor int64
}
