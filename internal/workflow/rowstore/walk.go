package rowstore

import (
	"context"
	"iter"
)

// The number of entries that one read asks for.
const (
	firstRead   = 100
	largestRead = 3200
)

// Between yields the entries of one name whose time is in [from, to), oldest
// first. It reads as it goes, and ends after an error.
func Between(ctx context.Context, table Table, index Index, name string, from, to Millis) iter.Seq2[Entry, error] {
	return walk(ctx, table, timeRange(index, name, from, to, firstRead), largestRead)
}

func timeRange(index Index, name string, from, to Millis, limit int) Range {
	return Range{Index: index, Name: name, From: rankFloor(from), To: rankFloor(to), Limit: limit}
}

// Due yields the entries of a queue that are due at a time. Its reads stay
// small, so that a backlog neither fills a worker's memory nor goes stale there.
func Due(ctx context.Context, table Table, queue string, at Millis) iter.Seq2[Entry, error] {
	return walk(ctx, table, timeRange(Queues, queue, 0, at+1, firstRead), firstRead)
}

// AnyDue reports whether [Due] would yield anything.
func AnyDue(ctx context.Context, table Table, queue string, at Millis) (bool, error) {
	entries, _, err := table.Entries(ctx, timeRange(Queues, queue, 0, at+1, 1))
	return len(entries) > 0, err
}

// walk yields every entry in a range. Each read asks for twice as many as the last, up to largest.
func walk(ctx context.Context, table Table, within Range, largest int) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		// DynamoDB refuses a range whose From is above its To.
		for rest := within; rest.From <= rest.To; rest.Limit = min(2*rest.Limit, largest) {
			entries, more, err := table.Entries(ctx, rest)
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			if !more || len(entries) == 0 {
				return
			}
			last := entries[len(entries)-1]
			if rest.Backward {
				rest.To = last.justBelow()
			} else {
				rest.From = last.justAbove()
			}
		}
	}
}
