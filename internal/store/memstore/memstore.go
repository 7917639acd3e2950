// Package memstore is a [driver.Store] in memory, for tests and simulations.
// It starts no goroutine and reads no clock, so a seeded run repeats exactly.
package memstore

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Store is safe for concurrent use.
type Store struct {
	identity string

	mu sync.Mutex
	// partitions holds each partition's records in order of their sort keys.
	partitions map[string][]driver.Record
	counters   map[driver.Key]driver.Counter
}

var _ driver.JointStore = (*Store)(nil)

// New returns an empty Store.
func New() *Store {
	return &Store{
		identity:   rand.Text(),
		partitions: map[string][]driver.Record{},
		counters:   map[driver.Key]driver.Counter{},
	}
}

// Identity implements [driver.Store].
func (s *Store) Identity(ctx context.Context) (string, error) {
	if err := admit(ctx, nil); err != nil {
		return "", err
	}
	return s.identity, nil
}

// Get implements [driver.Store].
func (s *Store) Get(ctx context.Context, key driver.Key) ([]byte, error) {
	if err := admit(ctx, storerules.CheckKey(key)); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	records, at, found := s.find(key)
	if !found {
		return nil, driver.ErrNoItem
	}
	return bytes.Clone(records[at].Value), nil
}

// Put implements [driver.Store].
func (s *Store) Put(ctx context.Context, record driver.Record) error {
	if err := admit(ctx, storerules.CheckRecord(record.Key, record.Value)); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.put(record)
}

func (s *Store) put(record driver.Record) error {
	record.Value = bytes.Clone(record.Value)
	switch records, at, found := s.find(record.Key); {
	case !found:
		s.partitions[record.Key.Partition] = slices.Insert(records, at, record)
	case records[at].Revision < record.Revision:
		records[at] = record
	default:
		return driver.ErrConditionFailed
	}
	return nil
}

// Delete implements [driver.Store].
func (s *Store) Delete(ctx context.Context, key driver.Key, value []byte) error {
	if err := admit(ctx, storerules.CheckRecord(key, value)); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	records, at, found := s.find(key)
	if !found || !bytes.Equal(records[at].Value, value) {
		return driver.ErrConditionFailed
	}
	s.partitions[key.Partition] = slices.Delete(records, at, at+1)
	return nil
}

// Query implements [driver.Store].
func (s *Store) Query(ctx context.Context, query driver.Query) ([]driver.Record, bool, error) {
	if err := admit(ctx, storerules.CheckQuery(query)); err != nil {
		return nil, false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	page := storerules.Page{Limit: query.Limit}
	sortKey := func(record driver.Record) string { return record.Key.Sort }
	for _, record := range selected(s.partitions[query.Partition], query, sortKey) {
		if page.Full() {
			return page.Records, true, nil
		}
		record.Value = bytes.Clone(record.Value)
		page.Append(record)
	}
	return page.Records, false, nil
}

// selected yields the part of a sorted partition that a query asks for, in its order.
func selected[T any](items []T, query driver.Query, sortKey func(T) string) iter.Seq2[int, T] {
	at, found := slices.BinarySearchFunc(items, query.After, func(item T, after string) int {
		return strings.Compare(sortKey(item), after)
	})
	switch {
	case query.Descending && query.After == "":
		return slices.Backward(items)
	case query.Descending:
		return slices.Backward(items[:at])
	case found:
		at++
	}
	return slices.All(items[at:])
}

// admit refuses a call whose arguments are invalid or whose context has ended.
func admit(ctx context.Context, invalid error) error {
	if invalid != nil {
		return invalid
	}
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("%w: %w", driver.ErrTransient, err)
	}
	return nil
}

// find returns the key's partition, and where in it the key is or belongs.
func (s *Store) find(key driver.Key) (records []driver.Record, at int, found bool) {
	records = s.partitions[key.Partition]
	at, found = slices.BinarySearchFunc(records, key.Sort, func(record driver.Record, sort string) int {
		return strings.Compare(record.Key.Sort, sort)
	})
	return records, at, found
}
