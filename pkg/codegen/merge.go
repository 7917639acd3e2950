package codegen

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

func (r *recoverer) scan(ctx context.Context, e *engine, visit func(driver.Scanned) error) error {
	for after := (driver.Key{}); ; {
		var scanned driver.Scanned
		err := e.retry(ctx, func() (err error) {
			scanned, err = e.store.Scan(ctx, after)
			return err
		})
		if err == nil {
			err = visit(scanned)
		}
		if r.items += len(scanned.Records) + len(scanned.Counters); r.Progress != nil {
			r.Progress(r.items)
		}
		if after = scanned.Next; err != nil || after == (driver.Key{}) {
			return err
		}
	}
}

// inParallel counts the items for which change succeeds. A failed condition
// means that the item needed nothing.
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
			return ignoring(driver.ErrConditionFailed, err)
		})
	}
	err := group.Wait()
	*changed += int(count.Load())
	return err
}

// merge copies what the old store has beyond the restored one. The restored one
// has issued and saved nothing, so the two cannot have parted ways.
func (r *recoverer) merge(ctx context.Context) error {
	old := &engine{store: r.From, random: r.random, now: r.now}
	return r.scan(ctx, old, func(scanned driver.Scanned) error {
		if err := inParallel(ctx, scanned.Records, &r.report.MergedRecords, r.mergeRecord); err != nil {
			return err
		}
		return inParallel(ctx, scanned.Counters, &r.report.MergedCounters, func(ctx context.Context, counter driver.KeyedCounter) error {
			return r.retry(ctx, func() error { return r.store.RaiseCounter(ctx, counter.Key, counter.Counter) })
		})
	})
}

func (r *recoverer) mergeRecord(ctx context.Context, record driver.Record) error {
	if record.Key == lineageKey {
		return driver.ErrConditionFailed
	}
	put := func() error { return r.retry(ctx, func() error { return r.store.Put(ctx, record) }) }
	err := put()
	// A claim may have been withdrawn and made anew since the backup, and a
	// marker settled here otherwise than there.
	replaceable := strings.HasPrefix(record.Key.Partition, keyspace.Requests) || strings.HasPrefix(record.Key.Partition, keyspace.Markers)
	if !replaceable || !errors.Is(err, driver.ErrConditionFailed) {
		return err
	}
	restored, err := r.get(ctx, record.Key)
	if err == nil && restored != nil && !bytes.Equal(restored, record.Value) {
		err = r.withdraw(ctx, &storedClaim{key: record.Key, value: restored})
		if err == nil {
			return put()
		}
	}
	return cmp.Or(err, driver.ErrConditionFailed)
}

// survey finds the store's last activity, and skips the margin on every counter.
func (r *recoverer) survey(ctx context.Context, identity string) error {
	return r.scan(ctx, r.engine, func(scanned driver.Scanned) error {
		r.noteActivity(scanned)
		if r.Margin == 0 {
			return nil
		}
		return inParallel(ctx, scanned.Counters, &r.report.SkippedCounters, func(ctx context.Context, counter driver.KeyedCounter) error {
			tenant, code, _ := strings.Cut(strings.TrimPrefix(counter.Key.Partition, keyspace.Counters), "#")
			// No caller's key has a line break. With it, a repeat skips nothing more.
			note := r.note(marginReason)
			note.Key, note.Base, note.Count = fmt.Sprintln("margin", identity, r.Margin, counter.Key.Sort), counter.N, min(r.Margin, maxNumber-counter.N)
			if note.Count == 0 {
				return driver.ErrConditionFailed
			}
			return r.counter(counter.Key).account(ctx, ruleName{tenant, code}, entry{kind: skippedEntry}, note, maxNumber)
		})
	})
}

func (r *recoverer) noteActivity(scanned driver.Scanned) {
	saw := func(at time.Time) {
		if at.After(r.report.LastActivity) {
			r.report.LastActivity = at.UTC()
		}
	}
	for _, counter := range scanned.Counters {
		for placed, err := range pageOf(counter.Floor, counter.Recent).entries() {
			if err == nil {
				saw(placed.at)
			}
		}
	}
	for _, record := range scanned.Records {
		if strings.HasPrefix(record.Key.Partition, keyspace.Requests) {
			if c, err := decodeClaim(record.Key, record.Value); err == nil && c.Reason != marginReason {
				saw(time.UnixMilli(c.Time))
			}
		} else if strings.HasPrefix(record.Key.Partition, keyspace.Rules) {
			if saved, err := decodeSave(record.Value); err == nil {
				saw(time.UnixMilli(int64(saved.Rule.UpdateTime)))
			}
		}
	}
}
