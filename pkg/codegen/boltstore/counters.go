package boltstore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Counter implements [driver.Store].
func (s *Store) Counter(ctx context.Context, key driver.Key) (driver.Counter, error) {
	if err := storerules.CheckKey(key); err != nil {
		return driver.Counter{}, err
	}
	var counter driver.Counter
	err := s.read(ctx, func(c *tables.Cursor) (err error) {
		counter, err = readCounter(c, key)
		return err
	})
	return counter, err
}

func readCounter(c *tables.Cursor, key driver.Key) (driver.Counter, error) {
	stored, err := c.Get(encodeKey(key))
	if stored == nil {
		return driver.Counter{}, cmp.Or(err, driver.ErrNoItem)
	}
	return decodeCounter(stored)
}

// Counters implements [driver.Store].
func (s *Store) Counters(
	ctx context.Context, query driver.Query,
) (counters []driver.KeyedCounter, more bool, err error) {
	page, more, err := s.query(ctx, query)
	return page.Counters, more, err
}

// CreateCounter implements [driver.Store].
func (s *Store) CreateCounter(ctx context.Context, key driver.Key, counter driver.Counter) error {
	return s.putCounter(ctx, key, counter, math.MinInt64)
}

// RaiseCounter implements [driver.Store].
func (s *Store) RaiseCounter(ctx context.Context, key driver.Key, counter driver.Counter) error {
	return s.putCounter(ctx, key, counter, counter.N)
}

// putCounter replaces a stored counter only if its N is below the bound.
func (s *Store) putCounter(ctx context.Context, key driver.Key, counter driver.Counter, bound int64) error {
	if err := storerules.CheckKey(key); err != nil {
		return err
	}
	counter = counter.Clone()
	return s.write(ctx, func(tx *transaction) error {
		existing, err := tx.counter(key)
		if err != nil && !errors.Is(err, driver.ErrNoItem) {
			return err
		}
		if err == nil && existing.N >= bound {
			return driver.ErrConditionFailed
		}
		tx.setCounter(key, counter)
		return nil
	})
}

// Add implements [driver.Store].
func (s *Store) Add(ctx context.Context, key driver.Key, addition driver.Addition) (driver.Counter, error) {
	counter, err := s.add(ctx, key, addition, func(*transaction) error { return nil })
	return counter.Clone(), err
}

// PutAndAdd implements [driver.JointStore].
func (s *Store) PutAndAdd(
	ctx context.Context, record driver.Record, key driver.Key, addition driver.Addition,
) (driver.Counter, error) {
	if err := storerules.CheckRecord(record.Key, record.Value); err != nil {
		return driver.Counter{}, err
	}
	counter, err := s.add(ctx, key, addition, putting(record))
	if errors.Is(err, driver.ErrTransient) {
		// An abandoned write is in the commit that is under way, or in no later one.
		s.gate.holdReads()
	}
	return counter, err
}

// add applies both the addition and another write, or neither.
func (s *Store) add(
	ctx context.Context, key driver.Key, addition driver.Addition, other func(*transaction) error,
) (driver.Counter, error) {
	if err := storerules.CheckKey(key); err != nil {
		return driver.Counter{}, err
	}
	addition.Entry = bytes.Clone(addition.Entry)
	return s.updateCounter(ctx, key, func(tx *transaction, counter *driver.Counter) error {
		if err := storerules.Add(counter, addition); err != nil {
			return err
		}
		return other(tx)
	})
}

// Trim implements [driver.Store].
func (s *Store) Trim(ctx context.Context, key driver.Key, trimming driver.Trimming) error {
	if err := storerules.CheckTrimming(key, trimming); err != nil {
		return err
	}
	_, err := s.updateCounter(ctx, key, func(_ *transaction, counter *driver.Counter) error {
		return storerules.Trim(counter, trimming)
	})
	return err
}

// PutAndTrim implements [driver.JointStore].
func (s *Store) PutAndTrim(ctx context.Context, record driver.Record, key driver.Key, trimming driver.Trimming) error {
	if err := cmp.Or(storerules.CheckRecord(record.Key, record.Value), storerules.CheckKey(key)); err != nil {
		return err
	}
	put := putting(record)
	_, err := s.updateCounter(ctx, key, func(tx *transaction, counter *driver.Counter) error {
		if err := storerules.Trim(counter, trimming); err != nil {
			return err
		}
		if err := put(tx); !errors.Is(err, driver.ErrConditionFailed) {
			return err
		}
		return nil
	})
	return err
}

// updateCounter keeps what change does to the counter only if it succeeds.
func (s *Store) updateCounter(
	ctx context.Context, key driver.Key, change func(*transaction, *driver.Counter) error,
) (driver.Counter, error) {
	// An abandoned write may still be setting this, so it is read only on success.
	var counter driver.Counter
	err := s.write(ctx, func(tx *transaction) (err error) {
		counter, err = tx.counter(key)
		if errors.Is(err, driver.ErrNoItem) {
			return driver.ErrConditionFailed
		}
		if err == nil {
			err = change(tx, &counter)
		}
		if err == nil {
			tx.setCounter(key, counter)
		}
		return err
	})
	if err != nil {
		return driver.Counter{}, err
	}
	return counter, nil
}
