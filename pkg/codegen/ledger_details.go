package codegen

import (
	"bytes"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
)

// describe turns lines into entries: it adds what their request records and voids
// say, and prints their codes.
func (r *ledgerReader) describe(ctx context.Context, lines []line) ([]LedgerEntry, error) {
	records, err := r.recordsOf(ctx, lines)
	if err != nil || lines == nil {
		return []LedgerEntry{}, err
	}
	first, last := lines[0], lines[len(lines)-1]
	voids, err := r.voids(ctx,
		r.name.Void(first.counter.resetKey, first.counter.id, first.First-1),
		r.name.Void(last.counter.resetKey, last.counter.id, last.Last))
	if err != nil {
		return nil, err
	}

	entries := make([]LedgerEntry, len(lines))
	var f *frame
	for i, l := range lines {
		entry := &entries[i]
		*entry = LedgerEntry{
			Kind: ledgerKinds[l.Kind], CounterID: l.counter.id,
			First: Int(l.First), Last: Int(l.Last), Version: Int(l.Version),
		}
		record := &allocator.Request{Time: l.At.UnixMilli()}
		if l.Kind.HasRequest() {
			record = records[l.Request].record
		}
		if l.Kind == allocator.Missing || record == nil {
			entry.Reason = "its details have been removed from the store"
			continue
		}
		entry.Time, entry.BizParams, entry.By, entry.Reason = Int(record.Time), record.Params, record.By, record.Reason
		// A skip's key is not one that a caller sent.
		if record.Reason == "" {
			entry.IdempotencyKey = record.Key
		}
		entry.Voided = voids[counterNumber{l.counter.id, l.First}]
		if entry.Voided != nil {
			entry.Code = entry.Voided.Code
		}
		if entry.Kind != KindIssued {
			continue
		}
		// The lines of one batch share a frame.
		if i == 0 || !bytes.Equal(l.Encoded, lines[i-1].Encoded) {
			if f, err = r.frameOf(l.Entry, record); err != nil {
				return nil, err
			}
		}
		entry.Code = string(f.appendCode(nil, l.First, record.Nonce))
	}
	return entries, nil
}

// fetchedRecord is filled in by the goroutine that reads it. It stays nil if the
// record is gone.
type fetchedRecord struct{ record *allocator.Request }

// recordsOf reads the request records that the lines point to, each once.
func (r *ledgerReader) recordsOf(ctx context.Context, lines []line) (map[allocator.Address]*fetchedRecord, error) {
	records := map[allocator.Address]*fetchedRecord{}
	reading, ctx := errgroup.WithContext(ctx)
	reading.SetLimit(parallelCalls)
	for _, l := range lines {
		address := l.Request
		if !l.Kind.HasRequest() || records[address] != nil {
			continue
		}
		fetched := &fetchedRecord{}
		records[address] = fetched
		reading.Go(func() error {
			stored, err := r.allocator.ReadRequest(ctx, r.name, address)
			if stored != nil {
				fetched.record = &stored.Request
			}
			return err
		})
	}
	return records, reading.Wait()
}

func (r *ledgerReader) frameOf(entry allocator.Entry, record *allocator.Request) (*frame, error) {
	rule, err := r.version(entry.Version)
	if err != nil {
		return nil, err
	}
	if entry.Kind == allocator.Issued {
		return rule.layout.frameAt(wallClock(entry.At, rule.layout.zone), nil)
	}
	return rule.layout.frameAt(record.WallTime(), record.Params)
}
