package codegen

import (
	"context"
	"fmt"
	"strconv"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	// nearPages is where an entry is, unless its claim lay unserved for long.
	nearPages = 8
	// bookmarkPages is how many pages a search reads between bookmarks.
	bookmarkPages = 500
)

// search looks for the ticket's entry, if it was applied before state was read.
//
// The entry of a claim that lay unserved is far above its base. A bookmark lets
// later searches start where this one ends, even if it runs out of time.
func (c *counter) search(ctx context.Context, state driver.Counter, t *ticket) (span, bool, error) {
	numbers, found, err := pageOf(state.Floor, state.Recent).find(t.entry)
	if found || err != nil {
		return numbers, found, err
	}
	cleared := t.base
	for limit := nearPages; cleared < state.Floor; limit = bookmarkPages {
		if numbers, found, cleared, err = c.searchPages(ctx, t.entry, cleared, state.Floor, limit); err != nil {
			return span{}, false, err
		}
		switch {
		case t.bookmark == nil:
		case limit == bookmarkPages:
			// Losing a bookmark only makes the next search longer.
			_ = c.engine.store.Put(ctx, driver.Record{Key: *t.bookmark, Revision: cleared, Value: strconv.AppendInt(nil, cleared, 10)})
		case !found && cleared < state.Floor:
			value, _ := c.engine.get(ctx, *t.bookmark)
			if noted, err := strconv.ParseInt(string(value), 10, 64); err == nil {
				cleared = max(cleared, noted)
			}
		}
		if found {
			return numbers, true, nil
		}
	}
	return span{}, false, nil
}

// searchPages reads up to limit pages between two numbers. It returns the number
// up to which the entry is now known to be absent.
func (c *counter) searchPages(ctx context.Context, encoded []byte, above, floor int64, limit int) (numbers span, found bool, cleared int64, err error) {
	cleared = above
	for stored, err := range c.engine.pages(ctx, c.key, above, limit) {
		if err == nil {
			numbers, found, err = stored.find(encoded)
		}
		if err == nil && !found && stored.Floor <= cleared {
			cleared, err = stored.last()
		}
		if limit--; found || err != nil || cleared >= floor || limit == 0 && cleared > above {
			return numbers, found, cleared, err
		}
		if limit == 0 {
			break
		}
	}
	// The entry may have been on the missing page, so a second try could take a second number.
	return span{}, false, 0, fmt.Errorf("the ledger of counter %s %s has no page for number %d", c.key.Partition, c.key.Sort, cleared+1)
}
