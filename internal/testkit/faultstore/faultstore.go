// Package faultstore puts a test between a Generator and its Store.
package faultstore

import (
	"context"
	"slices"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Call is one call to the Store that has not been made yet.
type Call struct {
	// Method is the name of the Store's method.
	Method string
	Key    driver.Key
	// Apply makes the call. It may be run later, or never.
	Apply func() error
}

// Writes reports whether the call can change the store.
func (c Call) Writes() bool {
	writes := []string{"Put", "Delete", "CreateCounter", "RaiseCounter", "Add", "Trim", "PutAndAdd", "PutAndTrim"}
	return slices.Contains(writes, c.Method)
}

// Store passes every call to Intercept, whose error the caller gets.
type Store struct {
	Inner     driver.Store
	Intercept func(ctx context.Context, call Call) error
}

func (s Store) intercept[T any](
	ctx context.Context, method string, key driver.Key, apply func(context.Context) (T, error),
) (T, error) {
	var result T
	err := s.Intercept(ctx, Call{method, key, func() (err error) {
		result, err = apply(context.WithoutCancel(ctx))
		return err
	}})
	if err != nil {
		var none T // a late Apply may still write result
		return none, err
	}
	return result, nil
}

func (s Store) write(ctx context.Context, method string, key driver.Key, apply func(context.Context) error) error {
	return s.Intercept(ctx, Call{method, key, func() error { return apply(context.WithoutCancel(ctx)) }})
}

// Get implements [driver.Store].
func (s Store) Get(ctx context.Context, key driver.Key) ([]byte, error) {
	return s.intercept(ctx, "Get", key, func(ctx context.Context) ([]byte, error) { return s.Inner.Get(ctx, key) })
}

// Put implements [driver.Store].
func (s Store) Put(ctx context.Context, record driver.Record) error {
	return s.write(ctx, "Put", record.Key, func(ctx context.Context) error { return s.Inner.Put(ctx, record) })
}

// Delete implements [driver.Store].
func (s Store) Delete(ctx context.Context, key driver.Key, value []byte) error {
	return s.write(ctx, "Delete", key, func(ctx context.Context) error { return s.Inner.Delete(ctx, key, value) })
}

// Query implements [driver.Store].
func (s Store) Query(ctx context.Context, query driver.Query) ([]driver.Record, bool, error) {
	return s.query(ctx, "Query", query, s.Inner.Query)
}

func (s Store) query[T any](
	ctx context.Context, method string, query driver.Query, ask func(context.Context, driver.Query) ([]T, bool, error),
) ([]T, bool, error) {
	var more bool
	key := driver.Key{Partition: query.Partition, Sort: query.After}
	items, err := s.intercept(ctx, method, key, func(ctx context.Context) (items []T, err error) {
		items, more, err = ask(ctx, query)
		return items, err
	})
	return items, err == nil && more, err
}

// Counter implements [driver.Store].
func (s Store) Counter(ctx context.Context, key driver.Key) (driver.Counter, error) {
	return s.intercept(ctx, "Counter", key, func(ctx context.Context) (driver.Counter, error) {
		return s.Inner.Counter(ctx, key)
	})
}

// Counters implements [driver.Store].
func (s Store) Counters(ctx context.Context, query driver.Query) ([]driver.KeyedCounter, bool, error) {
	return s.query(ctx, "Counters", query, s.Inner.Counters)
}

// CreateCounter implements [driver.Store].
func (s Store) CreateCounter(ctx context.Context, key driver.Key, counter driver.Counter) error {
	return s.write(ctx, "CreateCounter", key, func(ctx context.Context) error {
		return s.Inner.CreateCounter(ctx, key, counter)
	})
}

// RaiseCounter implements [driver.Store].
func (s Store) RaiseCounter(ctx context.Context, key driver.Key, counter driver.Counter) error {
	return s.write(ctx, "RaiseCounter", key, func(ctx context.Context) error {
		return s.Inner.RaiseCounter(ctx, key, counter)
	})
}

// Add implements [driver.Store].
func (s Store) Add(ctx context.Context, key driver.Key, addition driver.Addition) (driver.Counter, error) {
	return s.intercept(ctx, "Add", key, func(ctx context.Context) (driver.Counter, error) {
		return s.Inner.Add(ctx, key, addition)
	})
}

// Trim implements [driver.Store].
func (s Store) Trim(ctx context.Context, key driver.Key, trimming driver.Trimming) error {
	return s.write(ctx, "Trim", key, func(ctx context.Context) error { return s.Inner.Trim(ctx, key, trimming) })
}

// Scan implements [driver.Store].
func (s Store) Scan(ctx context.Context, after driver.Key) (driver.Scanned, error) {
	return s.intercept(ctx, "Scan", after, func(ctx context.Context) (driver.Scanned, error) {
		return s.Inner.Scan(ctx, after)
	})
}

// Identity implements [driver.Store].
func (s Store) Identity(ctx context.Context) (string, error) {
	return s.intercept(ctx, "Identity", driver.Key{}, s.Inner.Identity)
}
