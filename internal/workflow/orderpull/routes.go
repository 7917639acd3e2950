package orderpull

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"slices"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/inputrules"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

// API serves the workflow's routes and steps.
func (s *Service) API() (*api.API, error) {
	return s.Tasks.API(map[string]api.Handler{
		workflowapi.OrderPull.OpenAPIPath(): s.Tasks.Document(purpose, operations, nil),
		workflowapi.SaveShopPath: task.WithBody(func(ctx context.Context, c api.Call, shop Shop) (any, error) {
			return s.SaveShop(ctx, c.Tenant(), c.Caller(), shop)
		}),
		workflowapi.TestShopPath:       task.ForTenant(s.Try),
		workflowapi.BackfillPath:       task.ForTenant(s.Backfill),
		workflowapi.SubmitShipmentPath: task.ForTenant(s.SubmitShipment),
		workflowapi.SubmitActionPath:   task.ForTenant(s.SubmitAction),
		workflowapi.ShopCountsPath: func(ctx context.Context, c api.Call) (any, error) {
			return s.Counts(ctx, c.Tenant(), c.Query("shop"))
		},
		workflowapi.GetShopPath:          s.getShop,
		workflowapi.PageShopsPath:        task.Paged(s.pageShops),
		workflowapi.GetPresetPath:        getPreset,
		workflowapi.GetPulledOrderPath:   s.getOrder,
		workflowapi.PagePulledOrdersPath: task.Paged(s.pageOrders),
		workflowapi.GetShipmentPath:      s.getShipment,
		workflowapi.GetActionPath:        s.getAction,
	})
}

func (s *Service) getShop(ctx context.Context, c api.Call) (any, error) {
	shop, err := s.findShop(ctx, c.Tenant(), c.Query("shop"))
	if err != nil {
		return nil, err
	}
	return shop.Shop, nil
}

func (s *Service) pageShops(ctx context.Context, c api.Call, paging rowstore.Paging) (any, error) {
	page, err := s.shopPage(ctx, c.Tenant(), paging)
	return page.Convert(func(shop *storedShop) Shop { return shop.Shop }), err
}

func getPreset(_ context.Context, c api.Call) (any, error) {
	definition, found := connector.Preset(c.Query("name"))
	if !found {
		return nil, codegen.ErrNotFound.Errorf("name must be one of %q", connector.Presets())
	}
	return jsontext.Value(definition), nil
}

// getShopRow reads the row that the query names by a shop and one more parameter.
// What describes the row, for the error if there is none.
func (s *Service) getShopRow[T any](
	ctx context.Context, c api.Call, what, parameter string, key func(tenant, shop, id string) rowstore.Key,
) (value T, _ error) {
	shop, id := c.Query("shop"), c.Query(parameter)
	var check validate.Checker
	check.Add(inputrules.Name.Check("shop", shop))
	check.Add(inputrules.ID.Check(parameter, id))
	if err := check.First(); err != nil {
		return value, err
	}
	row, err := rowstore.Get[T](ctx, s.Table, key(c.Tenant(), shop, id))
	if err == nil && !row.Exists() {
		err = codegen.ErrNotFound.Errorf("shop %s has no %s with the %s %q", shop, what, parameter, id)
	}
	return row.Value, err
}

func checkType(businessType string) error {
	if !slices.Contains(connector.BusinessTypes, businessType) {
		return validate.Errorf("type must be one of %v", connector.BusinessTypes)
	}
	return nil
}

func (s *Service) getOrder(ctx context.Context, c api.Call) (any, error) {
	businessType := cmp.Or(c.Query("type"), ordersType)
	if err := checkType(businessType); err != nil {
		return nil, err
	}
	key := func(tenant, shop, id string) rowstore.Key { return orderKey(tenant, shop, businessType, id) }
	stored, err := s.getShopRow[storedOrder](ctx, c, "record among its "+businessType, "orderId", key)
	return stored.Order, err
}

func (s *Service) pageOrders(ctx context.Context, c api.Call, paging rowstore.Paging) (any, error) {
	if _, err := s.findShop(ctx, c.Tenant(), c.Query("shop")); err != nil {
		return nil, err
	}
	if err := checkType(cmp.Or(c.Query("type"), ordersType)); err != nil {
		return nil, err
	}
	listing := rowstore.Listing{
		Names: []string{orderList(c.Tenant(), c.Query("shop"))},
		Keep:  rowstore.Labelled(c.Query("type")),
	}
	page, err := rowstore.Newest[storedOrder](ctx, s.Table, listing, paging)
	return page.Convert(func(o *storedOrder) OrderSummary { return o.OrderSummary }), err
}

func (s *Service) getShipment(ctx context.Context, c api.Call) (any, error) {
	stored, err := s.getShopRow[storedShipment](ctx, c, "shipment", "orderId", shipmentKey)
	// An action also creates the row, to hold the order's lock. That is no shipment.
	if err == nil && len(stored.Messages)+len(stored.MergedWith) == 0 {
		err = codegen.ErrNotFound.Errorf("shop %s has no shipment with the orderId %q", stored.Shop, stored.OrderID)
	}
	return stored.Shipment, err
}

func (s *Service) getAction(ctx context.Context, c api.Call) (any, error) {
	action, err := s.getShopRow[Action](ctx, c, "action", "key", actionKey)
	if err != nil {
		return nil, err
	}
	return s.actionStatus(ctx, c.Tenant(), action)
}
