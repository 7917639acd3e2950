package wire

import (
	"context"
	"iter"
	"strconv"

	"github.com/codegen/codegen/pkg/codegen"
)

// Page is part of a list, and the length of the whole.
type Page[T any] struct {
	List  []T `json:"list"`
	Total int `json:"total"`
}

// Pages yields a list one page at a time, and stops after an error. It calls read
// with the zero cursor first, and then with each cursor that read returns, until
// that is zero. An empty page is yielded too, and does not end the list.
func Pages[T any, Cursor comparable](read func(Cursor) (list []T, next Cursor, err error)) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		var cursor, none Cursor
		for {
			list, next, err := read(cursor)
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(list, nil) || next == none {
				return
			}
			cursor = next
		}
	}
}

// Collect joins pages into one list. After an error it returns no list.
func Collect[T any](pages iter.Seq2[[]T, error]) (all []T, _ error) {
	for list, err := range pages {
		if err != nil {
			return nil, err
		}
		all = append(all, list...)
	}
	return all, nil
}

// LedgerPages yields all the entries that match query, in pages of the largest
// size. It sets the query's Cursor and Limit itself.
func LedgerPages(
	ctx context.Context,
	query codegen.LedgerQuery,
	read func(context.Context, codegen.LedgerQuery) (codegen.LedgerPage, error),
) iter.Seq2[[]codegen.LedgerEntry, error] {
	return Pages(func(cursor string) ([]codegen.LedgerEntry, string, error) {
		query.Cursor, query.Limit = cursor, codegen.MaxLedgerPage
		page, err := read(ctx, query)
		return page.List, page.Cursor, err
	})
}

// CounterPages yields a rule's counters, newest period first. An empty resetKey
// selects every period. The function read must get [PageCountersPath].
func CounterPages(
	ruleCode, resetKey string,
	read func(Query) (Page[codegen.CounterInfo], error),
) iter.Seq2[[]codegen.CounterInfo, error] {
	pageSize := strconv.Itoa(MaxPageSize)
	return Pages(func(after string) ([]codegen.CounterInfo, string, error) {
		page, err := read(Query{"ruleCode": ruleCode, "resetKey": resetKey, "after": after, "pageSize": pageSize})
		// Total counts only the counters that follow the one named by after.
		if len(page.List) == 0 || len(page.List) >= page.Total {
			return page.List, "", err
		}
		return page.List, page.List[len(page.List)-1].Name(), err
	})
}
