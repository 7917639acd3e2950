package orderpull

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/inputrules"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

const maxBackfillIDs = 1000

// Backfill asks for a span, or for some records, to be pulled and delivered again.
// It never moves a cursor.
type Backfill struct {
	// Shop is empty for every shop that is not paused, and Type for every type.
	Shop string `json:"shop,omitzero"`
	Type string `json:"type,omitzero"`
	// From is included and To is not. To defaults to the present.
	From rowstore.Millis `json:"from,omitzero"`
	To   rowstore.Millis `json:"to,omitzero"`
	// By is created or modified. The default is modified.
	By connector.By `json:"by,omitzero"`
	// OrderIDs take the place of a span, and need a Shop. Type defaults to orders.
	OrderIDs []string `json:"orderIds,omitzero"`
	// Key makes the request safe to repeat.
	Key string `json:"key,omitzero"`
}

// Queued names the tasks that a request has added.
type Queued struct {
	TaskIDs []string `json:"taskIds"`
}

// Backfill adds the tasks that pull what was asked for.
func (s *Service) Backfill(ctx context.Context, tenant string, request Backfill) (queued Queued, _ error) {
	if err := request.check(s.Time()); err != nil {
		return queued, err
	}
	rerun := digest(request, cmp.Or(request.Key, rand.Text()))
	shops, err := s.chosenShops(ctx, tenant, request.Shop)
	if err != nil {
		return queued, err
	}
	var specs []task.Spec
	for i := range shops {
		more, err := s.backfillSpecs(ctx, &shops[i], request, rerun)
		if err != nil {
			return queued, err
		}
		specs = append(specs, more...)
	}
	if len(specs) == 0 {
		return queued, validate.Errorf("no stream is chosen; check shop and type, and that the shops are not paused")
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWrites)
	for _, spec := range specs {
		queued.TaskIDs = append(queued.TaskIDs, spec.ID)
		group.Go(func() error {
			_, err := s.Tasks.Add(ctx, spec)
			return err
		})
	}
	err = group.Wait()
	return queued, err
}

// check also fills in the default Type of a backfill by ids.
func (b *Backfill) check(now rowstore.Millis) error {
	var check validate.Checker
	if len(b.OrderIDs) == 0 {
		check.That(b.From != 0, "from is required, or else orderIds")
		check.That(b.From >= before(now, longestHistory),
			"from is over %v ago; give epoch milliseconds", longestHistory)
		check.That(b.From < min(cmp.Or(b.To, now), now), "from must be in the past, and before to")
		check.That(b.By == "" || b.By == connector.Created || b.By == connector.Modified,
			"by must be created or modified")
	} else {
		b.Type = cmp.Or(b.Type, ordersType)
		check.That(b.Shop != "", "shop is required with orderIds")
		check.That(b.From == 0 && b.To == 0 && b.By == "", "orderIds excludes from, to and by")
		check.That(len(b.OrderIDs) <= maxBackfillIDs,
			"orderIds has %d entries; the limit is %d", len(b.OrderIDs), maxBackfillIDs)
		for i, id := range b.OrderIDs {
			check.Add(inputrules.ID.Check(fmt.Sprintf("orderIds[%d]", i), id))
		}
	}
	check.Add(inputrules.ID.Optional("key", b.Key))
	return check.First()
}

func (s *Service) chosenShops(ctx context.Context, tenant, name string) (shops []storedShop, _ error) {
	if name != "" {
		shop, err := s.findShop(ctx, tenant, name)
		if err != nil {
			return nil, err
		}
		return []storedShop{*shop}, nil
	}
	paging := rowstore.Paging{Limit: wire.MaxPageSize}
	for {
		page, err := s.shopPage(ctx, tenant, paging)
		shops = append(shops, slices.DeleteFunc(page.List, func(shop storedShop) bool { return shop.Paused })...)
		if err != nil || page.Cursor == "" {
			return shops, err
		}
		paging.Cursor = page.Cursor
	}
}

func (s *Service) shopPage(
	ctx context.Context, tenant string, paging rowstore.Paging,
) (rowstore.Page[storedShop], error) {
	return rowstore.InPartition[storedShop](ctx, s.Table, shopKey(tenant, "").Partition, paging)
}

// backfillSpecs describes the tasks for one shop: one for each id, or one for each stream's span.
func (s *Service) backfillSpecs(
	ctx context.Context, shop *storedShop, request Backfill, rerun string,
) (specs []task.Spec, _ error) {
	compiled, err := s.snapshot(ctx, shop.Tenant, shop.Settings.Shop, shop.Snapshot)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(shop.Streams)) {
		if request.Type != "" && request.Type != name {
			continue
		}
		job, now := shop.job(name), s.Time()
		job.Rerun = rerun
		offered, _ := compiled.connector.Stream(name)
		if len(request.OrderIDs) > 0 {
			if !offered.Detail {
				return nil, validate.Errorf("the connector cannot fetch %s one by one; give a span", name)
			}
			for _, id := range request.OrderIDs {
				job.OrderID = id
				specs = append(specs, job.spec(shop.Tenant, detailKind, id))
			}
			continue
		}

		if offered.History > 0 && request.From < now.Add(-offered.History) {
			return nil, validate.Errorf("from is too early: shop %s keeps %s for %d days",
				job.Shop, name, offered.History/(24*time.Hour))
		}
		// windowOf rounds down, so add almost one unit to round the end up. Never go past
		// the present, since records could still be added there.
		to := min(cmp.Or(request.To, now), now)
		to = min(to.Add(offered.Resolution)-1, now)
		job.window = windowOf(offered, cmp.Or(request.By, connector.Modified), request.From, to)
		specs = append(specs, job.spec(shop.Tenant, countKind, "backfill"))
	}
	return specs, nil
}
