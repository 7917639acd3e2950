package boltstore

import (
	"bytes"
	"cmp"
	"context"

	"go.etcd.io/bbolt"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Scan implements [driver.Store]. It walks both buckets in order of keys.
func (s *Store) Scan(ctx context.Context, after driver.Key) (driver.Scanned, error) {
	if err := storerules.CheckScan(after); err != nil {
		return driver.Scanned{}, err
	}
	first := keyAbove(after)
	var page storerules.Page
	err := s.read(ctx, func(tx *bbolt.Tx) (err error) {
		records, counters := tx.Bucket(recordsBucket).Cursor(), tx.Bucket(countersBucket).Cursor()
		recordID, record := records.Seek(first)
		counterID, counter := counters.Seek(first)
		for err == nil && !page.Full() && (recordID != nil || counterID != nil) {
			if counterID == nil || recordID != nil && bytes.Compare(recordID, counterID) < 0 {
				err = appendRecord(&page, recordID, record)
				recordID, record = records.Next()
			} else {
				err = appendCounter(&page, counterID, counter)
				counterID, counter = counters.Next()
			}
		}
		return err
	})
	if err != nil {
		return driver.Scanned{}, err
	}
	return page.Scanned(), nil
}

// appender decodes a stored item into a page, which then shares no memory with it.
type appender func(page *storerules.Page, id, stored []byte) error

func (s *Store) query(
	ctx context.Context, bucket []byte, query driver.Query, add appender,
) (page storerules.Page, more bool, err error) {
	if err := storerules.CheckQuery(query); err != nil {
		return storerules.Page{}, false, err
	}
	prefix := encodeKey(driver.Key{Partition: query.Partition})
	page.Limit = query.Limit
	err = s.read(ctx, func(tx *bbolt.Tx) error {
		id, stored, next := seek(tx.Bucket(bucket).Cursor(), query)
		for ; bytes.HasPrefix(id, prefix); id, stored = next() {
			if page.Full() {
				more = true
				break
			}
			if err := add(&page, id, stored); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return storerules.Page{}, false, err
	}
	return page, more, nil
}

// seek returns the item that a query starts at, and its way to the next.
func seek(cursor *bbolt.Cursor, query driver.Query) (id, stored []byte, next func() (id, stored []byte)) {
	after := driver.Key{Partition: query.Partition, Sort: query.After}
	if !query.Descending {
		id, stored = cursor.Seek(keyAbove(after))
		return id, stored, cursor.Next
	}
	after.Sort = cmp.Or(after.Sort, "\xff") // above all UTF-8 text
	id, _ = cursor.Seek(encodeKey(after))
	if id == nil {
		id, stored = cursor.Last()
	} else {
		id, stored = cursor.Prev()
	}
	return id, stored, cursor.Prev
}

func keyAbove(key driver.Key) []byte { return append(encodeKey(key), 0) }

func appendRecord(page *storerules.Page, id, stored []byte) error {
	revision, mapped, err := decodeRecord(stored)
	if err == nil {
		page.Append(driver.Record{Key: decodeKey(id), Revision: revision, Value: bytes.Clone(mapped)})
	}
	return err
}

func appendCounter(page *storerules.Page, id, stored []byte) error {
	counter, err := decodeCounter(stored)
	if err == nil {
		page.AppendCounter(decodeKey(id), counter)
	}
	return err
}
