package allocator

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"iter"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// page is a run of entries. Those that have left a counter are stored as pages,
// which may overlap, since two callers can compact at once.
type page struct {
	// Floor is the number before the first entry's.
	Floor   int64  `json:"floor"`
	Entries []byte `json:"entries"`
}

func pageOf(floor int64, entries [][]byte) page {
	return page{Floor: floor, Entries: bytes.Join(entries, nil)}
}

// NumberedEntry is an entry with its numbers, which follow from its place in
// the ledger.
type NumberedEntry struct {
	Entry
	Span
	Encoded []byte
}

func (p page) entries() iter.Seq2[NumberedEntry, error] {
	return func(yield func(NumberedEntry, error) bool) {
		for rest, last := p.Entries, p.Floor; len(rest) > 0; {
			e, length, err := decodeEntry(rest)
			if !yield(NumberedEntry{e, Span{last + 1, last + e.Count}, rest[:length]}, err) || err != nil {
				return
			}
			rest, last = rest[length:], last+e.Count
		}
	}
}

// find returns the numbers of an entry.
func (p page) find(encoded []byte) (numbers Span, found bool, err error) {
	for e, err := range p.entries() {
		if err != nil {
			return Span{}, false, err
		}
		if bytes.Equal(e.Encoded, encoded) {
			return e.Span, true, nil
		}
	}
	return Span{}, false, nil
}

// last returns the page's highest number.
func (p page) last() (int64, error) {
	last := p.Floor
	for e, err := range p.entries() {
		if err != nil {
			return 0, err
		}
		last = e.Last
	}
	return last, nil
}

// pages yields a counter's stored pages that end above a number.
func (a *Allocator) pages(ctx context.Context, counter driver.Key, above int64, firstLimit int) iter.Seq2[page, error] {
	return func(yield func(page, error) bool) {
		for record, err := range a.store.Records(ctx, keyspace.LedgerPage(counter, above), firstLimit) {
			var stored page
			if err == nil {
				err = json.Unmarshal(record.Value, &stored)
			}
			if !yield(stored, err) || err != nil {
				return
			}
		}
	}
}
