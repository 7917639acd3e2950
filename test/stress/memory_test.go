package stress

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"testing"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// forgetfulStore keeps no counter, so that any growth of the heap is the
// service's. It suits only counters that are used once.
type forgetfulStore struct{ codegen.Store }

func (forgetfulStore) CreateCounter(context.Context, driver.Key, driver.Counter) error { return nil }

func (forgetfulStore) Add(_ context.Context, _ driver.Key, addition driver.Addition) (driver.Counter, error) {
	return driver.Counter{N: addition.Count, Recent: [][]byte{addition.Entry}}, nil
}

func TestEndlessNamesCannotGrowMemory(t *testing.T) {
	t.Parallel()
	generate := func(tenant, body string, args ...any) api.Request {
		return api.Request{
			Method: http.MethodPost, Path: wire.GeneratePath, Tenant: tenant, Body: fmt.Appendf(nil, body, args...),
		}
	}
	for _, flood := range []struct {
		name string
		// filling is enough requests to fill every cache that they reach.
		filling int
		status  int
		request func(name string) api.Request
	}{
		{"field values", 55_000, http.StatusOK, func(name string) api.Request {
			return generate("", `{"ruleCode":"SHOP","bizParams":{"shop":%q}}`, name)
		}},
		{"rule codes", 1000, http.StatusNotFound, func(name string) api.Request {
			return generate("", `{"ruleCode":%q}`, name)
		}},
		{"tenants that generate", 1000, http.StatusNotFound, func(name string) api.Request {
			return generate(name, `{"ruleCode":"SHOP"}`)
		}},
		{"tenants that manage", 1000, http.StatusOK, func(name string) api.Request {
			return api.Request{Method: http.MethodGet, Path: wire.PageRulesPath, Tenant: name}
		}},
	} {
		t.Run(flood.name, func(t *testing.T) {
			alone(t, func() {
				shop := codegen.BizField{Field: "shop", Length: 8, OwnCounter: true}
				rule := ruletest.Rule("SHOP", codegen.Leased, shop, ruletest.Sequence(4, codegen.Global))
				generator := newGenerator(t, forgetfulStore{memstore.New()}, nil, rule)
				service := api.New(generator, quiet, api.RightGenerate, api.RightManage)
				sent := 0
				send := func(count int) {
					for range count {
						sent++
						response := service.Serve(t.Context(), flood.request(fmt.Sprintf("N%07d", sent)))
						if response.Status != flood.status {
							t.Fatalf("got %d %s", response.Status, response.Body)
						}
					}
				}
				send(flood.filling)
				before := liveHeap()
				send(100_000 / min(shrink, 4))
				wantFlatHeap(t, before)
				runtime.KeepAlive(service)
			})
		})
	}
}
