package main

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// world is a service of one size.
type world struct {
	size      int
	reads     *readCounter
	generator *codegen.Generator
	service   *api.API
	tenantOf  func(turn int) string

	binary, url, directory string
}

func newWorld(shop *workshop, embedded bool, size int, binary string) (w *world, err error) {
	w = &world{size: size, reads: &readCounter{Store: memstore.New()}, tenantOf: func(int) string { return "" }, binary: binary}
	if w.directory, err = shop.directory(); err != nil {
		return nil, err
	}
	if embedded {
		file, err := boltstore.Open(w.directory)
		if err != nil {
			return nil, err
		}
		w.reads.Store, shop.cleanups = file, append(shop.cleanups, func() { _ = file.Close() })
	}
	if w.generator, err = newGenerator(w.reads, nil); err != nil {
		return nil, err
	}
	w.service = api.New(w.generator, slog.Default(), api.RightGenerate, api.RightManage)
	listening := httptest.NewServer(server.NewHandler(w.service, "").WithBackup(w.reads.Store, slog.New(slog.DiscardHandler)))
	w.url, shop.cleanups = listening.URL, append(shop.cleanups, listening.Close)
	return w, nil
}

// pick spreads a probe's turns over all the world's items, and repeats none.
func (w *world) pick(turn int) int { return turn * (w.size / maxProbeTurns) }

// each has so many callers share the world's items.
func (w *world) each(callers int, do func(item int) error) error {
	var filling errgroup.Group
	for caller := range callers {
		filling.Go(func() (err error) {
			for item := caller; item < w.size && err == nil; item += callers {
				err = do(item)
			}
			return err
		})
	}
	return filling.Wait()
}

// readCounter counts the reads that reach a store, and the items that they return.
type readCounter struct {
	codegen.Store
	calls, items atomic.Int64
}

func (c *readCounter) count(items int) {
	c.calls.Add(1)
	c.items.Add(int64(items))
}

func (c *readCounter) Get(ctx context.Context, key driver.Key) ([]byte, error) {
	c.count(1)
	return c.Store.Get(ctx, key)
}

func (c *readCounter) Counter(ctx context.Context, key driver.Key) (driver.Counter, error) {
	c.count(1)
	return c.Store.Counter(ctx, key)
}

func (c *readCounter) Query(ctx context.Context, query driver.Query) ([]driver.Record, bool, error) {
	records, more, err := c.Store.Query(ctx, query)
	c.count(len(records))
	return records, more, err
}

func (c *readCounter) Counters(ctx context.Context, query driver.Query) ([]driver.KeyedCounter, bool, error) {
	counters, more, err := c.Store.Counters(ctx, query)
	c.count(len(counters))
	return counters, more, err
}

func (c *readCounter) Scan(ctx context.Context, after driver.Key) (driver.Scanned, error) {
	scanned, err := c.Store.Scan(ctx, after)
	c.count(len(scanned.Records) + len(scanned.Counters))
	return scanned, err
}
