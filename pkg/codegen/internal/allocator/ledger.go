package allocator

import (
	"context"
	"iter"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Entries yields a counter's entries in order, from the one that holds a number.
// Numbers that have none come as an entry of the kind [Missing].
func (a *Allocator) Entries(
	ctx context.Context, counter driver.KeyedCounter, from int64,
) iter.Seq2[NumberedEntry, error] {
	return func(yield func(NumberedEntry, error) bool) {
		walk := &entryWalk{next: max(from, counter.Start+1), last: counter.N, yield: yield}
		if walk.next <= counter.Floor {
			for stored, err := range a.pages(ctx, counter.Key, walk.next-1, 100) {
				if err != nil {
					yield(NumberedEntry{}, err)
					return
				}
				// Pages from here on were written after the counter was read.
				if stored.Floor >= counter.Floor {
					break
				}
				if !walk.yieldPage(stored) {
					return
				}
			}
		}
		if walk.yieldPage(pageOf(counter.Floor, counter.Recent)) {
			walk.yieldMissing(counter.N)
		}
	}
}

// RecentEntries yields the entries that are still in a counter.
func RecentEntries(counter driver.Counter) iter.Seq2[NumberedEntry, error] {
	return pageOf(counter.Floor, counter.Recent).entries()
}

// HasLedger reports whether any ledger page of a counter is stored.
func (a *Allocator) HasLedger(ctx context.Context, counter driver.Key) (bool, error) {
	for _, err := range a.pages(ctx, counter, -1, 1) {
		return err == nil, err
	}
	return false, nil
}

// entryWalk yields the entries from next to last once each, although pages
// overlap. Its methods report whether to go on.
type entryWalk struct {
	next, last int64
	yield      func(NumberedEntry, error) bool
}

func (w *entryWalk) yieldPage(p page) bool {
	for e, err := range p.entries() {
		if err != nil {
			w.yield(e, err)
			return false
		}
		if e.Last < w.next || e.First > w.last {
			continue
		}
		if !w.yieldMissing(e.First-1) || !w.yield(e, nil) {
			return false
		}
		w.next = e.Last + 1
	}
	return true
}

// yieldMissing yields the numbers up to last that no entry has covered, if there are any.
func (w *entryWalk) yieldMissing(last int64) bool {
	gap := Span{w.next, last}
	w.next = max(w.next, last+1)
	return gap.Size() <= 0 || w.yield(NumberedEntry{Span: gap}, nil)
}
