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

// sizedService is a service that holds size rules, counters, keys or tenants.
type sizedService struct {
	size      int
	reads     *readCounter
	generator *codegen.Generator
	api       *api.API
	tenantOf  func(sample int) string

	binary, url, directory string
}

func newSizedService(owned *resources, embedded bool, size int, binary string) (s *sizedService, err error) {
	s = &sizedService{
		size:     size,
		reads:    &readCounter{Store: memstore.New()},
		tenantOf: func(int) string { return "" },
		binary:   binary,
	}
	if s.directory, err = owned.directory(); err != nil {
		return nil, err
	}
	if embedded {
		file, err := boltstore.Open(s.directory)
		if err != nil {
			return nil, err
		}
		s.reads.Store = file
		owned.onClose(func() { _ = file.Close() })
	}
	if s.generator, err = newGenerator(s.reads, nil); err != nil {
		return nil, err
	}
	s.api = api.New(s.generator, slog.Default(), api.RightGenerate, api.RightManage)
	handler := server.NewHandler(s.api, "").WithBackup(s.reads.Store, slog.New(slog.DiscardHandler))
	listening := httptest.NewServer(handler)
	owned.onClose(listening.Close)
	s.url = listening.URL
	return s, nil
}

// pick returns a different item for each sample, spread over the whole service.
func (s *sizedService) pick(sample int) int { return sample * (s.size / maxProbeSamples) }

// each calls do for every item, from the given number of goroutines.
func (s *sizedService) each(callers int, do func(item int) error) error {
	var filling errgroup.Group
	for caller := range callers {
		filling.Go(func() (err error) {
			for item := caller; item < s.size && err == nil; item += callers {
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
