package memstore

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Counter implements [driver.Store].
func (s *Store) Counter(ctx context.Context, key driver.Key) (driver.Counter, error) {
	if err := admit(ctx, storerules.CheckKey(key)); err != nil {
		return driver.Counter{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	counter, found := s.counters[key]
	if !found {
		return driver.Counter{}, driver.ErrNoItem
	}
	return counter.Clone(), nil
}

// Counters implements [driver.Store].
func (s *Store) Counters(ctx context.Context, query driver.Query) ([]driver.KeyedCounter, bool, error) {
	if err := admit(ctx, storerules.CheckQuery(query)); err != nil {
		return nil, false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var keys []driver.Key
	for key := range s.counters {
		if key.Partition == query.Partition {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, compareKeys)
	page := storerules.Page{Limit: query.Limit}
	for _, key := range selected(keys, query, func(key driver.Key) string { return key.Sort }) {
		if page.Full() {
			return page.Counters, true, nil
		}
		page.AppendCounter(key, s.counters[key].Clone())
	}
	return page.Counters, false, nil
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
	if err := admit(ctx, storerules.CheckKey(key)); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if stored, found := s.counters[key]; found && stored.N >= bound {
		return driver.ErrConditionFailed
	}
	s.counters[key] = counter.Clone()
	return nil
}

// Add implements [driver.Store].
func (s *Store) Add(ctx context.Context, key driver.Key, addition driver.Addition) (driver.Counter, error) {
	addition.Entry = bytes.Clone(addition.Entry)
	return s.update(ctx, key, nil, func(counter *driver.Counter) error { return storerules.Add(counter, addition) })
}

// PutAndAdd implements [driver.JointStore].
func (s *Store) PutAndAdd(
	ctx context.Context, record driver.Record, key driver.Key, addition driver.Addition,
) (driver.Counter, error) {
	addition.Entry = bytes.Clone(addition.Entry)
	return s.update(ctx, key, storerules.CheckRecord(record.Key, record.Value), func(counter *driver.Counter) error {
		if err := storerules.Add(counter, addition); err != nil {
			return err
		}
		return s.put(record)
	})
}

// Trim implements [driver.Store].
func (s *Store) Trim(ctx context.Context, key driver.Key, trimming driver.Trimming) error {
	_, err := s.update(ctx, key, storerules.CheckTrimming(key, trimming), func(counter *driver.Counter) error {
		return storerules.Trim(counter, trimming)
	})
	return err
}

// PutAndTrim implements [driver.JointStore].
func (s *Store) PutAndTrim(ctx context.Context, record driver.Record, key driver.Key, trimming driver.Trimming) error {
	_, err := s.update(ctx, key, storerules.CheckRecord(record.Key, record.Value), func(counter *driver.Counter) error {
		err := storerules.Trim(counter, trimming)
		if err == nil {
			_ = s.put(record) // a refused record is left out
		}
		return err
	})
	return err
}

// update keeps what change does to the counter only if it succeeds.
func (s *Store) update(
	ctx context.Context, key driver.Key, invalid error, change func(*driver.Counter) error,
) (driver.Counter, error) {
	if err := admit(ctx, cmp.Or(invalid, storerules.CheckKey(key))); err != nil {
		return driver.Counter{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	counter, found := s.counters[key]
	if !found {
		return driver.Counter{}, driver.ErrConditionFailed
	}
	if err := change(&counter); err != nil {
		return driver.Counter{}, err
	}
	s.counters[key] = counter
	return counter.Clone(), nil
}
