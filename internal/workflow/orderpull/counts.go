package orderpull

import (
	"context"
	"errors"
	"iter"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

const (
	// mostCounted bounds the index entries that one figure reads.
	mostCounted = 100_000
	// settled is far longer than a write takes to reach an index.
	settled = time.Hour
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

// tally holds the count of a shop's older orders, so that each is read only once.
type tally struct {
	Before rowstore.Millis `json:"before"`
	Pulled map[string]int  `json:"pulled"`
}

// Counts reads the indexes only.
func (s *Service) Counts(ctx context.Context, tenant, shop string) (Counts, error) {
	if _, err := s.findShop(ctx, tenant, shop); err != nil {
		return Counts{}, err
	}
	counts := Counts{Pulled: map[string]int{}, InFlight: map[string]int{}, Failed: map[failure.Cause]int{}}
	var partial [4]bool
	group, ctx := errgroup.WithContext(ctx)
	for i, count := range []func() (bool, error){
		func() (bool, error) { return s.countPulled(ctx, tenant, shop, counts.Pulled) },
		func() (bool, error) {
			return upToLimit(s.Tasks.Labels(ctx, tenant, task.Pending), ofGroup(shop, func(l task.Label) { counts.InFlight[l.Kind]++ }))
		},
		func() (bool, error) {
			return upToLimit(s.Tasks.Labels(ctx, tenant, task.Parked), ofGroup(shop, func(l task.Label) { counts.Failed[l.Cause]++ }))
		},
		func() (bool, error) {
			return upToLimit(s.listed(ctx, heldList(tenant, shop), 0), func(rowstore.Entry) { counts.HeldShipments++ })
		},
	} {
		group.Go(func() (err error) {
			partial[i], err = count()
			return err
		})
	}
	err := group.Wait()
	counts.Partial = partial != [4]bool{}
	return counts, err
}

func ofGroup(shop string, count func(task.Label)) func(task.Label) {
	return func(label task.Label) {
		if label.Group == shop {
			count(label)
		}
	}
}

func (s *Service) listed(ctx context.Context, list string, from rowstore.Millis) iter.Seq2[rowstore.Entry, error] {
	return rowstore.Between(ctx, s.Table, rowstore.Lists, list, from, s.Time().Add(settled))
}

func upToLimit[T any](all iter.Seq2[T, error], count func(T)) (partial bool, _ error) {
	seen := 0
	for each, err := range all {
		if seen++; err != nil || seen > mostCounted {
			return true, err
		}
		count(each)
	}
	return false, nil
}

func (s *Service) countPulled(ctx context.Context, tenant, shop string, pulled map[string]int) (bool, error) {
	row, err := rowstore.Get[tally](ctx, s.Table, rowstore.Alone("tally", tenant, shop))
	if err != nil {
		return false, err
	}
	maps.Copy(pulled, row.Value.Pulled)
	start, horizon, aged := row.Value.Before, s.Time().Add(-settled), false
	fold := func(before rowstore.Millis) {
		if before > row.Value.Before {
			row.Value = tally{before, maps.Clone(pulled)}
		}
	}
	partial, err := upToLimit(s.listed(ctx, orderList(tenant, shop), start), func(entry rowstore.Entry) {
		fold(min(entry.Time(), horizon))
		pulled[entry.Label]++
		aged = aged || entry.Time() < horizon
	})
	if err != nil || !aged {
		return partial, err
	} else if !partial {
		fold(horizon)
	}
	// Another reader's tally is as good.
	if err = row.Save(ctx); errors.Is(err, rowstore.ErrConflict) {
		err = nil
	}
	return partial, err
}
