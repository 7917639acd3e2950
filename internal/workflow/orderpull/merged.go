package orderpull

import (
	"context"
	"slices"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// link tells the orders that a message names of its own, since their messages may not name it.
func (s *Service) link(ctx context.Context, tenant string, m Message) error {
	for _, other := range m.MergedWith {
		err := rowstore.New[storedShipment](s.Table, shipmentKey(tenant, m.Shop, other)).Update(ctx, func(stored *storedShipment) (bool, error) {
			if other == m.OrderID || slices.Contains(stored.MergedWith, m.OrderID) {
				return false, nil
			}
			stored.Tenant, stored.Shop, stored.OrderID, stored.MergedWith = tenant, m.Shop, other, append(stored.MergedWith, m.OrderID)
			return true, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// mergedComplete reports whether the order, and all that it is merged with, are
// complete. If so it gives each of the others a task.
//
// Every order's task writes its own completeness before it reads the others', so
// of two that finish together at least one sees both.
func (o lockedOrder) mergedComplete(ctx context.Context) (bool, error) {
	known := map[string]*Shipment{o.job.OrderID: &o.row.Value.Shipment}
	group := []string{o.job.OrderID}
	for i := 0; i < len(group); i++ {
		member := known[group[i]]
		if len(group) > maxMerged+1 {
			return false, failure.Permanent.Errorf(failure.Malformed, "the order is merged with more than %d others", maxMerged)
		} else if !member.Complete {
			return false, nil
		}
		named := member.namedOrders()
		for _, other := range slices.Concat(named, member.MergedWith) {
			if known[other] == nil {
				row, err := rowstore.Get[storedShipment](ctx, o.Table, shipmentKey(o.run.Tenant, o.job.Shop, other))
				if err != nil {
					return false, err
				}
				known[other] = &row.Value.Shipment
			}
			// A link outlives the message that made it, if that is corrected.
			merged := slices.Contains(named, other) || slices.Contains(known[other].namedOrders(), group[i])
			if merged && !slices.Contains(group, other) {
				group = append(group, other)
			}
		}
	}
	if o.job.Woken {
		return true, nil
	}
	return true, o.wake(ctx, group[1:], true)
}

func (s *Shipment) namedOrders() (named []string) {
	for _, message := range s.Messages {
		named = append(named, message.MergedWith...)
	}
	return named
}

// wakeParted frees the orders that may have been waiting for this one.
func (o lockedOrder) wakeParted(ctx context.Context) error {
	parted := slices.Clone(o.row.Value.Parted)
	if len(parted) == 0 {
		return nil
	} else if err := o.wake(ctx, parted, false); err != nil {
		return err
	}
	return o.update(ctx, func(s *storedShipment) error {
		s.Parted = slices.DeleteFunc(s.Parted, func(id string) bool { return slices.Contains(parted, id) })
		return nil
	})
}

// wake gives each order a task. Those of a whole group need not wake each other.
func (o lockedOrder) wake(ctx context.Context, orderIDs []string, wholeGroup bool) error {
	j := o.job
	j.Woken = wholeGroup
	for _, j.OrderID = range orderIDs {
		if err := o.run.Spawn(ctx, j.spec(o.run.Tenant, shipKind, digest(o.run.ID, wholeGroup), j.OrderID)); err != nil {
			return err
		}
	}
	return nil
}
