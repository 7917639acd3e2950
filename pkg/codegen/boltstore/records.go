package boltstore

import (
	"bytes"
	"context"

	"go.etcd.io/bbolt"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Get implements [driver.Store].
func (s *Store) Get(ctx context.Context, key driver.Key) ([]byte, error) {
	if err := storerules.CheckKey(key); err != nil {
		return nil, err
	}
	var value []byte
	err := s.read(ctx, func(tx *bbolt.Tx) error {
		stored := tx.Bucket(recordsBucket).Get(encodeKey(key))
		if stored == nil {
			return driver.ErrNoItem
		}
		_, mapped, err := decodeRecord(stored)
		value = bytes.Clone(mapped)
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
		if stored := tx.records.Get(id); stored != nil {
			storedRevision, _, err := decodeRecord(stored)
			if err != nil {
				return err
			}
			if storedRevision >= revision {
				return driver.ErrConditionFailed
			}
		}
		return tx.records.Put(id, encoded)
	}
}

// Delete implements [driver.Store].
func (s *Store) Delete(ctx context.Context, key driver.Key, value []byte) error {
	if err := storerules.CheckRecord(key, value); err != nil {
		return err
	}
	id, expected := encodeKey(key), bytes.Clone(value)
	return s.write(ctx, func(tx *transaction) error {
		stored := tx.records.Get(id)
		if stored == nil {
			return driver.ErrConditionFailed
		}
		_, storedValue, err := decodeRecord(stored)
		if err != nil {
			return err
		}
		if !bytes.Equal(storedValue, expected) {
			return driver.ErrConditionFailed
		}
		return tx.records.Delete(id)
	})
}

// Query implements [driver.Store].
func (s *Store) Query(ctx context.Context, query driver.Query) (records []driver.Record, more bool, err error) {
	page, more, err := s.query(ctx, recordsBucket, query, appendRecord)
	return page.Records, more, err
}
