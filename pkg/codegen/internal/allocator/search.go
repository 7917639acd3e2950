package allocator

import (
	"context"
	"fmt"
	"strconv"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	// nearPages is how many pages are read first. Nearly every entry is in those.
	nearPages = 8
	// bookmarkPages is how many pages a long search reads between bookmarks.
	bookmarkPages = 500
)

// search returns the numbers of the allocation's entry, if it was applied before
// state was read.
//
// If a request was recorded long before its numbers were taken, its entry is far
// above its base. A bookmark lets a later search go on from where this one ends,
// even if this one runs out of time.
func (c *Counter) search(ctx context.Context, state driver.Counter, a *Allocation) (Span, bool, error) {
	numbers, found, err := pageOf(state.Floor, state.Recent).find(a.entry)
	if found || err != nil {
		return numbers, found, err
	}
	progress := searchProgress{absentThrough: a.base}
	for limit := nearPages; progress.absentThrough < state.Floor && !progress.found; limit = bookmarkPages {
		if err := c.searchPages(ctx, a.entry, state.Floor, limit, &progress); err != nil {
			return Span{}, false, err
		}
		switch {
		case a.bookmark == nil:
		case limit == bookmarkPages:
			c.writeBookmark(ctx, *a.bookmark, progress.absentThrough)
		case !progress.found && progress.absentThrough < state.Floor:
			progress.absentThrough = max(progress.absentThrough, c.readBookmark(ctx, *a.bookmark))
		}
	}
	return progress.numbers, progress.found, nil
}

type searchProgress struct {
	// absentThrough is the number up to which the ledger is known to lack the entry.
	absentThrough int64
	found         bool
	numbers       Span
}

// searchPages goes on with a search for up to limit pages, or until it reaches floor.
func (c *Counter) searchPages(ctx context.Context, entry []byte, floor int64, limit int, p *searchProgress) error {
	began, read := p.absentThrough, 0
	for stored, err := range c.allocator.pages(ctx, c.Key, began, limit) {
		if err == nil {
			p.numbers, p.found, err = stored.find(entry)
		}
		// A page that starts higher leaves a hole below it, unless a later page covers that.
		if err == nil && !p.found && stored.Floor <= p.absentThrough {
			p.absentThrough, err = stored.last()
		}
		if p.found || err != nil || p.absentThrough >= floor {
			return err
		}
		read++
		if read == limit && p.absentThrough > began {
			return nil
		} else if read == limit {
			break
		}
	}
	// The entry may have been on the missing page, so sending it again could take a second number.
	return fmt.Errorf("the ledger of counter %s %s has no page for number %d",
		c.Key.Partition, c.Key.Sort, p.absentThrough+1)
}

// writeBookmark ignores a failure, which only makes the next search longer.
func (c *Counter) writeBookmark(ctx context.Context, key driver.Key, absentThrough int64) {
	record := driver.Record{Key: key, Revision: absentThrough, Value: strconv.AppendInt(nil, absentThrough, 10)}
	_ = c.allocator.store.Driver.Put(ctx, record)
}

// readBookmark returns -1 if there is none, or if it cannot be read.
func (c *Counter) readBookmark(ctx context.Context, key driver.Key) int64 {
	value, _ := c.allocator.store.Get(ctx, key)
	if absentThrough, err := strconv.ParseInt(string(value), 10, 64); err == nil {
		return absentThrough
	}
	return -1
}
