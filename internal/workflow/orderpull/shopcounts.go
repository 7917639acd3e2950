package orderpull

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

const (
	// maxCounted bounds the index entries that one figure reads.
	maxCounted = 100_000
	// settleTime is far longer than a write takes to reach an index.
	settleTime = time.Hour
)

// Counts are a shop's figures.
type Counts struct {
	// Pulled is keyed by business type.
	Pulled map[string]int `json:"pulled"`
	// InFlight holds the tasks that are pending or running, by kind.
	InFlight map[string]int `json:"inFlight"`
	// Failed holds the parked tasks, by cause.
	Failed map[failure.Cause]int `json:"failed"`
	// HeldShipments counts the orders with a shipment that waits to be sent.
	HeldShipments int `json:"heldShipments"`
	// Partial means that there was too much to count, so a figure is too low.
	Partial bool `json:"partial"`
}

// tally stores the count of the records that were pulled before some time, so that
// each request has to read only the newer ones.
type tally struct {
	Before rowstore.Millis `json:"before"`
	Pulled map[string]int  `json:"pulled"`
}

// Counts works out a shop's figures from the indexes, without reading the rows.
func (s *Service) Counts(ctx context.Context, tenant, shop string) (Counts, error) {
	if _, err := s.findShop(ctx, tenant, shop); err != nil {
		return Counts{}, err
	}
	counts := Counts{Pulled: map[string]int{}, InFlight: map[string]int{}, Failed: map[failure.Cause]int{}}
	var partial [4]bool
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		partial[0], err = s.countPulled(ctx, tenant, shop, counts.Pulled)
		return err
	})
	group.Go(func() (err error) {
		count := ofGroup(shop, func(label task.Label) { counts.InFlight[label.Kind]++ })
		partial[1], err = upToLimit(s.Tasks.Labels(ctx, tenant, task.Pending), count)
		return err
	})
	group.Go(func() (err error) {
		count := ofGroup(shop, func(label task.Label) { counts.Failed[label.Cause]++ })
		partial[2], err = upToLimit(s.Tasks.Labels(ctx, tenant, task.Parked), count)
		return err
	})
	group.Go(func() (err error) {
		count := func(rowstore.Entry) { counts.HeldShipments++ }
		partial[3], err = upToLimit(s.listEntries(ctx, heldList(tenant, shop), 0), count)
		return err
	})
	err := group.Wait()
	counts.Partial = slices.Contains(partial[:], true)
	return counts, err
}

func ofGroup(shop string, count func(task.Label)) func(task.Label) {
	return func(label task.Label) {
		if label.Group == shop {
			count(label)
		}
	}
}

func (s *Service) listEntries(ctx context.Context, list string, from rowstore.Millis) iter.Seq2[rowstore.Entry, error] {
	return rowstore.Between(ctx, s.Table, rowstore.Lists, list, from, s.Time().Add(settleTime))
}

// upToLimit calls count for up to maxCounted items, and reports whether it stopped early.
func upToLimit[T any](all iter.Seq2[T, error], count func(T)) (partial bool, _ error) {
	seen := 0
	for each, err := range all {
		seen++
		if err != nil || seen > maxCounted {
			return true, err
		}
		count(each)
	}
	return false, nil
}

// countPulled adds the newer records to the stored tally, into pulled. It also moves the
// tally forward, but only over times that the index can no longer gain entries for.
func (s *Service) countPulled(ctx context.Context, tenant, shop string, pulled map[string]int) (bool, error) {
	row, err := rowstore.Get[tally](ctx, s.Table, rowstore.KeyOf("tally", tenant, shop))
	if err != nil {
		return false, err
	}
	maps.Copy(pulled, row.Value.Pulled)
	advanceTally := func(before rowstore.Millis) {
		if before > row.Value.Before {
			row.Value = tally{before, maps.Clone(pulled)}
		}
	}
	settledBefore, anySettled := s.Time().Add(-settleTime), false
	newer := s.listEntries(ctx, orderList(tenant, shop), row.Value.Before)
	partial, err := upToLimit(newer, func(entry rowstore.Entry) {
		advanceTally(min(entry.Time(), settledBefore))
		pulled[entry.Label]++
		anySettled = anySettled || entry.Time() < settledBefore
	})
	if err != nil || !anySettled {
		return partial, err
	}
	if !partial {
		advanceTally(settledBefore)
	}
	// A conflict means that another request has saved a tally, which serves as well.
	if err := row.Save(ctx); !errors.Is(err, rowstore.ErrConflict) {
		return partial, err
	}
	return partial, nil
}
