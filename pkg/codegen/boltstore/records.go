package boltstore

import (
	"bytes"
	"cmp"
	"context"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Get implements [driver.Store].
func (s *Store) Get(ctx context.Context, key driver.Key) ([]byte, error) {
	if err := storerules.CheckKey(key); err != nil {
		return nil, err
	}
	var value []byte
	err := s.read(ctx, func(c *tables.Cursor) error {
		stored, err := c.Get(encodeKey(key))
		if stored == nil {
			return cmp.Or(err, driver.ErrNoItem)
		}
		_, text, err := decodeRecord(stored)
		value = bytes.Clone(text)
		return err
	})
	if err != nil {
		return nil, err
	}
	return value, nil
}

// Put implements [driver.Store].
func (s *Store) Put(ctx context.Context, record driver.Record) error {
	if err := storerules.CheckRecord(record.Key, record.Value); err != nil {
		return err
	}
	return s.write(ctx, putting(record))
}

func putting(record driver.Record) func(*transaction) error {
	id, encoded, revision := encodeKey(record.Key), encodeRecord(record), record.Revision
	return func(tx *transaction) error {
		stored, err := tx.record(id)
		if err != nil {
			return err
		}
		if stored != nil {
			storedRevision, _, err := decodeRecord(stored)
			if err != nil {
				return err
			}
			if storedRevision >= revision {
				return driver.ErrConditionFailed
			}
		}
		tx.setRecord(id, encoded)
		return nil
	}
}

// Delete implements [driver.Store].
func (s *Store) Delete(ctx context.Context, key driver.Key, value []byte) error {
	if err := storerules.CheckRecord(key, value); err != nil {
		return err
	}
	id, expected := encodeKey(key), bytes.Clone(value)
	return s.write(ctx, func(tx *transaction) error {
		stored, err := tx.record(id)
		if stored == nil {
			return cmp.Or(err, driver.ErrConditionFailed)
		}
		_, storedValue, err := decodeRecord(stored)
		if err != nil {
			return err
		}
		if !bytes.Equal(storedValue, expected) {
			return driver.ErrConditionFailed
		}
		tx.setRecord(id, nil)
		return nil
	})
}

// Query implements [driver.Store].
func (s *Store) Query(ctx context.Context, query driver.Query) (records []driver.Record, more bool, err error) {
	page, more, err := s.query(ctx, query)
	return page.Records, more, err
}
