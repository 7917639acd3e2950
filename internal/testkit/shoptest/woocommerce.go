package shoptest

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// NewWooCommerce starts a shop with the orders of WooCommerce's REST API v3. Close
// it when done.
func NewWooCommerce(options Options) *Shop { return start("woocommerce", woo{}, 700, options) }

type woo struct{}

const (
	wooOrdersPath = "/wp-json/wc/v3/orders"
	wooLayout     = "2006-01-02T15:04:05"
)

var wooStatuses = map[Status]string{
	Unpaid:    "pending",
	Paid:      "processing",
	Shipped:   "completed",
	Cancelled: "cancelled",
}

type wooMeta struct {
	Key   string         `json:"key"`
	Value jsontext.Value `json:"value"`
}

func wooError(status int, code string) reply {
	body := object{"code": code, "message": buyerInMessage, "data": object{"status": status}}
	return reply{status: status, body: body}
}

func (woo) authorize(s *Shop) map[string]string {
	return map[string]string{"consumerKey": "ck_" + s.newSecret(), "consumerSecret": "cs_" + s.newSecret()}
}

func (woo) describe(r *http.Request) Request {
	id, isOrder := strings.CutPrefix(r.URL.Path, wooOrdersPath+"/")
	switch {
	case r.URL.Path == wooOrdersPath && r.Method == http.MethodGet:
		list := Request{Kind: ListCreated, Page: number(r.Form, "page", 1), Size: number(r.Form, "per_page", 10)}
		if r.Form.Get("orderby") == "modified" {
			list.Kind = ListModified
		}
		return list
	case isOrder && r.Method == http.MethodPut:
		return Request{Kind: Ship, OrderID: id}
	case isOrder && r.Method == http.MethodGet && strings.Contains(r.Form.Get("_fields"), "meta_data"):
		return Request{Kind: Tracking, OrderID: id}
	case isOrder && r.Method == http.MethodGet:
		return Request{Kind: Detail, OrderID: id}
	}
	return Request{Kind: Other}
}

func (woo) fault(fault Fault) reply {
	switch fault {
	case Throttle:
		return wooError(http.StatusTooManyRequests, "rate_limit_exceeded")
	case Fail:
		return wooError(http.StatusInternalServerError, "internal_server_error")
	}
	return wooError(http.StatusBadRequest, "rest_invalid_param")
}

func (woo) answer(s *Shop, r *http.Request, request Request) reply {
	key, secret, _ := r.BasicAuth()
	order := s.orders.byID[request.OrderID]
	switch {
	case request.Kind == Other:
		return wooError(http.StatusNotFound, "rest_no_route")
	case s.expired || key != s.credentials["consumerKey"] || secret != s.credentials["consumerSecret"]:
		return wooError(http.StatusUnauthorized, "woocommerce_rest_cannot_view")
	case request.Kind == ListCreated || request.Kind == ListModified:
		return s.wooList(request)
	case order == nil && request.Kind == Ship:
		return wooError(http.StatusBadRequest, "woocommerce_rest_shop_order_invalid_id")
	case order == nil:
		return wooError(http.StatusNotFound, "woocommerce_rest_shop_order_invalid_id")
	case request.Kind == Ship && !s.wooUpdate(order, r):
		return wooError(http.StatusBadRequest, "rest_invalid_json")
	}
	return reply{status: http.StatusOK, body: s.wooOrder(order, request)}
}

func (s *Shop) wooList(request Request) reply {
	created, createdOK := s.wooWindow(s.orders.created, request.Params, "")
	modified, modifiedOK := s.wooWindow(s.orders.modified, request.Params, "modified_")
	if !createdOK || !modifiedOK || request.Page < 1 || request.Size < 1 || request.Size > 100 {
		return wooError(http.StatusBadRequest, "rest_invalid_param")
	}
	window, other := created, modified
	if request.Kind == ListModified {
		window, other = modified, created
	}
	if len(other.records) < len(s.orders.byID) {
		window = window.only(func(r *record) bool { return slices.Contains(other.records, r) })
	}
	shown := []object{}
	for _, order := range s.page(window, request.Page, request.Size, request.Params.Get("order") != "asc") {
		shown = append(shown, s.wooOrder(order, request))
	}
	total := len(window.records)
	return reply{http.StatusOK, map[string]string{
		"X-WP-Total": strconv.Itoa(total), "X-WP-TotalPages": strconv.Itoa((total + request.Size - 1) / request.Size),
	}, shown}
}

func (s *Shop) wooWindow(all index, params url.Values, prefix string) (window index, ok bool) {
	after, afterErr := s.wooTime(cmp.Or(params.Get(prefix+"after"), "2000-01-01T00:00:00"), params)
	before, beforeErr := s.wooTime(cmp.Or(params.Get(prefix+"before"), "2999-01-01T00:00:00"), params)
	return all.between(after.Add(time.Second), before.Add(-time.Second)), afterErr == nil && beforeErr == nil
}

// wooTime does as WordPress does: it turns a time with an offset into shop time,
// and only then compares it with the column that dates_are_gmt chooses.
func (s *Shop) wooTime(text string, params url.Values) (time.Time, error) {
	if instant, err := time.Parse(time.RFC3339, text); err == nil {
		text = instant.In(s.options.Zone).Format(wooLayout)
	}
	local, err := time.ParseInLocation(wooLayout, text, s.options.Zone)
	if err != nil || params.Get("dates_are_gmt") != "true" {
		return local, err
	}
	// PHP moves a time that the shop's clocks skip forward; Go may move it either way.
	asked, _ := time.Parse(wooLayout, text)
	shown, err := time.Parse(wooLayout, local.Format(wooLayout))
	return asked.Add(shown.Sub(asked).Abs()), err
}

// wooUpdate stores an order's metadata. WooCommerce has no shipments of its own,
// so an entry that holds a tracking_number counts as one.
func (s *Shop) wooUpdate(order *record, r *http.Request) (ok bool) {
	var update struct {
		Meta []wooMeta `json:"meta_data"`
	}
	if r.Header.Get("Content-Type") != "application/json" || json.UnmarshalRead(r.Body, &update) != nil {
		return false
	}
	for _, meta := range update.Meta {
		order.meta = append(slices.DeleteFunc(order.meta, func(old wooMeta) bool { return old.Key == meta.Key }), meta)
		var parcel map[string]string
		if json.Unmarshal(meta.Value, &parcel) == nil && parcel["tracking_number"] != "" {
			s.ship(order, Shipment{
				OrderID: order.ID, Carrier: parcel["carrier"], TrackingNo: parcel["tracking_number"],
			})
		}
	}
	s.edit(order, time.Time{}, nil)
	return true
}

func (s *Shop) wooOrder(r *record, request Request) object {
	var lines []object
	for _, line := range r.Lines {
		lines = append(lines, object{
			"id": jsontext.Value(line.ID), "name": "Item " + line.SKU, "sku": line.SKU,
			"quantity": line.Quantity, "total": line.total(),
		})
	}
	shown := object{
		"id": jsontext.Value(r.ID), "number": r.ID, "status": wooStatuses[r.Status], "currency": "CNY",
		"total": r.shownTotal(), "shipping_total": "0.00", "line_items": lines,
		"date_created":      r.Created.In(s.options.Zone).Format(wooLayout),
		"date_created_gmt":  r.Created.UTC().Format(wooLayout),
		"date_modified":     r.Modified.In(s.options.Zone).Format(wooLayout),
		"date_modified_gmt": r.Modified.UTC().Format(wooLayout),
		"billing":           object{"first_name": r.BuyerName, "last_name": "", "phone": r.BuyerPhone, "email": ""},
		"shipping":          object{"first_name": r.BuyerName, "last_name": "", "city": "Hangzhou", "country": "CN"},
		"meta_data":         append([]wooMeta{{"is_vat_exempt", jsontext.Value(`"no"`)}}, r.meta...),
	}
	if request.Params.Has("_fields") {
		return onlyFields(shown, request.Params.Get("_fields"))
	}
	return shown
}
