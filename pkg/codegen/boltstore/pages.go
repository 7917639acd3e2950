package boltstore

import (
	"bytes"
	"context"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/tables"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Scan implements [driver.Store]. It goes in order of keys.
func (s *Store) Scan(ctx context.Context, after driver.Key) (driver.Scanned, error) {
	if err := storerules.CheckScan(after); err != nil {
		return driver.Scanned{}, err
	}
	low := tables.FirstItemKey()
	if after != (driver.Key{}) {
		low = keyAbove(after)
	}
	var page storerules.Page
	err := s.read(ctx, func(c *tables.Cursor) error {
		return c.Ascend(low, nil, func(key, value []byte) (more bool, err error) {
			err = appendItem(&page, key, value)
			return !page.Full(), err
		})
	})
	if err != nil {
		return driver.Scanned{}, err
	}
	return page.Scanned(), nil
}

// query returns items of either kind, since a partition holds only one.
func (s *Store) query(ctx context.Context, query driver.Query) (page storerules.Page, more bool, err error) {
	if err := storerules.CheckQuery(query); err != nil {
		return storerules.Page{}, false, err
	}
	page.Limit = query.Limit
	visit := func(key, value []byte) (bool, error) {
		more = page.Full()
		if more {
			return false, nil
		}
		return true, appendItem(&page, key, value)
	}
	start := driver.Key{Partition: query.Partition}
	after := driver.Key{Partition: query.Partition, Sort: query.After}
	end := driver.Key{Partition: query.Partition, Sort: "\xff"} // above all UTF-8 text
	err = s.read(ctx, func(c *tables.Cursor) error {
		switch {
		case !query.Descending:
			return c.Ascend(keyAbove(after), encodeKey(end), visit)
		case query.After == "":
			return c.Descend(encodeKey(start), encodeKey(end), visit)
		}
		return c.Descend(encodeKey(start), encodeKey(after), visit)
	})
	if err != nil {
		return storerules.Page{}, false, err
	}
	return page, more, nil
}

func keyAbove(key driver.Key) []byte { return append(encodeKey(key), 0) }

// appendItem decodes an item into a page, which then shares no memory with it.
func appendItem(page *storerules.Page, key, value []byte) error {
	if len(value) > 0 && value[0] == counterKind {
		counter, err := decodeCounter(value)
		page.AppendCounter(decodeKey(key), counter)
		return err
	}
	revision, text, err := decodeRecord(value)
	page.Append(driver.Record{Key: decodeKey(key), Revision: revision, Value: bytes.Clone(text)})
	return err
}
