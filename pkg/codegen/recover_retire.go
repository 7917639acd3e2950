package codegen

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// retirementWait lets every process hear that its store is retired, and finish
// the requests that it had begun.
const retirementWait = ruleLife + storeclient.RequestTimeout + time.Second

// retire stops the old store from issuing, and returns its lineage.
func (r *recoverer) retire(ctx context.Context, restored lineage, replacement string) (lineage, error) {
	old, err := New(r.From, Options{Logger: r.logger, Now: r.now})
	if err != nil {
		return lineage{}, err
	}
	identity, err := old.store.Identity(ctx)
	if err != nil {
		return lineage{}, err
	}
	recorded, err := old.readLineage(ctx)
	if err != nil {
		return recorded, err
	}
	isOriginal := identity == restored.Store
	// A store that has merged the original will do, unless it is itself an unrecovered copy.
	hasMergedOriginal := slices.Contains(recorded.Earlier, restored.Store) &&
		(recorded.Store == identity || recorded.Store == retiredStore)
	if !isOriginal && !hasMergedOriginal {
		return recorded, ErrBadRequest.Errorf(
			"the store to merge is neither the one that this backup was taken of, nor one that has merged that")
	}
	if err := r.checkReplacement(recorded, replacement); err != nil {
		return recorded, err
	}

	retired := lineage{
		Store:       retiredStore,
		Margins:     recorded.Margins,
		Changes:     recorded.Changes + 1,
		Earlier:     append(slices.Clone(recorded.Earlier), identity),
		Replacement: replacement,
	}
	if err = old.writeLineage(ctx, retired); err == nil {
		_, err = r.restamp(ctx, old, retired.stamp)
	}
	r.report.FromStopped = err == nil
	if isUnavailable(err) {
		return recorded, err
	}
	if err != nil {
		r.logger.WarnContext(ctx, "the old store could not be retired", "error", err)
	}
	if !r.FromIdle {
		select {
		case <-time.After(retirementWait):
		case <-ctx.Done():
			return recorded, storeclient.Unavailable(ctx.Err())
		}
	}
	return retired, nil
}

// restamp renews every rule that has another stamp, and counts them.
func (r *recoverer) restamp(ctx context.Context, g *Generator, to stamp) (renewed int, err error) {
	tenants := map[string]bool{}
	if err := r.scan(ctx, g.store, func(scanned driver.Scanned) error {
		for _, record := range scanned.Records {
			if tenant, isSave := strings.CutPrefix(record.Key.Partition, keyspace.Saves); isSave {
				tenants[tenant] = true
			}
		}
		return nil
	}); err != nil {
		return 0, err
	}
	// A merge may have changed saves that were read before it.
	g.catalogs.Purge()

	for tenant := range tenants {
		scoped := &Generator{engine: g.engine, tenant: tenant}
		var codes []string
		err := scoped.withCatalog(ctx, func(_ context.Context, c *catalog) error {
			codes = slices.Collect(maps.Keys(c.byCode))
			return nil
		})
		for i := 0; i < len(codes) && err == nil; i++ {
			err = scoped.withCatalog(ctx, func(ctx context.Context, c *catalog) error {
				changed, err := c.restamp(ctx, codes[i], to)
				if changed {
					renewed++
				}
				return err
			})
		}
		if err != nil {
			return renewed, err
		}
	}
	return renewed, nil
}

func (c *catalog) restamp(ctx context.Context, code string, to stamp) (changed bool, err error) {
	latest := c.latest(code)
	saved, err := latest.load()
	if err != nil || saved.Store == to.Store {
		return false, err
	}
	// The version may have been used in the lost store, after the backup was taken.
	if to.Margins != nil && !latest.Deleted {
		marker := driver.Record{Key: latest.name.Marker(int64(latest.Rule.Version)), Value: []byte(usedMark)}
		if err := c.engine.store.Put(ctx, marker); err != nil {
			return false, err
		}
	}
	return true, c.renew(ctx, code, func(renewal *save) { renewal.stamp = to })
}
