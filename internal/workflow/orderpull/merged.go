package orderpull

import (
	"context"
	"slices"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// linkMerged records the message's order in each order that it is merged with, since
// their own messages may not mention it.
func (s *Service) linkMerged(ctx context.Context, tenant string, message Message) error {
	for _, other := range message.MergedWith {
		row := rowstore.New[storedShipment](s.Table, shipmentKey(tenant, message.Shop, other))
		err := row.Update(ctx, func(stored *storedShipment) (bool, error) {
			if other == message.OrderID || slices.Contains(stored.MergedWith, message.OrderID) {
				return false, nil
			}
			stored.Tenant, stored.Shop, stored.OrderID = tenant, message.Shop, other
			stored.MergedWith = append(stored.MergedWith, message.OrderID)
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
			return false, failure.Permanent.Errorf(failure.Malformed,
				"the order is merged with more than %d others", maxMerged)
		}
		if !member.Complete {
			return false, nil
		}
		named := member.namedOrders()
		for _, other := range slices.Concat(named, member.MergedWith) {
			if known[other] == nil {
				key := shipmentKey(o.run.Tenant, o.job.Shop, other)
				row, err := rowstore.Get[storedShipment](ctx, o.Table, key)
				if err != nil {
					return false, err
				}
				known[other] = &row.Value.Shipment
			}
			// MergedWith keeps a link after its message is corrected, so check the messages.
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

// wakeUnmerged gives a task to each order that is no longer merged with this one,
// since it may have been waiting for it.
func (o lockedOrder) wakeUnmerged(ctx context.Context) error {
	unmerged := slices.Clone(o.row.Value.Unmerged)
	if len(unmerged) == 0 {
		return nil
	}
	if err := o.wake(ctx, unmerged, false); err != nil {
		return err
	}
	return o.update(ctx, func(shipment *storedShipment) error {
		shipment.Unmerged = slices.DeleteFunc(shipment.Unmerged, func(id string) bool {
			return slices.Contains(unmerged, id)
		})
		return nil
	})
}

// wake gives each order a ship task. With wholeGroup, those tasks wake no others.
func (o lockedOrder) wake(ctx context.Context, orderIDs []string, wholeGroup bool) error {
	job := o.job
	job.Woken = wholeGroup
	for _, id := range orderIDs {
		job.OrderID = id
		spec := job.spec(o.run.Tenant, shipKind, digest(o.run.ID, wholeGroup), id)
		if err := o.run.Spawn(ctx, spec); err != nil {
			return err
		}
	}
	return nil
}
