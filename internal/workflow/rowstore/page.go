package rowstore

import "context"

// Page is part of a list. It may be short although more follows.
type Page[T any] struct {
	List []T `json:"list"`
	// Cursor asks for the next page, and is empty after the last.
	Cursor string `json:"cursor"`
}

// Convert returns the page with each row replaced by its view.
func (p Page[T]) Convert[View any](view func(*T) View) Page[View] {
	converted := Page[View]{Cursor: p.Cursor}
	for i := range p.List {
		converted.List = append(converted.List, view(&p.List[i]))
	}
	return converted
}

// Paging asks for a page.
type Paging struct {
	Cursor string
	Limit  int
}

// InPartition returns a page of one partition's rows, by their sort keys.
func InPartition[T any](ctx context.Context, table Table, partition string, paging Paging) (Page[T], error) {
	items, more, err := table.Partition(ctx, partition, paging.Cursor, paging.Limit)
	if err != nil {
		return Page[T]{}, err
	}
	var page Page[T]
	for _, item := range items {
		row := New[T](table, item.Key)
		if err := row.load(item); err != nil {
			return Page[T]{}, err
		}
		page.List = append(page.List, row.Value)
		if more {
			page.Cursor = item.Key.Sort
		}
	}
	return page, nil
}
