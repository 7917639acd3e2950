package shoptest

import (
	"cmp"
	"encoding/json/jsontext"
	"maps"
	"slices"
	"strings"
	"time"
)

var (
	tradeStatuses = map[Status]string{
		Unpaid:    "WAIT_BUYER_PAY",
		Paid:      "WAIT_SELLER_SEND_GOODS",
		Shipped:   "WAIT_BUYER_CONFIRM_GOODS",
		Cancelled: "TRADE_CLOSED_BY_TAOBAO",
	}
	refundStatuses = map[Status]string{
		Unpaid:    "WAIT_SELLER_AGREE",
		Paid:      "SUCCESS",
		Shipped:   "WAIT_SELLER_CONFIRM_GOODS",
		Cancelled: "CLOSED",
	}
)

const defaultTradeTypes = "guarantee_trade,auto_delivery,ec,cod,step"

func (s *Shop) tradesSold(request Request) (object, *taobaoError) {
	first, last, refusal := s.taobaoWindow(request, "created")
	if refusal != nil {
		return nil, refusal
	}
	// Taobao silently leaves out trades that are over three months old.
	if oldest := s.options.Now().AddDate(0, -3, 0); first.Before(oldest) {
		first = oldest
	}
	return s.taobaoPage(request, s.orders, s.orders.created.between(first, last), "trade")
}

func (s *Shop) tradesModified(request Request) (object, *taobaoError) {
	first, last, refusal := s.taobaoWindow(request, "modified")
	if refusal != nil {
		return nil, refusal
	}
	if !last.After(first) || last.Sub(first) > 24*time.Hour {
		return nil, invalidParameter("start_modified-and-end_modified")
	}
	return s.taobaoPage(request, s.orders, s.orders.modified.between(first, last), "trade")
}

func (s *Shop) refundsReceived(request Request) (object, *taobaoError) {
	first, last, refusal := s.taobaoWindow(request, "modified")
	if refusal != nil {
		return nil, refusal
	}
	return s.taobaoPage(request, s.refunds, s.refunds.modified.between(first, last), "refund")
}

func (s *Shop) taobaoWindow(request Request, by string) (first, last time.Time, refusal *taobaoError) {
	parse := func(name, fallback string) (time.Time, error) {
		return time.ParseInLocation(time.DateTime, cmp.Or(request.Params.Get(name), fallback), s.options.Zone)
	}
	first, firstErr := parse("start_"+by, "2000-01-01 00:00:00")
	last, lastErr := parse("end_"+by, "2999-01-01 00:00:00")
	if firstErr != nil || lastErr != nil {
		refusal = &taobaoError{Code: 41, Message: "Invalid arguments:" + by}
	}
	return first, last, refusal
}

func (s *Shop) taobaoPage(request Request, from *table, window index, noun string) (object, *taobaoError) {
	if request.Page < 1 || request.Size < 1 || request.Size > 100 {
		return nil, &taobaoError{Code: 41, Message: "Invalid arguments:page_no or page_size"}
	}
	types := strings.Split(cmp.Or(request.Params.Get("type"), defaultTradeTypes), ",")
	if slices.Contains(types, "guarantee_trade") {
		types = append(types, "fixed", "auction")
	}
	for tradeType, count := range from.typeCounts {
		if count > 0 && !slices.Contains(types, tradeType) {
			window = window.only(func(r *record) bool { return r.Type != tradeType })
		}
	}
	body := object{"total_results": len(window.records)}
	if request.Params.Get("use_has_next") == "true" {
		body = object{"has_next": request.Page*request.Size < len(window.records)}
	}
	var shown []object
	for _, found := range s.page(window, request.Page, request.Size, true) {
		shown = append(shown, s.taobaoRecord(found, request))
	}
	if len(shown) > 0 {
		body[noun+"s"] = object{noun: shown}
	}
	return body, nil
}

func (s *Shop) tradeInFull(request Request) (object, *taobaoError) {
	return s.taobaoDetail(request, s.orders, "trade")
}

func (s *Shop) refundInFull(request Request) (object, *taobaoError) {
	return s.taobaoDetail(request, s.refunds, "refund")
}

func (s *Shop) taobaoDetail(request Request, from *table, noun string) (object, *taobaoError) {
	found := from.byID[request.OrderID]
	if found == nil {
		return nil, remoteError("isv." + noun + "-not-exist")
	}
	return object{noun: s.taobaoRecord(found, request)}, nil
}

// taobaoRecord has only the fields that the request names, and ids as numbers.
func (s *Shop) taobaoRecord(r *record, request Request) object {
	shown := object{
		"created":  r.Created.In(s.options.Zone).Format(time.DateTime),
		"modified": r.Modified.In(s.options.Zone).Format(time.DateTime),
	}
	if r.RefundOf != "" {
		maps.Copy(shown, object{
			"refund_id": r.ID, "tid": jsontext.Value(r.RefundOf), "status": refundStatuses[r.Status],
			"refund_fee": r.shownTotal(), "has_good_return": false,
		})
	} else {
		var lines []object
		for _, line := range r.Lines {
			lines = append(lines, object{
				"oid": jsontext.Value(line.ID), "outer_sku_id": line.SKU, "title": "Item " + line.SKU,
				"num": line.Quantity, "price": money(line.UnitCents), "total_fee": line.total(),
			})
		}
		maps.Copy(shown, object{
			"tid": jsontext.Value(r.ID), "type": r.Type, "status": tradeStatuses[r.Status],
			"payment": r.shownTotal(), "post_fee": "0.00", "orders": object{"order": lines},
			"receiver_name": r.BuyerName, "receiver_mobile": r.BuyerPhone, "receiver_city": "杭州市",
		})
	}
	return onlyFields(shown, request.Params.Get("fields"))
}

func onlyFields(shown object, list string) object {
	fields := strings.Split(list, ",")
	maps.DeleteFunc(shown, func(name string, _ any) bool { return !slices.Contains(fields, name) })
	return shown
}
