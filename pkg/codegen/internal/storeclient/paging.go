package storeclient

import (
	"context"
	"iter"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// MaxCountersPerQuery bounds the memory of one query for counters.
const MaxCountersPerQuery = 32_768

// Records yields the records of a partition whose sort keys follow after.Sort.
// The first query asks for firstLimit only, as what a caller seeks is mostly at
// the start. Later queries take as many as the store gives.
func (c *Client) Records(ctx context.Context, after driver.Key, firstLimit int) iter.Seq2[driver.Record, error] {
	return c.queryAll(ctx, after, firstLimit, c.Driver.Query, func(query *driver.Query, last driver.Record) {
		query.After, query.Limit = last.Key.Sort, 0
	})
}

// Counters is [Client.Records] for counters. A store gives very many of those at
// once, so each query asks for four times as many as the one before.
func (c *Client) Counters(ctx context.Context, after driver.Key, firstLimit int) iter.Seq2[driver.KeyedCounter, error] {
	return c.queryAll(ctx, after, firstLimit, c.Driver.Counters, func(query *driver.Query, last driver.KeyedCounter) {
		query.After, query.Limit = last.Key.Sort, min(4*query.Limit, MaxCountersPerQuery)
	})
}

// QueryCounters makes one query.
func (c *Client) QueryCounters(ctx context.Context, query driver.Query) (_ []driver.KeyedCounter, more bool, _ error) {
	return c.queryOnce(ctx, query, c.Driver.Counters)
}

// queryFunc is a driver's Query or Counters.
type queryFunc[T any] = func(context.Context, driver.Query) (items []T, more bool, err error)

func (c *Client) queryOnce[T any](
	ctx context.Context, query driver.Query, ask queryFunc[T],
) (items []T, more bool, err error) {
	err = c.Retry(ctx, func() (err error) {
		items, more, err = ask(ctx, query)
		return err
	})
	return items, more, err
}

// queryAll has advance turn each query into the next, given the last item read.
func (c *Client) queryAll[T any](
	ctx context.Context, after driver.Key, firstLimit int, ask queryFunc[T], advance func(*driver.Query, T),
) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		query := driver.Query{Partition: after.Partition, After: after.Sort, Limit: firstLimit}
		for {
			items, more, err := c.queryOnce(ctx, query, ask)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if !more {
				return
			}
			if len(items) > 0 {
				advance(&query, items[len(items)-1])
			}
		}
	}
}

// Scan yields every item of the store, about 1 MB at a time.
func (c *Client) Scan(ctx context.Context) iter.Seq2[driver.Scanned, error] {
	return func(yield func(driver.Scanned, error) bool) {
		var after driver.Key
		for {
			scanned, err := c.fetch(ctx, func() (driver.Scanned, error) { return c.Driver.Scan(ctx, after) })
			if !yield(scanned, err) || err != nil || scanned.Next == (driver.Key{}) {
				return
			}
			after = scanned.Next
		}
	}
}
