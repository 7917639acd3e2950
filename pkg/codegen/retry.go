package codegen

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"time"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	// requestBudget bounds a request's work on the store.
	requestBudget = 8 * time.Second
	// probeBudget bounds a check that a request can do without. It outlasts
	// one DynamoDB timeout, since connections die while a Lambda is frozen.
	probeBudget = 2 * time.Second
	// maxFailures in a row end a request early, so that a store that refuses
	// connections gives a 503 within about a second.
	maxFailures = 14

	firstBackoff = 2 * time.Millisecond
	maxBackoff   = 200 * time.Millisecond
)

// backoff waits before a retry, with full jitter. It fails once ctx has ended.
func (e *engine) backoff(ctx context.Context, failures int) error {
	ceiling := min(firstBackoff<<min(failures, 10), maxBackoff)
	timer := time.NewTimer(ceiling * time.Duration(1+int(e.randomBytes(1)[0])) / 256)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return unavailable(ctx.Err())
	}
}

// retry repeats a call that is safe to repeat while it fails with ErrTransient.
func (e *engine) retry(ctx context.Context, call func() error) error {
	for failures := 1; ; failures++ {
		err := call()
		switch {
		case err == nil, errors.Is(err, driver.ErrNoItem), errors.Is(err, driver.ErrConditionFailed):
			e.storeIdentity.heard(e.now())
			return err
		case !errors.Is(err, driver.ErrTransient):
			e.storeIdentity.breaks.Add(1) // as when the table is gone
			return AsError(err)
		case failures == maxFailures || e.backoff(ctx, failures) != nil:
			return unavailable(err)
		}
	}
}

func unavailable(cause error) error {
	return &Error{
		Code:    ErrUnavailable,
		Message: "the store did not answer in time; retry, with the same idempotency key if there is one",
		Cause:   cause,
	}
}

// get returns nil for an absent record.
func (e *engine) get(ctx context.Context, key driver.Key) (value []byte, err error) {
	err = e.retry(ctx, func() (err error) {
		value, err = e.store.Get(ctx, key)
		return err
	})
	return value, ignoring(driver.ErrNoItem, err)
}

// put stores a record, unless one as recent is there.
func (e *engine) put(ctx context.Context, record driver.Record) error {
	return ignoring(driver.ErrConditionFailed, e.retry(ctx, func() error { return e.store.Put(ctx, record) }))
}

// insertion is the outcome of an insert.
type insertion struct {
	// rival is the value that was there first, or nil if the insert took place.
	rival []byte
	// inFlight is set when a copy of the write may still arrive.
	inFlight bool
}

// insert stores a value if its key is free. A refusal may be due to an earlier
// try whose reply was lost, so the value must be one that no other caller writes.
func (e *engine) insert(ctx context.Context, key driver.Key, value []byte) (insertion, error) {
	var result insertion
	for {
		err := e.retry(ctx, func() error {
			err := e.store.Put(ctx, driver.Record{Key: key, Value: value})
			result.inFlight = result.inFlight || errors.Is(err, driver.ErrTransient)
			return err
		})
		if !errors.Is(err, driver.ErrConditionFailed) {
			return result, err
		}
		stored, err := e.get(ctx, key)
		if err != nil || bytes.Equal(stored, value) {
			return result, err
		}
		if stored != nil {
			result.rival = stored
			return result, nil
		}
	}
}

// records yields the records of a partition above a sort key. It reads a few
// first, as what a caller seeks is mostly at the start.
func (e *engine) records(ctx context.Context, after driver.Key, firstLimit int) iter.Seq2[driver.Record, error] {
	return func(yield func(driver.Record, error) bool) {
		query := driver.Query{Partition: after.Partition, After: after.Sort, Limit: firstLimit}
		for more := true; more; query.Limit = 0 {
			var records []driver.Record
			if err := e.retry(ctx, func() (err error) {
				records, more, err = e.store.Query(ctx, query)
				return err
			}); err != nil {
				yield(driver.Record{}, err)
				return
			}
			for _, record := range records {
				if !yield(record, nil) {
					return
				}
				query.After = record.Key.Sort
			}
		}
	}
}

func ignoring(harmless, err error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}

// turn is a lock that may be held across store calls: a waiter can give up.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return unavailable(ctx.Err())
	}
}

func (t turn) tryTake() bool {
	select {
	case t <- struct{}{}:
		return true
	default:
		return false
	}
}

func (t turn) release() { <-t }
