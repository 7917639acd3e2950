package rowstore

import (
	"cmp"
	"context"
	"iter"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/pkg/codegen"
)

const (
	// maxExamined is how many index entries one page may look at, so that a filter
	// which matches little gives a short page and not a slow one.
	maxExamined   = 5000
	parallelReads = 16
)

// Listing selects the rows of the named lists whose labels pass Keep.
type Listing struct {
	Names []string
	Keep  func(label string) bool
}

// Labelled returns a filter that keeps one label, or every label if wanted is empty.
func Labelled(wanted string) func(string) bool {
	return func(label string) bool { return wanted == "" || label == wanted }
}

// cursorPattern matches a rank without its end mark, or nothing.
var cursorPattern = regexp.MustCompile(`^([0-9a-f]{30})?$`)

// Newest returns a page of the listing's rows, newest first. The index can lag,
// so it reads each row consistently, and leaves out those that have left the lists.
func Newest[T any, P interface {
	*T
	Placed
}](ctx context.Context, table Table, listing Listing, paging Paging) (Page[T], error) {
	entries, cursor, err := listing.entries(ctx, table, paging)
	if err != nil {
		return Page[T]{}, err
	}
	read := make([]*Row[T], len(entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, entry := range entries {
		group.Go(func() (err error) {
			read[i], err = Get[T](ctx, table, entry.Key)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Page[T]{}, err
	}
	page := Page[T]{Cursor: cursor}
	for _, row := range read {
		if row.Exists() && slices.Contains(listing.Names, P(&row.Value).Place().List) {
			page.List = append(page.List, row.Value)
		}
	}
	return page, nil
}

// listReader reads one list, newest first. Its Entry is the next one, or zero at the end.
type listReader struct {
	Entry
	next func() (Entry, error, bool)
}

func (r *listReader) advance() (err error) {
	r.Entry, err, _ = r.next()
	return err
}

// entries merges the lists, newest first, into one page. The cursor is empty after the last page.
func (l Listing) entries(ctx context.Context, table Table, paging Paging) (entries []Entry, cursor string, _ error) {
	if !cursorPattern.MatchString(paging.Cursor) {
		return nil, "", codegen.ErrBadRequest.Errorf(
			"cursor is not one that this route gave; leave it out to start again")
	}
	var readers []*listReader
	for _, name := range l.Names {
		within := Range{
			Index:    Lists,
			Name:     name,
			From:     lowestRank,
			To:       cmp.Or(paging.Cursor, highestRank),
			Backward: true,
			Limit:    paging.Limit + 1,
		}
		next, stop := iter.Pull2(walk(ctx, table, within, largestRead))
		defer stop()
		reader := &listReader{next: next}
		if err := reader.advance(); err != nil {
			return nil, "", err
		}
		readers = append(readers, reader)
	}
	for seen := 0; ; seen++ {
		newest := slices.MaxFunc(readers, func(a, b *listReader) int { return cmp.Compare(a.Rank, b.Rank) })
		if newest.Rank == "" {
			return entries, "", nil
		}
		// While the index lags, a row that has moved can show in both its old list and its new one.
		repeated := newest.justBelow() == cursor
		if !repeated && (len(entries) == paging.Limit || seen >= maxExamined) {
			return entries, cursor, nil
		}
		if !repeated && l.Keep(newest.Label) {
			entries = append(entries, newest.Entry)
		}
		cursor = newest.justBelow()
		if err := newest.advance(); err != nil {
			return nil, "", err
		}
	}
}
