package codegen

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// scan visits every item of a store, and reports progress.
func (r *recoverer) scan(ctx context.Context, store *storeclient.Client, visit func(driver.Scanned) error) error {
	for scanned, err := range store.Scan(ctx) {
		if err == nil {
			err = visit(scanned)
		}
		r.items += len(scanned.Records) + len(scanned.Counters)
		if r.Progress != nil {
			r.Progress(r.items)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inParallel adds to changed the items for which change succeeds. A failed
// condition means that the item needed nothing.
func inParallel[T any](ctx context.Context, items []T, changed *int, change func(context.Context, T) error) error {
	var count atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4 * parallelCalls)
	for _, item := range items {
		group.Go(func() error {
			err := change(ctx, item)
			if err == nil {
				count.Add(1)
			}
			return storeclient.Ignoring(driver.ErrConditionFailed, err)
		})
	}
	err := group.Wait()
	*changed += int(count.Load())
	return err
}

// merge copies what the old store has beyond the restored one. The restored one
// has issued and saved nothing, so it holds nothing that conflicts.
func (r *recoverer) merge(ctx context.Context) error {
	return r.scan(ctx, storeclient.New(r.From, r.now), func(scanned driver.Scanned) error {
		if err := inParallel(ctx, scanned.Records, &r.report.MergedRecords, r.mergeRecord); err != nil {
			return err
		}
		return inParallel(ctx, scanned.Counters, &r.report.MergedCounters, r.mergeCounter)
	})
}

func (r *recoverer) mergeCounter(ctx context.Context, counter driver.KeyedCounter) error {
	return r.store.Retry(ctx, func() error { return r.store.Driver.RaiseCounter(ctx, counter.Key, counter.Counter) })
}

func (r *recoverer) mergeRecord(ctx context.Context, record driver.Record) error {
	if record.Key == keyspace.StoreLineage() {
		return driver.ErrConditionFailed
	}
	put := func() error { return r.store.Retry(ctx, func() error { return r.store.Driver.Put(ctx, record) }) }
	err := put()
	// Two kinds of record can differ with no higher revision, and the old store's
	// is the true one. A request record may have been deleted and made anew since
	// the backup. A marker may have been written here, while an edit that the backup
	// caught halfway was being finished.
	partition := record.Key.Partition
	replaceable := strings.HasPrefix(partition, keyspace.Requests) || strings.HasPrefix(partition, keyspace.Markers)
	if !replaceable || !errors.Is(err, driver.ErrConditionFailed) {
		return err
	}
	restored, err := r.store.Get(ctx, record.Key)
	if err != nil || restored == nil || bytes.Equal(restored, record.Value) {
		return cmp.Or(err, driver.ErrConditionFailed)
	}
	if err := r.store.Delete(ctx, record.Key, restored); err != nil {
		return err
	}
	return put()
}
