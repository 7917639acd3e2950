package rowstore

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"strconv"
)

// A rank is a time, a hash of the row's key, and an end mark. Without its mark
// it sorts just below itself, and with a second just above.
const (
	rankEnd     = "~"
	lowestRank  = "0"
	highestRank = "~"
	timeDigits  = 14
)

const (
	firstRead   = 100
	largestRead = 3200
)

func rankFloor(at Millis) string { return fmt.Sprintf("%0*d", timeDigits, max(at, 0)) }

func (p Place) spots(key Key) map[Index]Spot {
	sum := sha256.Sum256([]byte(key.Partition + "\x00" + key.Sort))
	spots := map[Index]Spot{}
	add := func(index Index, name string, at Millis) {
		if name != "" {
			spots[index] = Spot{name, fmt.Sprintf("%s%x%s", rankFloor(at), sum[:8], rankEnd)}
		}
	}
	add(Queues, p.Queue, p.Due)
	add(Lists, p.List, p.Created)
	return spots
}

// Between yields the entries of one name whose time is in [from, to), oldest
// first. It reads as it goes, and ends after an error.
func Between(ctx context.Context, table Table, index Index, name string, from, to Millis) iter.Seq2[Entry, error] {
	return walk(ctx, table, span(index, name, from, to, firstRead), largestRead)
}

func span(index Index, name string, from, to Millis, limit int) Range {
	return Range{Index: index, Name: name, From: rankFloor(from), To: rankFloor(to), Limit: limit}
}

// Due yields the entries of a queue that are due at a time. Its reads stay
// small, so that a backlog neither fills a worker's memory nor goes stale there.
func Due(ctx context.Context, table Table, queue string, at Millis) iter.Seq2[Entry, error] {
	return walk(ctx, table, span(Queues, queue, 0, at+1, firstRead), firstRead)
}

// AnyDue reports whether [Due] would yield anything.
func AnyDue(ctx context.Context, table Table, queue string, at Millis) (bool, error) {
	entries, _, err := table.Entries(ctx, span(Queues, queue, 0, at+1, 1))
	return len(entries) > 0, err
}

// walk doubles the size of its reads, up to largest.
func walk(ctx context.Context, table Table, within Range, largest int) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		// DynamoDB refuses bounds that cross.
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
			if last := entries[len(entries)-1]; rest.Backward {
				rest.To = last.cursor()
			} else {
				rest.From = last.Rank + rankEnd
			}
		}
	}
}

func (e Entry) cursor() string { return e.Rank[:len(e.Rank)-len(rankEnd)] }

// Time is when the entry is due, or was made.
func (e Entry) Time() Millis {
	at, _ := strconv.ParseInt(e.Rank[:timeDigits], 10, 64) // Every rank begins so.
	return Millis(at)
}
