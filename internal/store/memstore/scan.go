package memstore

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Scan implements [driver.Store].
func (s *Store) Scan(ctx context.Context, after driver.Key) (driver.Scanned, error) {
	if err := admit(ctx, storerules.CheckScan(after)); err != nil {
		return driver.Scanned{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	keys := slices.Collect(maps.Keys(s.counters))
	for _, records := range s.partitions {
		for _, record := range records {
			keys = append(keys, record.Key)
		}
	}
	keys = slices.DeleteFunc(keys, func(key driver.Key) bool { return compareKeys(key, after) <= 0 })
	slices.SortFunc(keys, compareKeys)

	var page storerules.Page
	for _, key := range keys {
		if page.Full() {
			break
		}
		if records, at, found := s.find(key); found {
			record := records[at]
			record.Value = bytes.Clone(record.Value)
			page.Append(record)
		} else {
			page.AppendCounter(key, s.counters[key].Clone())
		}
	}
	return page.Scanned(), nil
}

func compareKeys(a, b driver.Key) int {
	return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Sort, b.Sort))
}
