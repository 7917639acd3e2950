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
		workflowapi.TestShopPath:       forTenant(s.Try),
		workflowapi.BackfillPath:       forTenant(s.Backfill),
		workflowapi.SubmitShipmentPath: forTenant(s.SubmitShipment),
		workflowapi.SubmitActionPath:   forTenant(s.SubmitAction),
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

func forTenant[Body, Result any](do func(context.Context, string, Body) (Result, error)) api.Handler {
	return task.WithBody(func(ctx context.Context, c api.Call, body Body) (any, error) { return do(ctx, c.Tenant(), body) })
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
	return rowstore.Convert(page, func(shop *storedShop) Shop { return shop.Shop }), err
}

func getPreset(_ context.Context, c api.Call) (any, error) {
	definition, found := connector.Preset(c.Query("name"))
	if !found {
		return nil, codegen.ErrNotFound.Errorf("name must be one of %q", connector.Presets())
	}
	return jsontext.Value(definition), nil
}

// ofShop reads the row that a shop and one more parameter name.
func ofShop[T any](ctx context.Context, s *Service, c api.Call, what, parameter string, key func(tenant, shop, id string) rowstore.Key) (value T, _ error) {
	shop, id := c.Query("shop"), c.Query(parameter)
	if err := cmp.Or(inputrules.Name.Check("shop", shop), inputrules.ID.Check(parameter, id)); err != nil {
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
	businessType := cmp.Or(c.Query("type"), orders)
	if err := checkType(businessType); err != nil {
		return nil, err
	}
	stored, err := ofShop[storedOrder](ctx, s, c, "record among its "+businessType, "orderId", func(tenant, shop, id string) rowstore.Key {
		return orderKey(tenant, shop, businessType, id)
	})
	return stored.Order, err
}

func (s *Service) pageOrders(ctx context.Context, c api.Call, paging rowstore.Paging) (any, error) {
	if _, err := s.findShop(ctx, c.Tenant(), c.Query("shop")); err != nil {
		return nil, err
	} else if err := checkType(cmp.Or(c.Query("type"), orders)); err != nil {
		return nil, err
	}
	listing := rowstore.Listing{Names: []string{orderList(c.Tenant(), c.Query("shop"))}, Keep: rowstore.Labelled(c.Query("type"))}
	page, err := rowstore.Newest[storedOrder](ctx, s.Table, listing, paging)
	return rowstore.Convert(page, func(o *storedOrder) OrderSummary { return o.OrderSummary }), err
}

func (s *Service) getShipment(ctx context.Context, c api.Call) (any, error) {
	stored, err := ofShop[storedShipment](ctx, s, c, "shipment", "orderId", shipmentKey)
	// An action leaves a row too, for the order's lock.
	if err == nil && len(stored.Messages)+len(stored.MergedWith) == 0 {
		err = codegen.ErrNotFound.Errorf("shop %s has no shipment with the orderId %q", stored.Shop, stored.OrderID)
	}
	return stored.Shipment, err
}

func (s *Service) getAction(ctx context.Context, c api.Call) (any, error) {
	action, err := ofShop[Action](ctx, s, c, "action", "key", actionKey)
	if err != nil {
		return nil, err
	}
	return s.actionStatus(ctx, c.Tenant(), action)
}
