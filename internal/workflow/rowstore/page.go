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
	// maxPassedOver bounds the cost of a page whose filter matches little.
	maxPassedOver = 5000
	parallelReads = 16
)

// Page is part of a list. It may be short although more follows.
type Page[T any] struct {
	List []T `json:"list"`
	// Cursor asks for the next page, and is empty after the last.
	Cursor string `json:"cursor"`
}

// Convert returns the page as callers see it.
func Convert[T, View any](page Page[T], view func(*T) View) Page[View] {
	converted := Page[View]{Cursor: page.Cursor}
	for i := range page.List {
		converted.List = append(converted.List, view(&page.List[i]))
	}
	return converted
}

// Paging asks for a page.
type Paging struct {
	Cursor string
	Limit  int
}

// Listing chooses rows from some lists.
type Listing struct {
	Names []string
	Keep  func(label string) bool
}

// Labelled keeps the rows with one label, or all if that is empty.
func Labelled(wanted string) func(string) bool {
	return func(label string) bool { return wanted == "" || label == wanted }
}

var cursorForm = regexp.MustCompile(`^([0-9a-f]{30})?$`)

// Newest returns a page of the listing's rows, newest first. Each is read
// consistently, and left out if it is no longer in the listing.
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

// head is the newest entry of one list that has not been taken.
type head struct {
	Entry
	next func() (Entry, error, bool)
}

func (h *head) advance() (err error) {
	h.Entry, err, _ = h.next()
	return err
}

// entries merges the lists.
func (l Listing) entries(ctx context.Context, table Table, paging Paging) (entries []Entry, cursor string, _ error) {
	if !cursorForm.MatchString(paging.Cursor) {
		return nil, "", codegen.ErrBadRequest.Errorf("cursor is not one that this route gave; leave it out to start again")
	}
	var heads []*head
	for _, name := range l.Names {
		within := Range{Lists, name, lowestRank, cmp.Or(paging.Cursor, highestRank), true, paging.Limit + 1}
		next, stop := iter.Pull2(walk(ctx, table, within, largestRead))
		defer stop()
		heads = append(heads, &head{next: next})
		if err := heads[len(heads)-1].advance(); err != nil {
			return nil, "", err
		}
	}
	for seen := 0; ; seen++ {
		newest := slices.MaxFunc(heads, func(a, b *head) int { return cmp.Compare(a.Rank, b.Rank) })
		if newest.Rank == "" {
			return entries, "", nil
		}
		// A row on its way between two lists can be in both.
		repeated := newest.cursor() == cursor
		if !repeated && (len(entries) == paging.Limit || seen >= maxPassedOver) {
			return entries, cursor, nil
		}
		if !repeated && l.Keep(newest.Label) {
			entries = append(entries, newest.Entry)
		}
		cursor = newest.cursor()
		if err := newest.advance(); err != nil {
			return nil, "", err
		}
	}
}

// InPartition returns a page of one partition's rows, by their sort keys.
func InPartition[T any](ctx context.Context, table Table, partition string, paging Paging) (page Page[T], _ error) {
	items, more, err := table.Partition(ctx, partition, paging.Cursor, paging.Limit)
	if err != nil {
		return page, err
	}
	for _, item := range items {
		row := New[T](table, item.Key)
		if err := row.load(item); err != nil {
			return page, err
		}
		if page.List = append(page.List, row.Value); more {
			page.Cursor = item.Key.Sort
		}
	}
	return page, nil
}
